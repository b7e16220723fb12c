//! Whether work may be handed to another agent, and in which chain.

use super::Access;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{clip, fold, is_longer_than, list, quoted};
use crate::handoff::caller::Caller;
use crate::handoff::chain::{Chain, ChainId, Stage, StageId, StageState, room_of};
use crate::handoff::chains::content_of;
use crate::handoff::config::Handoff;
use crate::protocol::{Attachment, Origin};

/// The chains of hand-offs that one chat may have under way.
const CHAINS_PER_ROOM: usize = 100;
/// A longer task is material, and goes with the content.
const TASK_CHARS: usize = 4000;

pub(in crate::handoff) struct Parcel<'a> {
    pub to: &'a str,
    pub task: &'a str,
    pub content: &'a str,
    pub file: Option<&'a str>,
    pub attachments: &'a [Attachment],
}

/// A hand-off that has passed every check.
pub(in crate::handoff) struct Cleared {
    /// The stage whose receiver hands it on.
    pub parent: Option<StageId>,
    pub stage: Stage,
    pub content: String,
    pub attachments: Vec<Attachment>,
    pub destination: Destination,
}

pub(in crate::handoff) enum Destination {
    NewChain {
        origin: Box<Origin>,
        earlier_hops: usize,
    },
    Chain(ChainId),
    /// The chain has no hop left.
    AtLimit(ChainId),
    /// The same call has made this stage already.
    Sent(StageId),
}

