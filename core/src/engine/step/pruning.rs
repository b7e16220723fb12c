//! Deletes old runs and chains: on request, and by the config's `retention`.

use super::Step;
use crate::base::ids::RunId;
use crate::base::refusal::Result;
use crate::base::time::Timestamp;
use crate::engine::retention::Sweep;
use crate::protocol::Pruned;
use crate::teams;

const PRUNED_AT_ONCE: u64 = 100;
const BETWEEN_PASSES_MS: u64 = 3_600_000;
/// Other requests get their turn between the parts of a pass.
const BETWEEN_PARTS_MS: u64 = 1000;
/// A machine's clock may still be wrong just after it has started.
const AFTER_A_START_MS: u64 = 300_000;

impl Step<'_> {
    /// Runs and chains are both numbered from 1, so one cursor walks both.
    pub(super) fn prune(&mut self, before: Timestamp, dry_run: bool, done: u64) -> Result<Pruned> {
        let last = self.ledger.runs.last().max(self.ledger.chains.last());
        let until = done.saturating_add(PRUNED_AT_ONCE).min(last);
        let mut pruned = Pruned { cursor: (until < last).then_some(until), ..Pruned::default() };
        for number in (done..until).map(|earlier| earlier + 1) {
            pruned.runs += usize::from(self.prune_run(number, before, dry_run)?);
            pruned.chains += usize::from(self.handoff().prune_chain(number, before, dry_run)?);
        }
        Ok(pruned)
    }

    /// A run stays until its last notice has been delivered or given up.
    fn prune_run(&mut self, number: u64, before: Timestamp, dry_run: bool) -> Result<bool> {
        if number > self.ledger.runs.last() || self.state.outbox.has_unsent(&RunId(number).to_string()) {
            return Ok(false);
        }
        self.try_teams(|step| teams::prune_run(step, number, before, dry_run))
    }

    pub(super) fn fit_retention(&mut self) {
        let sweep = self.state.sweeps.get(&()).cloned().unwrap_or_default();
        match self.config.retention.valid() {
            Some(_) => {
                self.state.sweeps.put(Sweep { due: self.ledger.uptime.plus(AFTER_A_START_MS), ..sweep })
            }
            None => self.state.sweeps.remove(&()),
        }
    }

    /// One part of a pass. A record that cannot be read is left, since a timer has nobody to refuse.
    pub(super) fn sweep(&mut self) {
        let Some(retention) = self.config.retention.valid() else { return self.state.sweeps.remove(&()) };
        let before = Timestamp(self.ledger.now.0.saturating_sub(retention.ms));
        let mut sweep = self.state.sweeps[&()].clone();
        (sweep.run, sweep.chain) =
            (sweep.run.max(self.ledger.pruned_runs), sweep.chain.max(sweep.chains_gone));
        let is_over = (0..PRUNED_AT_ONCE)
            .any(|_| !self.sweep_run(&mut sweep, before) && !self.sweep_chain(&mut sweep, before));
        if is_over {
            (sweep.run, sweep.chain) = (0, 0);
        }
        sweep.due = self.ledger.uptime.plus(if is_over { BETWEEN_PASSES_MS } else { BETWEEN_PARTS_MS });
        self.state.sweeps.put(sweep);
    }

    /// Says whether there was a next run that is old enough to look at. Those after a young one are younger.
    fn sweep_run(&mut self, sweep: &mut Sweep, before: Timestamp) -> bool {
        let (number, now) = (sweep.run + 1, self.ledger.now);
        let began = self.try_teams(|step| Ok(step.load_run(RunId(number))?.map(|run| run.started_at)));
        if number > self.ledger.runs.last() || began.is_ok_and(|began| is_young(began, before, now)) {
            return false;
        }
        self.prune_run(number, before, false).ok();
        sweep.run = number;
        true
    }

    fn sweep_chain(&mut self, sweep: &mut Sweep, before: Timestamp) -> bool {
        let (number, now) = (sweep.chain + 1, self.ledger.now);
        let began = self.handoff().start_of_chain(number);
        if number > self.ledger.chains.last()
            || began.as_ref().is_ok_and(|began| is_young(*began, before, now))
        {
            return false;
        }
        let is_gone =
            matches!(began, Ok(None)) || self.handoff().prune_chain(number, before, false).unwrap_or(false);
        if is_gone && sweep.chains_gone == sweep.chain {
            sweep.chains_gone = number;
        }
        sweep.chain = number;
        true
    }
}

/// What a wrong clock has put in the future says nothing of those after it.
fn is_young(began: Option<Timestamp>, before: Timestamp, now: Timestamp) -> bool {
    began.is_some_and(|began| (before..=now).contains(&began))
}
