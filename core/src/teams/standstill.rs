//! A run whose team's config has an error, or has been closed to its sender. It stands still, loses nothing, and goes on once that is mended.

use super::ids::RunId;
use super::prose::notices;
use super::state::Waiting;
use super::tx::Tx;
use crate::protocol::NoticeKind;

impl Tx<'_> {
    /// Leaves the run with no turn, check or deadline, since each of those would need its team.
    pub(super) fn stand_still(&mut self, run: RunId) {
        for attempt in self.state.sessions.by().running_in_run.all(&run) {
            self.interrupt(
                attempt,
                "an error in the config stopped the last turn, so part of the work may already be done",
            );
        }
        for id in self.state.tasks.by().checking.all(&run) {
            self.stop_waiting(id);
            self.state.tasks.update(&id, |task| task.waiting = Some(Waiting::Workspace));
        }
        self.stop_reply_clocks(run);
        if self.state.runs[&run].awaits_config {
            return;
        }
        let now = self.ledger.uptime;
        self.state.runs.update(&run, |run| (run.awaits_config, run.clock) = (true, run.clock.stopped(now)));
        self.log_run(run, "config_awaited", "It stands still until its team's config is fixed");
        let text = format!("{} {run}: {}", self.state.runs[&run].team, notices::awaits_config(run));
        self.post(run, NoticeKind::Question, text);
    }

    pub(super) fn end_standstill(&mut self, run: RunId) {
        if self.state.runs[&run].awaits_config {
            self.state.runs.update(&run, |run| run.awaits_config = false);
            self.log_run(run, "config_restored", "Its team's config is fixed, so it goes on");
            let text =
                format!("{} {run}: The config is fixed, and the run goes on.", self.state.runs[&run].team);
            self.post(run, NoticeKind::Progress, text);
        }
    }
}