impl Access<'_> {
    pub fn clear_to_send(
        &self,
        handoff: &Handoff,
        caller: &Caller<'_>,
        parcel: &Parcel<'_>,
    ) -> Result<Cleared> {
        let parent = caller.stage.map(|_| self.own_live_stage(caller)).transpose()?;
        let answering = self.chains.answering_in(caller.origin);
        let joined = parent.or(answering.first().copied()).map(|id| id.chain);
        let authorized = Some(self.config.rights.asker(caller.origin).is_authorized());
        let own =
            || Origin { agent: caller.agent.clone(), workspace: None, authorized, ..caller.origin.clone() };
        let origin = joined.map_or_else(own, |id| self.chains[id].origin.clone());
        let to = self.receiver(handoff, &origin, parcel.to)?;
        self.check_rights(handoff, &caller.agent, &to, &origin)?;
        let mut others = joined.iter().flat_map(|id| &self.chains[*id].answered_by);
        others.try_for_each(|person| self.config.check_allowed(&to, person))?;
        if parent.is_none() && !answering.is_empty() {
            self.config.check_allowed(&to, &caller.person)?;
        }
        // The host does not say which of several questions a turn is for.
        answering.iter().try_for_each(|id| self.config.check_allowed(&to, &self.chains[id.chain].origin))?;
        let (mut content, file) = match parcel.file {
            Some(_) if !parcel.content.is_empty() => {
                refuse!(Invalid, "Give \"content\" or \"file\", not both.")
            }
            Some(file) => self.read_file(handoff, caller, file).map(|(path, text)| (text, Some(path)))?,
            None => (parcel.content.to_owned(), None),
        };
        if is_longer_than(parcel.task, TASK_CHARS) {
            content = format!("{}\n\n{content}", parcel.task).trim_end().to_owned();
        }
        let stage = Stage {
            parent: parent.map(|id| id.index),
            to,
            task: clip(parcel.task, TASK_CHARS).into(),
            file,
            named_files: Vec::new(),
            state: StageState::Working,
            deadline: self.ledger.uptime.plus(handoff.timeout_ms),
            turns: 0,
            running: None,
            answering: None,
            questions: 0,
            answer: None,
            standstill: None,
        };
        let repeat = self.repeat_of(&stage, &content, joined, &origin)?;
        let has_same_files =
            |id: &StageId| !self.chains[id.chain].attachments.lacks_any(parcel.attachments, self.archive);
        let destination = match (repeat.filter(has_same_files), joined) {
            (Some(id), _) => Destination::Sent(id),
            (None, Some(chain)) if self.chains[chain].hops() >= handoff.max_hops => {
                Destination::AtLimit(chain)
            }
            (None, Some(chain)) => Destination::Chain(chain),
            (None, None) => self.new_chain(handoff, origin)?,
        };
        Ok(Cleared { parent, stage, content, attachments: parcel.attachments.to_vec(), destination })
    }

    /// The agent that a model means by an id, a name or its bot's handle.
    fn receiver(&self, handoff: &Handoff, origin: &Origin, wanted: &str) -> Result<String> {
        let catalog = self.config.catalog;
        let name = wanted.trim().trim_start_matches('@');
        let agent = match catalog.find(name.strip_prefix("agent:").unwrap_or(name)) {
            Ok(agent) => agent.id.clone(),
            Err(why) => {
                let unlisted = || {
                    Some(fold(name))
                        .filter(|id| !catalog.lacks(id) && handoff.agents.is_none() && is_agent_id(id))
                };
                self.identities
                    .agent_with_handle(handoff, origin, wanted)
                    .or_else(unlisted)
                    .ok_or_else(|| refusal!(NotFound, "{why}"))?
            }
        };
        if !handoff.includes(&agent) {
            refuse!(
                Forbidden,
                "{} takes no part in hand-offs. These do: {}.",
                quoted(&agent),
                list(handoff.agents.iter().flatten())
            );
        }
        Ok(agent)
    }

    fn check_rights(&self, handoff: &Handoff, from: &str, to: &str, origin: &Origin) -> Result<()> {
        if from == to {
            refuse!(Invalid, "You cannot hand off to yourself. Do the work, or name another agent.");
        }
        if let Some(why) = handoff.policy.obstacle([from, to]) {
            refuse!(Forbidden, "{why}");
        }
        self.config.check_allowed(to, origin)
    }

    /// A turn that is run again after a crash may make the same call again.
    fn repeat_of(
        &self,
        new: &Stage,
        content: &str,
        chain: Option<ChainId>,
        origin: &Origin,
    ) -> Result<Option<StageId>> {
        let chains = chain.map_or_else(
            || Vec::from_iter(self.chains.in_room(&room_of(origin))),
            |id| vec![&self.chains[id]],
        );
        let chains = chains.into_iter().filter(|chain| is_same_caller(&chain.origin, origin));
        let parent = chain.zip(new.parent).map(|(chain, index)| self.chains.stage(StageId { chain, index }));
        let is_replay = parent.and_then(|parent| parent.running).is_some_and(|turn| turn.is_replay);
        // Otherwise, work that has ended is being asked for anew.
        let stands =
            |stage: &Stage| stage.is_live() || (is_replay && !matches!(stage.state, StageState::Failed(_)));
        for (id, stage) in chains.flat_map(Chain::numbered).filter(|(_, stage)| stands(stage)) {
            if (stage.parent, &stage.to, &stage.task) == (new.parent, &new.to, &new.task)
                && content_of(id, self.archive)? == content
            {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    fn new_chain(&self, handoff: &Handoff, origin: Origin) -> Result<Destination> {
        let room = room_of(&origin);
        if self.chains.count_in(&room) >= CHAINS_PER_ROOM {
            refuse!(
                Limit,
                "This chat has {CHAINS_PER_ROOM} hand-offs under way. Wait until some have ended."
            );
        }
        // It starts with no hops, unless a bot's message led to it.
        let calls = Some(self.echoes.calls(&room))
            .filter(|_| self.identities.author(handoff, &origin, &room).is_some());
        let earlier_hops = calls.unwrap_or(0);
        if earlier_hops >= handoff.max_hops {
            refuse!(
                Limit,
                "Bots have called on each other {earlier_hops} times here, which is the hop limit. Do not hand off."
            );
        }
        Ok(Destination::NewChain { origin: Box::new(origin), earlier_hops })
    }
}

/// After a restart the host may no longer say how the sender stands with it.
fn is_same_caller(a: &Origin, b: &Origin) -> bool {
    Origin { owner: b.owner, authorized: b.authorized, ..a.clone() } == *b
}

fn is_agent_id(id: &str) -> bool {
    (1..=64).contains(&id.len()) && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}
