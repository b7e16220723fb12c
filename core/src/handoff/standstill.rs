//! Hand-offs while their config has an error. They stand still, and go on once that is mended.

use super::chain::{Deed, StageId, StageState, Standstill};
use super::posts::Tag;
use super::progress::Cue;
use super::tx::Tx;
use crate::feature::Section;

impl Tx<'_> {
    /// Whether hand-offs are off through a mistake, and not because the operator took them out.
    pub(super) fn is_config_faulty(&self) -> bool {
        match self.config.handoff {
            Section::Valid(_) => false,
            Section::Disabled(_) => true,
            Section::Absent => self.config.may_be_hidden,
        }
    }

    pub(super) fn stand_still(&mut self, id: StageId) {
        if self.stage(id).standstill.is_some() {
            return;
        }
        let standstill = self.progress_of(id);
        self.abort_turns(id);
        self.edit(id, |stage| stage.standstill = Some(standstill));
        let initiator = self.chain(id).initiator().to_owned();
        let words = format!(
            "{id} stands still, because the config has an error. It goes on once the operator has fixed that."
        );
        self.post(id.chain, Tag::Progress, &initiator, None, &words);
    }

    pub(super) fn end_standstill(&mut self, id: StageId) {
        let Some(standstill) = self.stage(id).standstill else { return };
        let deadline = self.ledger.uptime.plus(standstill.left_ms);
        self.edit(id, |stage| (stage.standstill, stage.deadline) = (None, deadline));
        self.wake_again(id, standstill);
    }

    /// How far the stage has come, for when its turns have to be started again.
    pub(super) fn progress_of(&self, id: StageId) -> Standstill {
        let stage = self.stage(id);
        let deed = stage.running.map_or(Deed::None, |turn| turn.deed);
        Standstill {
            left_ms: stage.deadline.since(self.ledger.uptime),
            deed,
            was_answering: stage.answering.is_some(),
        }
    }

    pub(super) fn wake_again(&mut self, id: StageId, before: Standstill) {
        match self.stage(id).state {
            StageState::Working => self.wake_receiver(id, Cue::Restart(before.deed)),
            StageState::Asking { is_put_to_person: false, .. } if before.was_answering => {
                self.wake_initiator(id)
            }
            _ => {}
        }
    }
}
