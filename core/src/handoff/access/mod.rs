//! What a caller may see and do. All of it only reads, and [`Stages`](super::stages::Stages) acts on what it allows.

mod files;
mod relay;
mod sending;

pub(super) use sending::{Cleared, Destination, Parcel};

use std::sync::Arc;

use super::caller::{Caller, is_helper};
use super::chain::{Chain, StageId, room_of};
use super::chains::Chains;
use super::config::{Handoff, Settings};
use super::echoes::Echoes;
use super::identity::Identities;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{fold, list, quoted};
use crate::protocol::{Attachment, Origin};
use crate::store::ledger::Ledger;
use crate::store::storage::Archive;

#[derive(Clone, Copy)]
pub(super) struct Access<'a> {
    pub config: Settings<'a>,
    pub identities: Identities<'a>,
    pub chains: &'a Chains,
    pub echoes: &'a Echoes,
    pub ledger: &'a Ledger,
    pub archive: &'a dyn Archive,
}

impl Access<'_> {
    pub fn caller<'o>(&self, handoff: &Handoff, origin: &'o Origin) -> Result<Caller<'o>> {
        let agent = fold(&origin.agent);
        if !handoff.includes(&agent) || self.config.catalog.lacks(&agent) || is_helper(origin) {
            refuse!(
                Forbidden,
                "You take no part in hand-offs: they are for the agents in handoff.agents, in their own chats."
            );
        }
        let parse = |key| {
            self.ledger
                .id_in(key)
                .and_then(StageId::parse)
                .ok_or_else(|| refusal!(NotFound, "This hand-off is unknown."))
        };
        let stage = StageId::key_in(origin).map(parse).transpose()?;
        Ok(Caller { origin, person: self.on_behalf(origin.clone()), agent, stage })
    }

    /// The attachments of the chain that a receiver works in.
    pub fn attachments_for(&self, origin: &Origin) -> Option<Vec<Attachment>> {
        let own = StageId::parse(self.ledger.id_in(StageId::key_in(origin)?)?)?;
        let chain = self.chains.find(own.chain, self.archive).ok()??;
        Some(chain.attachments.to_pass_on(self.archive))
    }

    /// A turn that a hand-off woke has no sender of its own. This gives it the chat and the person that it is for.
    pub fn on_behalf(&self, origin: Origin) -> Origin {
        let own = StageId::key_in(&origin).and_then(|key| StageId::parse(self.ledger.id_in(key)?));
        let stages = own.map_or_else(|| self.questions_behind(&origin), |own| vec![own]);
        let mut chains =
            stages.iter().filter_map(|id| self.chains.find(id.chain, self.archive).ok().flatten());
        let is_spawned = origin.session.as_deref().is_some_and(|key| key.contains(":subagent:"));
        let Some(chain) = chains.next() else {
            // Anyone's bot may have spawned it.
            return if is_spawned { Origin { owner: Some(false), ..origin } } else { origin };
        };
        // The host does not say which of several people's questions a turn is for.
        if chains
            .any(|other| other.room != chain.room || !other.origin.is_from(chain.origin.sender.as_deref()))
        {
            return Origin { owner: Some(false), ..origin };
        }
        let account =
            self.identities.account_of(&chain, &fold(&origin.agent)).or(chain.origin.account.clone());
        // With several people's words in it, it is none of theirs.
        let person = match chain.answered_by.is_empty() {
            true => chain.origin.clone(),
            false => Origin { owner: Some(false), ..chain.origin.without_sender() },
        };
        Origin {
            agent: origin.agent,
            session: origin.session,
            workspace: origin.workspace,
            account,
            ..person
        }
    }

    /// The stage that the caller is working on.
    pub fn own_live_stage(&self, caller: &Caller<'_>) -> Result<StageId> {
        let Some(id) = caller.stage else {
            refuse!(Conflict, "You are not working on a hand-off in this conversation. Just reply.");
        };
        match self.chains.get_stage(id) {
            Some(stage) if stage.is_live() && stage.to == caller.agent => Ok(id),
            _ => refuse!(Conflict, "Hand-off {id} has ended. End your turn."),
        }
    }

    /// The questions that a turn in an initiator's session is taken to be for.
    pub fn questions_behind(&self, origin: &Origin) -> Vec<StageId> {
        // A chain from before chains carried their sender's standing leaves a plain call as it is.
        let binds =
            |id: &StageId| origin.owner == Some(false) || self.chains[id.chain].origin.authorized.is_some();
        let is_anothers = origin.authorized == Some(false) || origin.owner == Some(true);
        self.chains.answering_in(origin).into_iter().filter(|id| !is_anothers && binds(id)).collect()
    }

    /// The open questions that an initiator can answer where it is.
    pub fn questions_for(&self, caller: &Caller<'_>) -> Vec<StageId> {
        let is_own = |id: &StageId| {
            self.chains.stage(*id).question().is_some() && caller.is_at(&self.chains[id.chain])
        };
        self.chains.asking_of(caller.origin).filter(is_own).collect()
    }

    /// The open question that an initiator's call is about.
    pub fn question_for(&self, caller: &Caller<'_>, wanted: Option<&String>) -> Result<StageId> {
        let open = self.questions_for(caller);
        let named = wanted.and_then(|id| StageId::parse(id)).filter(|id| open.contains(id));
        match (named, wanted, &open[..]) {
            (Some(id), ..) | (None, None, &[id]) => Ok(id),
            (_, _, []) => refuse!(Conflict, "No question is waiting for your answer here."),
            (_, Some(id), _) => {
                refuse!(NotFound, "{} has no question for you. These have: {}.", quoted(id), list(&open))
            }
            _ => refuse!(Invalid, "Several questions are open. Give the \"id\" of one: {}.", list(&open)),
        }
    }

    /// Another chat's chains stay hidden, but for the owner and for the person who began them.
    pub fn may_see(&self, caller: &Caller<'_>, chain: &Chain) -> bool {
        let asker = self.config.rights.asker(&caller.person);
        caller.is_at(chain)
            || (caller.stage.is_none() && (asker.sees_all() || asker.is_behind(&chain.origin)))
    }

    pub fn chains_at(&self, caller: &Caller<'_>) -> Result<Vec<Arc<Chain>>> {
        let room = room_of(if caller.stage.is_some() { &caller.person } else { caller.origin });
        let mut ids = Vec::from_iter(self.chains.in_room(&room).map(|chain| chain.id));
        ids.extend(self.echoes.ended(&room));
        ids.sort();
        let chains = ids
            .into_iter()
            .filter_map(|id| self.chains.find(id, self.archive).transpose())
            .collect::<Result<Vec<_>>>()?;
        Ok(chains
            .into_iter()
            .filter(|chain| caller.is_at(chain) || chain.is_in_chat_of(&caller.person))
            .collect())
    }
}
