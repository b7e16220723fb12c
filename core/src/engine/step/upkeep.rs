//! What concerns every feature: a restart, a new config, and a deadline.

use super::Step;
use crate::teams;

impl Step<'_> {
    pub fn recover(&mut self) {
        self.courier().recover();
        self.teams(|step| teams::recover(step));
        self.turns().recover();
        self.handoff().recover();
        self.fit_retention();
    }

    pub fn fit_to_config(&mut self) {
        self.teams(|step| teams::fit_to_config(step));
        self.turns().fit_to_config();
        self.handoff().fit_to_config();
        self.fit_retention();
    }

    pub fn fire_next_timer(&mut self) {
        match self.state.next_deadline(self.ledger) {
            due if due == self.state.turns.next_deadline() => self.turns().fire_next_timer(),
            due if due == self.state.handoff.next_deadline() => self.handoff().fire_next_timer(),
            due if due == teams::next_deadline(&self.state.teams, self.ledger) => {
                self.teams(|step| teams::fire_next_timer(step))
            }
            due if due == self.state.next_sweep() => self.sweep(),
            due if due == self.state.next_edit() => self.edit_progress_message(),
            _ => self.fire_post_timer(),
        }
    }
}
