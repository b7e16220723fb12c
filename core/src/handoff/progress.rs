//! How a stage moves on: its turns, its end, and the end of its chain.

use super::chain::{ChainId, Deed, StageId, StageState, Turn, room_of};
use super::posts::Tag;
use super::prose;
use super::tx::Tx;
use crate::base::reading::{Flaw, is_bare_receipt};
use crate::feature::tools::read_last_words;
use crate::protocol::{Effect, Origin, TurnOutcome, WakeReason};
use crate::store::storage::Change;
use crate::store::table::Row;

/// Why a receiver is woken.
pub(super) enum Cue<'a> {
    /// With the content.
    Start(&'a str),
    Answer,
    Nudge,
    /// With what the interrupted turn had done.
    Restart(Deed),
}

impl Tx<'_> {
    pub(super) fn wake_receiver(&mut self, id: StageId, cue: Cue<'_>) {
        let deed =
            if let Cue::Restart(deed @ (Deed::Sent | Deed::MetLimit)) = cue { deed } else { Deed::None };
        let (is_replay, is_nudge) = (matches!(cue, Cue::Restart(_)), matches!(cue, Cue::Nudge));
        let (reason, message) = match cue {
            Cue::Start(content) => (WakeReason::Handoff, self.assignment(id, content)),
            Cue::Answer => (WakeReason::Answer, self.resumption(id)),
            Cue::Nudge => (WakeReason::Nudge, prose::WRITTEN_CALL.to_owned()),
            // The session may never have had its first message, so all of it is said again.
            Cue::Restart(_) => (WakeReason::Handoff, self.assignment_after_restart(id)),
        };
        self.edit(id, |stage| {
            stage.turns += 1;
            stage.running = Some(Turn { number: stage.turns, deed, is_replay, is_nudge });
        });
        let agent = self.stage(id).to.clone();
        let session = id.session(&agent, self.ledger);
        self.wake(id, reason, (agent, session), message, prose::RECEIVER_RULES);
    }

    /// In its own session, which holds what the person asked for.
    pub(super) fn wake_initiator(&mut self, id: StageId) {
        let message = self.inquiry(id);
        self.edit(id, |stage| {
            stage.turns += 1;
            stage.answering = Some(stage.turns);
        });
        self.wake(id, WakeReason::Question, self.chain(id).initiator_session(), message, "");
    }

    fn wake(
        &mut self,
        id: StageId,
        reason: WakeReason,
        (agent, session): (String, String),
        message: String,
        system: &str,
    ) {
        self.effects.push(Effect::Wake {
            id: id.turn_id(self.stage(id).turns, self.ledger),
            to: format!("agent:{agent}"),
            reason,
            run: id.chain.to_string(),
            task: Some(id.to_string()),
            attempt: id.to_string(),
            agent,
            session,
            message,
            system: system.to_owned(),
            launch: None,
        });
    }

    pub(super) fn abort_turns(&mut self, id: StageId) {
        let stage = self.stage(id);
        let own =
            stage.running.map(|turn| (turn.number, (stage.to.clone(), id.session(&stage.to, self.ledger))));
        let initiators = stage.answering.map(|number| (number, self.chain(id).initiator_session()));
        for (number, (agent, session)) in own.into_iter().chain(initiators) {
            let (turn, to) = (id.turn_id(number, self.ledger), format!("agent:{agent}"));
            self.effects.push(Effect::Abort { id: turn, to, attempt: id.to_string(), session });
            self.edit(id, |stage| (stage.running, stage.answering) = (None, None));
        }
    }

    /// Does nothing for a turn that is not a hand-off's, or no longer counts.
    pub fn end_turn(&mut self, turn: &str, outcome: TurnOutcome, text: &str) {
        let Some((id, number)) = StageId::parse_turn_id(turn, self.ledger) else { return };
        let Some(stage) = self.state.chains.get(&id.chain).and_then(|chain| chain.stages.get(id.index))
        else {
            return;
        };
        let outcome = if outcome == TurnOutcome::CutOff { TurnOutcome::Ok } else { outcome };
        let words = read_last_words(text, true);
        let is_written_call = outcome == TurnOutcome::Ok && words.flaw == Some(Flaw::WrittenCall);
        // A hand-off has a shared folder for long words, so it takes them whole.
        let is_verbatim = outcome != TurnOutcome::Ok || words.flaw == Some(Flaw::TooLong);
        let text = if is_verbatim { text.trim() } else { &words.text };
        if stage.answering == Some(number) {
            return self.end_answering(id, outcome, if is_written_call { "" } else { text });
        }
        let Some(turn) = stage.running.filter(|turn| turn.number == number) else { return };
        let is_answered = stage.question().is_none();
        self.edit(id, |stage| stage.running = None);
        match turn.deed {
            // Its question is out, so what the turn did afterwards does not matter.
            Deed::Asked if is_answered => self.wake_receiver(id, Cue::Answer),
            Deed::Asked => {}
            // The chat has been told of the limit, and the last words would only say it again.
            Deed::MetLimit => self.end_stage(id, StageState::Failed(prose::stopped_at_limit(text).into())),
            _ if outcome != TurnOutcome::Ok => {
                self.fail(id, if text.is_empty() { "Its turn failed." } else { text })
            }
            Deed::Sent if is_written_call || self.is_receipt(id, text) => {
                self.end_stage(id, StageState::HandedOn)
            }
            // It did a share of the work itself.
            Deed::Sent => self.finish(id, text),
            Deed::None if is_written_call && !turn.is_nudge => self.wake_receiver(id, Cue::Nudge),
            Deed::None if is_written_call => {
                self.fail(id, format!("Twice {}. {text}", Flaw::WrittenCall.cause()).trim_end());
            }
            Deed::None if text.is_empty() && self.chain(id).sent_by(id).next().is_some() => {
                self.end_stage(id, StageState::HandedOn)
            }
            Deed::None => self.finish(id, text),
        }
    }

    fn is_receipt(&self, id: StageId, last_words: &str) -> bool {
        let sent = self.chain(id).sent_by(id);
        let told =
            sent.map(|(id, stage)| format!("{id} {} {} {}\n", stage.to, self.name(&stage.to), stage.task));
        is_bare_receipt(last_words, &told.collect::<String>())
    }

    pub(super) fn finish(&mut self, id: StageId, result: &str) {
        self.state.chains.update(&id.chain, |chain| chain.last_finished = Some(id.index));
        self.end_stage(id, StageState::Finished(result.into()));
    }

    pub(super) fn fail(&mut self, id: StageId, cause: &str) {
        let receiver = self.stage(id).to.clone();
        let words =
            format!("{} could not finish {id}: {}", self.name(&receiver), self.for_chat(id, "error", cause));
        self.post_to_initiator(id.chain, Tag::Error, &receiver, &words);
        self.end_stage(id, StageState::Failed(cause.into()));
    }

    /// A person's `/stop` ends the chains in that chat.
    pub(super) fn stop(&mut self, origin: &Origin) -> usize {
        let mut chains = self.state.chains.by().room.all(&room_of(origin));
        chains.retain(|id| self.state.chains[id].is_in_chat_of(origin));
        for &chain in &chains {
            let initiator = self.state.chains[&chain].initiator().to_owned();
            self.post(chain, Tag::Error, &initiator, None, &format!("{chain} was stopped with /stop."));
            for id in self.live_stages(chain) {
                self.abort_turns(id);
                self.end_stage(id, StageState::Failed("It was stopped with /stop.".into()));
            }
        }
        chains.len()
    }

    fn end_stage(&mut self, id: StageId, end: StageState) {
        self.edit(id, |stage| (stage.state, stage.running) = (end, None));
        if self.live_stages(id.chain).is_empty() {
            self.end_chain(id.chain);
        }
    }

    fn end_chain(&mut self, id: ChainId) {
        // An initiator still in a turn for this chain could otherwise start it over, with all its hops.
        for index in 0..self.state.chains[&id].stages.len() {
            self.abort_turns(StageId { chain: id, index });
        }
        let chain = self.state.chains[&id].clone();
        if let Some(last) = chain.last_finished {
            let receiver = &chain.stages[last].to;
            let results = self.for_chat(id, "result", &self.results(&chain));
            let words = format!("{} finished {id}.\n{results}", self.name(receiver));
            self.post_to_initiator(id, Tag::Finish, receiver, words.trim_end());
        }
        self.remember_end(&chain);
        self.changes.push(Change::Archive(chain.record()));
        self.state.chains.remove(&id);
    }
}
