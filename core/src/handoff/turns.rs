//! Starts and stops the turns of a stage: its receiver's, and its initiator's on a question.

use super::chain::{Deed, StageId, StageState, Standstill, Turn};
use super::chains::{Chains, content_of};
use super::identity::Identities;
use super::prose::{self, Prose};
use crate::protocol::{Effect, Launch, WakeReason};
use crate::store::ledger::Ledger;
use crate::store::storage::Archive;

/// Why a receiver is woken.
pub(super) enum Cue<'a> {
    /// With the content.
    Start(&'a str),
    Answer,
    Nudge,
    /// With what the interrupted turn had done.
    Restart(Deed),
}

pub(super) struct Turns<'a> {
    pub identities: Identities<'a>,
    pub chains: &'a mut Chains,
    pub ledger: &'a Ledger,
    pub archive: &'a dyn Archive,
    pub effects: &'a mut Vec<Effect>,
}

impl Turns<'_> {
    pub fn wake_receiver(&mut self, id: StageId, cue: Cue<'_>) {
        let deed =
            if let Cue::Restart(deed @ (Deed::Sent | Deed::MetLimit)) = cue { deed } else { Deed::None };
        let (is_replay, is_nudge) = (matches!(cue, Cue::Restart(_)), matches!(cue, Cue::Nudge));
        let (reason, message) = match cue {
            Cue::Start(content) => (WakeReason::Handoff, self.prose(id).assignment(id, content)),
            Cue::Answer => (WakeReason::Answer, self.prose(id).resumption(id)),
            Cue::Nudge => (WakeReason::Nudge, prose::WRITTEN_CALL.to_owned()),
            // The session may never have had its first message, so all of it is said again.
            Cue::Restart(_) => (
                WakeReason::Handoff,
                self.prose(id).assignment_after_restart(id, content_of(id, self.archive).ok().as_deref()),
            ),
        };
        self.chains.edit(id, |stage| {
            stage.turns += 1;
            stage.running = Some(Turn { number: stage.turns, deed, is_replay, is_nudge });
        });
        let agent = self.chains.stage(id).to.clone();
        let session = id.session(&agent, self.ledger);
        let attachments = &self.chains[id.chain].attachments;
        let system = prose::receiver_rules(&attachments.listing(self.archive));
        let launch =
            attachments.on_disk(self.archive).map(|it| Launch { attached: Some(it), ..Launch::default() });
        self.wake(id, reason, (agent, session), (message, system), launch);
    }

    /// In its own session, which holds what the person asked for.
    pub fn wake_initiator(&mut self, id: StageId) {
        let message = self.prose(id).inquiry(id);
        self.chains.edit(id, |stage| {
            stage.turns += 1;
            stage.answering = Some(stage.turns);
        });
        let session = self.chains[id.chain].initiator_session();
        self.wake(id, WakeReason::Question, session, (message, String::new()), None);
    }

    pub fn wake_again(&mut self, id: StageId, before: Standstill) {
        match self.chains.stage(id).state {
            StageState::Working => self.wake_receiver(id, Cue::Restart(before.deed)),
            StageState::Asking { is_put_to_person: false, .. } if before.was_answering => {
                self.wake_initiator(id)
            }
            _ => {}
        }
    }

    pub fn abort(&mut self, id: StageId) {
        let stage = self.chains.stage(id);
        let own =
            stage.running.map(|turn| (turn.number, (stage.to.clone(), id.session(&stage.to, self.ledger))));
        let initiators = stage.answering.map(|number| (number, self.chains[id.chain].initiator_session()));
        for (number, (agent, session)) in own.into_iter().chain(initiators) {
            let (turn, to) = (id.turn_id(number, self.ledger), format!("agent:{agent}"));
            self.effects.push(Effect::Abort { id: turn, to, attempt: id.to_string(), session });
            self.chains.edit(id, |stage| (stage.running, stage.answering) = (None, None));
        }
    }

    fn wake(
        &mut self,
        id: StageId,
        reason: WakeReason,
        (agent, session): (String, String),
        (message, system): (String, String),
        launch: Option<Launch>,
    ) {
        self.effects.push(Effect::Wake {
            id: id.turn_id(self.chains.stage(id).turns, self.ledger),
            to: format!("agent:{agent}"),
            reason,
            run: id.chain.to_string(),
            task: Some(id.to_string()),
            attempt: id.to_string(),
            agent,
            session,
            message,
            system,
            launch,
        });
    }

    fn prose(&self, id: StageId) -> Prose<'_> {
        Prose { chain: &self.chains[id.chain], identities: self.identities }
    }
}
