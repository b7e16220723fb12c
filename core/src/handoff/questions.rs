//! A receiver's question to the initiator, and its answer.

use super::chain::{Deed, StageId, StageState};
use super::config::Handoff;
use super::posts::Tag;
use super::progress::Cue;
use super::tool::Caller;
use super::tx::Tx;
use crate::base::limits::QUESTIONS_PER_TASK;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{fold, list, one_line, quoted};
use crate::chat::rights::Target;
use crate::protocol::{Origin, TurnOutcome};

impl Tx<'_> {
    pub(super) fn ask(&mut self, handoff: &Handoff, id: StageId, question: &str) -> Result<()> {
        let stage = self.stage(id);
        if stage.running.is_some_and(|turn| turn.deed == Deed::Asked) || stage.question().is_some() {
            refuse!(Conflict, "You have asked already. End your turn; you are woken with the answer.");
        }
        if stage.questions >= QUESTIONS_PER_TASK {
            refuse!(
                Limit,
                "{id} has had its {QUESTIONS_PER_TASK} questions. Go on with what you know, or call error."
            );
        }
        let (receiver, deadline) = (stage.to.clone(), self.ledger.uptime.plus(handoff.timeout_ms));
        // A woken turn has no sender, so it could have tools that the host keeps from this one.
        let person = &self.chain(id).origin;
        let is_put_to_person =
            self.config.rights.asker(person).lacks(&person.agent, Target::Recalled(&person.agent)).is_some();
        self.edit(id, |stage| {
            stage.state = StageState::Asking { question: question.into(), is_put_to_person };
            (stage.deadline, stage.questions) = (deadline, stage.questions + 1);
            stage.note(Deed::Asked);
        });
        let words =
            format!("{} asks, on {id}: {}", self.name(&receiver), self.for_chat(id, "question", question));
        self.post_to_initiator(id.chain, Tag::Ask, &receiver, &words);
        if !is_put_to_person {
            self.wake_initiator(id);
        }
        Ok(())
    }

    /// An initiator that does not know the answer puts the question to the person.
    pub(super) fn ask_person(&mut self, id: StageId, question: &str) -> Result<()> {
        let StageState::Asking { question: original, is_put_to_person: false } = self.stage(id).state.clone()
        else {
            refuse!(
                Conflict,
                "The question is in the chat already. End your turn, and call answer once you know."
            );
        };
        self.edit(id, |stage| {
            stage.state = StageState::Asking { question: original, is_put_to_person: true }
        });
        let initiator = self.chain(id).initiator().to_owned();
        let words = format!(
            "{} needs to know, for {id}: {}",
            self.name(&initiator),
            self.for_chat(id, "question", question)
        );
        self.post(id.chain, Tag::Ask, &initiator, None, &words);
        Ok(())
    }

    pub(super) fn answer(&mut self, id: StageId, answer: &str) {
        let deadline = self.ledger.uptime.plus(self.settings().map_or(0, |handoff| handoff.timeout_ms));
        self.edit(id, |stage| {
            (stage.state, stage.deadline, stage.answer) =
                (StageState::Working, deadline, Some(answer.into()));
        });
        let (initiator, receiver) = (self.chain(id).initiator().to_owned(), self.stage(id).to.clone());
        let words =
            format!("{} answers, on {id}: {}", self.name(&initiator), self.for_chat(id, "answer", answer));
        self.post(id.chain, Tag::Answer, &initiator, Some(&receiver), &words);
        // One that is still in the turn that asked is woken when that ends.
        if self.stage(id).running.is_none() {
            self.wake_receiver(id, Cue::Answer);
        }
    }

    /// The last words are the answer. With none, the question stays in the chat for a person.
    pub(super) fn end_answering(&mut self, id: StageId, outcome: TurnOutcome, text: &str) {
        self.edit(id, |stage| stage.answering = None);
        let is_open = matches!(self.stage(id).state, StageState::Asking { is_put_to_person: false, .. });
        if is_open && outcome != TurnOutcome::Ok {
            let initiator = self.chain(id).initiator().to_owned();
            let name = self.name(&initiator);
            let words = format!(
                "{name} could not answer on {id} ({}). A person may give {name} the answer.",
                one_line(text, 300)
            );
            self.post(id.chain, Tag::Ask, &initiator, None, &words);
        } else if is_open && !text.is_empty() {
            self.answer(id, text);
        }
    }

    /// The stages of an initiator's chains that have a question open or being answered.
    pub(super) fn asking_of<'s>(&'s self, origin: &Origin) -> impl Iterator<Item = StageId> + use<'s> {
        self.state.chains.by().asking.iter(&fold(&origin.agent)).copied()
    }

    /// The questions that this turn may be answering, oldest first. A turn with a sender is that person's.
    pub(super) fn answering_in(&self, origin: &Origin) -> Vec<StageId> {
        let is_own = |id: &StageId| {
            origin.sender.is_none()
                && self.stage(*id).answering.is_some()
                && self.chain(*id).is_in_session_of(origin)
        };
        let mut ids: Vec<_> = self.asking_of(origin).filter(is_own).collect();
        ids.sort_by_key(|id| self.stage(*id).deadline);
        ids
    }

    /// The open questions that an initiator can answer where it is.
    pub(super) fn questions_for(&self, caller: &Caller<'_>) -> Vec<StageId> {
        let is_own = |id: &StageId| self.stage(*id).question().is_some() && caller.is_at(self.chain(*id));
        self.asking_of(caller.origin).filter(is_own).collect()
    }

    /// The open question that an initiator's call is about.
    pub(super) fn question_for(&self, caller: &Caller<'_>, wanted: Option<&String>) -> Result<StageId> {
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
}
