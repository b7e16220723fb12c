//! What the end of a turn means, and how a stage and its chain end.

use super::Stages;
use crate::base::reading::{Flaw, is_bare_receipt};
use crate::feature::tools::read_last_words;
use crate::handoff::chain::{ChainId, Deed, StageId, StageState, room_of};
use crate::handoff::posts::Tag;
use crate::handoff::prose::{self, Prose};
use crate::handoff::turns::Cue;
use crate::protocol::{Origin, TurnOutcome};

impl Stages<'_> {
    /// Does nothing for a turn that is not a hand-off's, or no longer counts.
    pub fn end_turn(&mut self, turn: &str, outcome: TurnOutcome, text: &str) {
        let Some((id, number)) = StageId::parse_turn_id(turn, self.ledger) else { return };
        let Some(stage) = self.chains.get_stage(id) else {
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
        self.chains.edit(id, |stage| stage.running = None);
        match turn.deed {
            // Its question is out, so what the turn did afterwards does not matter.
            Deed::Asked if is_answered => self.turns().wake_receiver(id, Cue::Answer),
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
            Deed::None if is_written_call && !turn.is_nudge => self.turns().wake_receiver(id, Cue::Nudge),
            Deed::None if is_written_call => {
                self.fail(id, format!("Twice {}. {text}", Flaw::WrittenCall.cause()).trim_end());
            }
            Deed::None if text.is_empty() && self.chains[id.chain].sent_by(id).next().is_some() => {
                self.end_stage(id, StageState::HandedOn)
            }
            Deed::None => self.finish(id, text),
        }
    }

    fn is_receipt(&self, id: StageId, last_words: &str) -> bool {
        let sent = self.chains[id.chain].sent_by(id);
        let told = sent.map(|(id, stage)| {
            format!("{id} {} {} {}\n", stage.to, self.identities.name(&stage.to), stage.task)
        });
        is_bare_receipt(last_words, &told.collect::<String>())
    }

    pub fn finish(&mut self, id: StageId, result: &str) {
        self.chains.update(id.chain, |chain| chain.last_finished = Some(id.index));
        self.end_stage(id, StageState::Finished(result.into()));
    }

    pub fn fail(&mut self, id: StageId, cause: &str) {
        let receiver = self.chains.stage(id).to.clone();
        let words = format!(
            "{} could not finish {id}: {}",
            self.identities.name(&receiver),
            self.folder().for_chat(id, "error", cause)
        );
        self.posts().tell_initiator(id.chain, Tag::Error, &receiver, &words);
        self.end_stage(id, StageState::Failed(cause.into()));
    }

    pub fn fire_next_timer(&mut self) {
        let Some((_, id)) = self.chains.next_due() else { return };
        let cause = match self.chains.stage(id).question() {
            Some(_) => "It timed out waiting for an answer (handoff.timeoutMs).",
            None => "It timed out (handoff.timeoutMs).",
        };
        self.turns().abort(id);
        self.fail(id, cause);
    }

    /// A person's `/stop` ends the chains in that chat.
    pub fn stop(&mut self, origin: &Origin) -> usize {
        let here = self.chains.in_room(&room_of(origin)).filter(|chain| chain.is_in_chat_of(origin));
        let chains = Vec::from_iter(here.map(|chain| chain.id));
        for &chain in &chains {
            self.posts().by_initiator(chain, Tag::Error, None, &format!("{chain} was stopped with /stop."));
            for id in self.chains.live_stages(chain) {
                self.turns().abort(id);
                self.end_stage(id, StageState::Failed("It was stopped with /stop.".into()));
            }
        }
        chains.len()
    }

    fn end_stage(&mut self, id: StageId, end: StageState) {
        self.chains.edit(id, |stage| (stage.state, stage.running) = (end, None));
        if !self.chains.has_live_stage(id.chain) {
            self.end_chain(id.chain);
        }
    }

    fn end_chain(&mut self, id: ChainId) {
        // An initiator still in a turn for this chain could otherwise start it over, with all its hops.
        for index in 0..self.chains[id].stages.len() {
            self.turns().abort(StageId { chain: id, index });
        }
        let chain = self.chains[id].clone();
        if let Some(last) = chain.last_finished {
            let receiver = &chain.stages[last].to;
            let results = Prose { chain: &chain, identities: self.identities }.results();
            let results = self.folder().for_chat(id, "result", &results);
            let words = format!("{} finished {id}.\n{results}", self.identities.name(receiver));
            self.posts().tell_initiator(id, Tag::Finish, receiver, words.trim_end());
        }
        self.echoes.remember_end(&chain, self.ledger.uptime);
        self.chains.archive(id, self.changes);
    }
}
