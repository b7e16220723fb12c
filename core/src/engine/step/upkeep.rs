//! What concerns every feature: a restart, a new config, a deadline, and pruning.

use super::Step;
use crate::base::ids::RunId;
use crate::base::refusal::Result;
use crate::base::time::Timestamp;
use crate::protocol::Pruned;
use crate::teams;

const PRUNED_AT_ONCE: u64 = 100;

impl Step<'_> {
    pub fn recover(&mut self) {
        self.courier().recover();
        self.teams(|step| teams::recover(step));
        self.turns().recover();
        self.handoff().recover();
    }

    pub fn fit_to_config(&mut self) {
        self.teams(|step| teams::fit_to_config(step));
        self.turns().fit_to_config();
        self.handoff().fit_to_config();
    }

    pub fn fire_next_timer(&mut self) {
        match self.state.next_deadline(self.ledger) {
            due if due == self.state.turns.next_deadline() => self.turns().fire_next_timer(),
            due if due == self.state.handoff.next_deadline() => self.handoff().fire_next_timer(),
            due if due == teams::next_deadline(&self.state.teams, self.ledger) => {
                self.teams(|step| teams::fire_next_timer(step))
            }
            _ => self.fire_post_timer(),
        }
    }

    /// Runs and chains are both numbered from 1, so one cursor walks both.
    pub(super) fn prune(&mut self, before: Timestamp, dry_run: bool, done: u64) -> Result<Pruned> {
        let last = self.ledger.runs.last().max(self.ledger.chains.last());
        let until = done.saturating_add(PRUNED_AT_ONCE).min(last);
        let mut pruned = Pruned { cursor: (until < last).then_some(until), ..Pruned::default() };
        for number in (done..until).map(|earlier| earlier + 1) {
            // A run stays until its last notice has been delivered or given up.
            if number <= self.ledger.runs.last() && !self.state.outbox.has_unsent(&RunId(number).to_string())
            {
                pruned.runs +=
                    usize::from(self.try_teams(|step| teams::prune_run(step, number, before, dry_run))?);
            }
            pruned.chains += usize::from(self.handoff().prune_chain(number, before, dry_run)?);
        }
        Ok(pruned)
    }
}
