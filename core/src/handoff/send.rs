//! Handing work to another agent.

use super::chain::{Chain, ChainId, Deed, Stage, StageId, StageState, room_of};
use super::config::Handoff;
use super::posts::Tag;
use super::progress::Cue;
use super::tool::Caller;
use super::tx::{CONTENT, Tx};

use crate::base::refusal::{Result, refusal, refuse};
use crate::chat::rights::Target;
use crate::protocol::Origin;
use crate::protocol::handoff::{HandedOff, Sending};
use crate::store::storage::{Change, Record};

use crate::base::text::{clip, fold, is_longer_than, list, quoted};

const CHAINS_PER_ROOM: usize = 100;
/// A longer task is material, and goes with the content.
const TASK_CHARS: usize = 4000;

pub(super) struct Parcel<'a> {
    pub to: &'a str,
    pub task: &'a str,
    pub content: &'a str,
    pub file: Option<&'a str>,
}

impl Tx<'_> {
    pub(super) fn send(
        &mut self,
        handoff: &Handoff,
        caller: &Caller<'_>,
        parcel: &Parcel<'_>,
    ) -> Result<Sending> {
        let parent = caller.stage.map(|_| self.own_live_stage(caller)).transpose()?;
        let answering = self.answering_in(caller.origin);
        let joined = parent.or(answering.first().copied()).map(|id| id.chain);
        let authorized = Some(self.config.rights.asker(caller.origin).is_authorized());
        let own =
            || Origin { agent: caller.agent.clone(), workspace: None, authorized, ..caller.origin.clone() };
        let origin = joined.map_or_else(own, |id| self.state.chains[&id].origin.clone());
        let to = self.receiver(handoff, &origin, parcel.to)?;
        self.check_rights(handoff, &caller.agent, &to, &origin)?;
        let mut others = joined.iter().flat_map(|id| &self.state.chains[id].answered_by);
        others.try_for_each(|person| self.check_allowed(&to, person))?;
        if parent.is_none() && !answering.is_empty() {
            self.check_allowed(&to, &caller.person)?;
        }
        // The host does not say which of several questions a turn is for.
        answering.iter().try_for_each(|id| self.check_allowed(&to, &self.chain(*id).origin))?;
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
            state: StageState::Working,
            deadline: self.ledger.uptime.plus(handoff.timeout_ms),
            turns: 0,
            running: None,
            answering: None,
            questions: 0,
            answer: None,
            standstill: None,
        };
        let id = match (self.repeat_of(&stage, &content, joined, &origin)?, joined) {
            (Some(id), _) => id,
            (None, Some(chain)) if self.state.chains[&chain].hops() >= handoff.max_hops => {
                return Ok(self.meet_limit(handoff, chain, parent, &stage));
            }
            (None, Some(chain)) => self.add_stage(handoff, chain, stage, &content)?,
            (None, None) => {
                let chain = self.open_chain(handoff, origin)?;
                self.add_stage(handoff, chain, stage, &content)?
            }
        };
        parent.into_iter().for_each(|parent| self.edit(parent, |stage| stage.note(Deed::Sent)));
        self.stage(id).file.clone().into_iter().for_each(|path| self.share_file(id.chain, path));
        let stage = self.stage(id);
        let next = "It is delivered, and the receipts and the result are posted for you. End your turn; do not wait or poll.";
        Ok(Sending::Sent(HandedOff {
            id: id.to_string(),
            to: stage.to.clone(),
            status: "sent".into(),
            file: stage.file.clone(),
            next: next.into(),
        }))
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
                self.agent_with_handle(handoff, origin, wanted)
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
        self.check_allowed(to, origin)
    }

    /// A hand-off gives a person no agent and no tool that they would not get by asking their own bot.
    pub(super) fn check_allowed(&self, agent: &str, person: &Origin) -> Result<()> {
        let asker = self.config.rights.asker(person);
        let reach = asker.reach(&person.agent, agent, Target::Woken(agent));
        reach.map_err(|barrier| {
            refusal!(Forbidden, "{} Tell the person who asked.", barrier.explain(agent, asker))
        })
    }

    /// A turn that is run again after a crash may make the same call again.
    fn repeat_of(
        &self,
        new: &Stage,
        content: &str,
        chain: Option<ChainId>,
        origin: &Origin,
    ) -> Result<Option<StageId>> {
        let chains = chain.map_or_else(|| self.state.chains.by().room.all(&room_of(origin)), |id| vec![id]);
        let chains = chains
            .iter()
            .map(|id| &self.state.chains[id])
            .filter(|chain| is_same_caller(&chain.origin, origin));
        let parent = chain.zip(new.parent).map(|(chain, index)| self.stage(StageId { chain, index }));
        let is_replay = parent.and_then(|parent| parent.running).is_some_and(|turn| turn.is_replay);
        // Otherwise, work that has ended is being asked for anew.
        let stands =
            |stage: &Stage| stage.is_live() || (is_replay && !matches!(stage.state, StageState::Failed(_)));
        for (id, stage) in chains.flat_map(Chain::numbered).filter(|(_, stage)| stands(stage)) {
            if (stage.parent, &stage.to, &stage.task) == (new.parent, &new.to, &new.task)
                && self.content(id)? == content
            {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    fn open_chain(&mut self, handoff: &Handoff, origin: Origin) -> Result<ChainId> {
        let room = room_of(&origin);
        if self.state.chains.by().room.count(&room) >= CHAINS_PER_ROOM {
            refuse!(
                Limit,
                "This chat has {CHAINS_PER_ROOM} hand-offs under way. Wait until some have ended."
            );
        }
        let earlier_hops = self.calls_before(handoff, &origin, &room);
        if earlier_hops >= handoff.max_hops {
            refuse!(
                Limit,
                "Bots have called on each other {earlier_hops} times here, which is the hop limit. Do not hand off."
            );
        }
        let (id, began) = (ChainId(self.ledger.chains.next()), self.ledger.now);

        let (has_met_limit, stages, last_finished, answered_by, files) = Default::default();
        self.state.chains.put(Chain {
            id,
            origin,
            room,
            began,
            earlier_hops,
            has_met_limit,
            stages,
            last_finished,
            answered_by,
            files,
        });
        Ok(id)
    }

    fn add_stage(
        &mut self,
        handoff: &Handoff,
        chain: ChainId,
        mut stage: Stage,
        content: &str,
    ) -> Result<StageId> {
        let id = StageId { chain, index: self.state.chains[&chain].stages.len() };
        let (from, to) = (self.state.chains[&chain].sender_of(&stage).to_owned(), stage.to.clone());
        let body = match &stage.file {
            Some(path) => format!("{}\nThe material is in `{path}`", self.for_chat(id, "task", &stage.task)),
            None if handoff.is_too_long(&stage.task, content) => {
                let saved = self.save_file(handoff, id, &self.document(id, &from, &stage, content));
                let path = stage.file.insert(saved.map_err(|why| {
                    why.reworded(|words| format!("Nothing was sent. {words} Tell the user."))
                })?);
                format!("{}\nRead `{path}` for the rest.", handoff.opening(&stage.task))
            }
            None => format!("{}\n\n{content}", stage.task),
        };
        let words = format!("{} hands {id} to {}: {}", self.name(&from), self.name(&to), body.trim_end());
        self.state.chains.update(&chain, |chain| chain.stages.push(stage));
        if !content.is_empty() {
            let record = Record { kind: CONTENT.to_owned(), key: id.to_string(), body: content.to_owned() };
            self.changes.push(Change::Archive(record));
        }
        self.post(chain, Tag::Handoff, &from, Some(&to), &words);
        self.post_to_initiator(chain, Tag::Ack, &to, &format!("{} has taken on {id}.", self.name(&to)));
        self.wake_receiver(id, Cue::Start(content));
        Ok(id)
    }

    /// The reply is an error, but no refusal, since the chat is told.
    fn meet_limit(
        &mut self,
        handoff: &Handoff,
        chain: ChainId,
        parent: Option<StageId>,
        unsent: &Stage,
    ) -> Sending {
        parent.into_iter().for_each(|parent| self.edit(parent, |stage| stage.note(Deed::MetLimit)));
        let limit = handoff.max_hops;
        if !self.state.chains[&chain].has_met_limit {
            self.state.chains.update(&chain, |chain| chain.has_met_limit = true);
            let from = self.state.chains[&chain].sender_of(unsent).to_owned();
            let words = format!(
                "{chain} is at its hop limit of {limit} (handoff.maxHops), so {} did not hand this to {}: {}",
                self.name(&from),
                self.name(&unsent.to),
                handoff.opening(&unsent.task),
            );
            self.post_to_initiator(chain, Tag::Error, &from, &words);
        }
        let next = if parent.is_some() {
            "A plain reply is no longer posted: if you have a result, call finish with it. Then end"
        } else {
            "End"
        };
        let error = format!(
            "Not sent: this chain is at its hop limit of {limit}, and the chat has been told. {next} your turn."
        );
        Sending::AtHopLimit { error }
    }
}

/// After a restart the host may no longer say how the sender stands with it.
fn is_same_caller(a: &Origin, b: &Origin) -> bool {
    Origin { owner: b.owner, authorized: b.authorized, ..a.clone() } == *b
}

fn is_agent_id(id: &str) -> bool {
    (1..=64).contains(&id.len()) && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}
