//! The one check of rights: which hand-off a command is about, and whether that is the actor's to reach.
//! Whom work may be handed to, and which files may be read, depend on a command's own fields, so `access`
//! judges those.

use std::sync::Arc;

use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{fold, quoted};
use crate::handoff::access::Access;
use crate::handoff::caller::Caller;
use crate::handoff::chain::{Chain, StageId};
use crate::handoff::config::{Handoff, Settings};
use crate::protocol::Actor;

/// What an agent that takes part in hand-offs must be able to reach.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    Nothing,
    /// The live hand-off that it is working on.
    Own,
    /// An open question of a chain that it began here, whose receiver its person may reach.
    Question,
    /// For an initiator with an open question, that. Otherwise its own.
    QuestionOrOwn,
    /// A hand-off of a chain that it may see.
    Visible,
    /// The same, if it names one or is working on one.
    VisibleIfAny,
}

/// What the check found and granted.
pub(super) struct Permit<'a> {
    pub handoff: &'a Handoff,
    pub caller: Caller<'a>,
    stage: Option<StageId>,
    /// The chain that it may see, which may have ended.
    pub chain: Option<Arc<Chain>>,
}

impl Permit<'_> {
    pub fn stage(&self) -> StageId {
        self.stage.expect("its command reaches a hand-off")
    }
}

pub(super) fn check<'a>(
    config: Settings<'a>,
    access: Access<'_>,
    actor: Actor<'a>,
    id: Option<&String>,
    reach: Reach,
) -> Result<Permit<'a>> {
    let handoff = config.valid()?;
    let caller = access.caller(handoff, actor.origin)?;
    let (chain, stage) = match reach {
        Reach::Nothing => (None, None),
        Reach::QuestionOrOwn if caller.stage.is_none() && !access.questions_for(&caller).is_empty() => {
            (None, Some(access.question_for(&caller, id)?))
        }
        Reach::Own | Reach::QuestionOrOwn => (None, Some(own_stage(access, &caller, id)?)),
        Reach::Question => {
            let question = access.question_for(&caller, id)?;
            if brings_in_person(access, &caller, question) {
                config.check_allowed(&access.chains.stage(question).to, &caller.person)?;
            }
            (None, Some(question))
        }
        Reach::VisibleIfAny if id.is_none() && caller.stage.is_none() => (None, None),
        Reach::Visible | Reach::VisibleIfAny => {
            let (chain, stage) = visible(access, &caller, id)?;
            (Some(chain), Some(stage))
        }
    };
    Ok(Permit { handoff, caller, stage, chain })
}

/// A person stops their chat's chains whether or not its bot takes part in hand-offs.
pub(super) fn check_stop(actor: Actor<'_>) -> Result<()> {
    if !actor.is_authorised_person() {
        refuse!(Forbidden, "Only authorised senders may stop hand-offs.");
    }
    Ok(())
}

/// Whether an answer would be a person's, and not that of the turn which was woken for the question.
pub(super) fn brings_in_person(access: Access<'_>, caller: &Caller<'_>, question: StageId) -> bool {
    !access.questions_behind(caller.origin).contains(&question)
        && !access.config.rights.asker(&caller.person).is_nobody()
}

fn own_stage(access: Access<'_>, caller: &Caller<'_>, named: Option<&String>) -> Result<StageId> {
    let id = access.own_live_stage(caller)?;
    let is_own = |named: &&String| StageId::parse(named) == Some(id) || fold(named) == id.chain.to_string();
    match named.filter(|named| !is_own(named)) {
        Some(other) => refuse!(Invalid, "Your hand-off is {id}, not {}. Leave \"id\" out.", quoted(other)),
        None => Ok(id),
    }
}

/// The stage that a call names, or else the caller's own or its chat's latest.
fn visible(access: Access<'_>, caller: &Caller<'_>, named: Option<&String>) -> Result<(Arc<Chain>, StageId)> {
    let unknown = |id: &str| {
        refusal!(NotFound, "There is no hand-off {} here. \"status\" lists those that there are.", quoted(id))
    };
    let id = match (named, caller.stage) {
        (Some(id), _) => StageId::parse(id).ok_or_else(|| unknown(id))?,
        (None, Some(own)) => own,
        (None, None) => match access.chains_at(caller)?.last() {
            Some(chain) => chain.stage_id(chain.stages.len() - 1),
            None => {
                refuse!(NotFound, "This conversation has no hand-off. To read a file, give \"file\".")
            }
        },
    };
    let chain = access
        .chains
        .find(id.chain, access.archive)?
        .filter(|chain| access.may_see(caller, chain) && id.index < chain.stages.len());
    Ok((chain.ok_or_else(|| unknown(&id.to_string()))?, id))
}
