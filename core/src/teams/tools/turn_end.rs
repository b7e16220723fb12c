//! Tells the host when a call leaves a turn nothing to do, so that no request is made only to say "Done".

use serde_json::Value;

use crate::feature::tools::ENDS_TURN;
use crate::teams::access::Seated;
use crate::teams::state::Job;
use crate::teams::tx::Tx;

impl Tx<'_> {
    /// After a call that handed in, asked or answered. The turn goes on if it has taken up other work, or
    /// if a result may still follow.
    pub(super) fn end_turn_if_done(&self, seat: Option<&Seated<'_>>, reply: &mut Value) {
        let Some(seat) = seat else { return };
        if self.active_duties(seat.attempt).iter().all(Job::is_mail)
            && self.awaiting_words_of(seat.attempt).is_empty()
        {
            reply[ENDS_TURN] = true.into();
        }
    }

    /// After a call that the orchestrator marked as its last.
    pub(super) fn end_leading(&mut self, seat: &Seated<'_>, reply: &mut Value) {
        if self.active_duties(seat.attempt).contains(&Job::Lead(seat.run)) {
            self.close_plan(seat.run);
        }
        if self.active_duties(seat.attempt) != [Job::Lead(seat.run)]
            || !self.awaiting_words_of(seat.attempt).is_empty()
        {
            return;
        }
        // The list of new tasks leaves no room for the instruction itself.
        match self.has_unseen(seat.attempt, None, false) {
            true => reply["note"] = "The requester has added an instruction. Read it with team_run status, mend the plan if it needs that, and end your turn.".into(),
            false => reply[ENDS_TURN] = true.into(),
        }
    }
}
