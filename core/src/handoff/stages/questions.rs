//! A receiver's question to the initiator, and its answer.

use super::Stages;
use crate::base::limits::QUESTIONS_PER_TASK;
use crate::base::refusal::{Result, refuse};
use crate::base::text::one_line;
use crate::chat::rights::Target;
use crate::handoff::chain::{Deed, StageId, StageState};
use crate::handoff::config::Handoff;
use crate::handoff::posts::Tag;
use crate::handoff::turns::Cue;
use crate::protocol::TurnOutcome;

impl Stages<'_> {
    pub fn ask(&mut self, handoff: &Handoff, id: StageId, question: &str) -> Result<()> {
        let stage = self.chains.stage(id);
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
        let person = &self.chains[id.chain].origin;
        let is_put_to_person =
            self.config.rights.asker(person).lacks(&person.agent, Target::Recalled(&person.agent)).is_some();
        self.chains.edit(id, |stage| {
            stage.state = StageState::Asking { question: question.into(), is_put_to_person };
            (stage.deadline, stage.questions) = (deadline, stage.questions + 1);
            stage.note(Deed::Asked);
        });
        let words = format!(
            "{} asks, on {id}: {}",
            self.identities.name(&receiver),
            self.folder().for_chat(id, "question", question)
        );
        self.posts().tell_initiator(id.chain, Tag::Ask, &receiver, &words);
        if !is_put_to_person {
            self.turns().wake_initiator(id);
        }
        Ok(())
    }

    /// An initiator that does not know the answer puts the question to the person.
    pub fn ask_person(&mut self, id: StageId, question: &str) -> Result<()> {
        let StageState::Asking { question: original, is_put_to_person: false } =
            self.chains.stage(id).state.clone()
        else {
            refuse!(
                Conflict,
                "The question is in the chat already. End your turn, and call answer once you know."
            );
        };
        self.chains.edit(id, |stage| {
            stage.state = StageState::Asking { question: original, is_put_to_person: true }
        });
        let initiator = self.chains[id.chain].initiator().to_owned();
        let words = format!(
            "{} needs to know, for {id}: {}",
            self.identities.name(&initiator),
            self.folder().for_chat(id, "question", question)
        );
        self.posts().by_initiator(id.chain, Tag::Ask, None, &words);
        Ok(())
    }

    pub fn answer(&mut self, id: StageId, answer: &str) {
        let deadline = self.ledger.uptime.plus(self.config.valid().map_or(0, |handoff| handoff.timeout_ms));
        self.chains.edit(id, |stage| {
            (stage.state, stage.deadline, stage.answer) =
                (StageState::Working, deadline, Some(answer.into()));
        });
        let (initiator, receiver) =
            (self.chains[id.chain].initiator().to_owned(), self.chains.stage(id).to.clone());
        let words = format!(
            "{} answers, on {id}: {}",
            self.identities.name(&initiator),
            self.folder().for_chat(id, "answer", answer)
        );
        self.posts().by_initiator(id.chain, Tag::Answer, Some(&receiver), &words);
        // One that is still in the turn that asked is woken when that ends.
        if self.chains.stage(id).running.is_none() {
            self.turns().wake_receiver(id, Cue::Answer);
        }
    }

    /// The last words are the answer. With none, the question stays in the chat for a person.
    pub fn end_answering(&mut self, id: StageId, outcome: TurnOutcome, text: &str) {
        self.chains.edit(id, |stage| stage.answering = None);
        let is_open =
            matches!(self.chains.stage(id).state, StageState::Asking { is_put_to_person: false, .. });
        if is_open && outcome != TurnOutcome::Ok {
            let initiator = self.chains[id.chain].initiator().to_owned();
            let name = self.identities.name(&initiator);
            let words = format!(
                "{name} could not answer on {id} ({}). A person may give {name} the answer.",
                one_line(text, 300)
            );
            self.posts().by_initiator(id.chain, Tag::Ask, None, &words);
        } else if is_open && !text.is_empty() {
            self.answer(id, text);
        }
    }
}
