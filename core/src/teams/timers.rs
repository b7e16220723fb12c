//! Deadlines. Each lives in the record that it belongs to, so none can outlast its cause.

use super::ids::{AttemptId, RunId, TaskId};
use super::state::{DutyState, Job, RunClock, RunStatus, State, Waiting};
use super::turns::Setback;
use super::tx::Tx;
use crate::base::time::{Uptime, seconds_to_ms};
use crate::protocol::CheckOutcome;
use crate::store::table::Groups;

/// With no `workflow.timeout`, how long a run may have nothing under way.
const IDLE_SECONDS: u64 = 600;

/// In the order in which timers that are due together fire.
pub(crate) enum Timer {
    Run(RunId),
    Turn(AttemptId),
    Check(TaskId),
    Reply(TaskId),
    Retry(Job),
}

pub(crate) fn next_timer(state: &State) -> Option<(Uptime, Timer)> {
    fn first<V: Ord + Clone>(index: &Groups<Uptime, V>, timer: fn(V) -> Timer) -> Option<(Uptime, Timer)> {
        index.first().map(|(at, key)| (*at, timer(key.clone())))
    }
    let earliest = [
        first(&state.runs.by().deadline, Timer::Run),
        first(&state.sessions.by().deadline, Timer::Turn),
        first(&state.tasks.by().check_deadline, Timer::Check),
        first(&state.tasks.by().reply_deadline, Timer::Reply),
        first(&state.duties.by().retry, Timer::Retry),
    ];
    earliest.into_iter().flatten().min_by_key(|(at, _)| *at)
}

impl Tx<'_> {
    pub fn fire_next_timer(&mut self) {
        let Some((_, timer)) = next_timer(self.state) else { return };
        match timer {
            Timer::Run(run) => {
                let why = match self.team_of(run).workflow.timeout_seconds {
                    Some(seconds) => format!("it timed out after {seconds} s (workflow.timeout)"),
                    None => format!("it timed out after {IDLE_SECONDS} s with nothing under way"),
                };
                self.abort_run(run, RunStatus::Canceled, "run_timeout", &why);
            }
            Timer::Turn(attempt) => {
                self.fail_attempt(attempt, &Setback::Stall("the attempt timed out (workflow.task_timeout)"));
            }
            Timer::Check(task) => self.apply_verdict(task, CheckOutcome::Failed, "The command timed out."),
            Timer::Reply(task) => {
                let was_woken =
                    self.state.duties.get(&Job::Reply(task)).is_some_and(|duty| duty.attempt.is_some());
                self.leave_unanswered(
                    task,
                    if was_woken { "none came in time" } else { "none came in time, as it was busy" },
                );
            }
            Timer::Retry(job) => self.state.duties.update(&job, |duty| duty.state = DutyState::Queued),
        }
    }

    /// Starts or pauses the run's clock to suit what the run is doing now.
    pub(super) fn wind_clock(&mut self, run: RunId) {
        let (tasks, duties) = (self.state.tasks.by(), self.state.duties.by());
        let is_at_work = self.state.sessions.by().running_in_run.any(&run)
            || tasks.checking.any(&run)
            || (duties.delayed.any(&run) && self.is_owed_by_a_free_member(run) && self.can_afford_turn(run));
        // If time in the queue counted, a busy team would start each run just in time to lose it.
        let is_queued = self.is_owed_by_a_free_member(run) || tasks.to_check.any(&run);
        let is_idle = !is_at_work && !is_queued && !self.waits_for_person(run);
        let (limit, counts) = match self.team_of(run).workflow.timeout_seconds {
            Some(seconds) => (seconds, seconds > 0 && (is_at_work || is_idle)),
            None => (IDLE_SECONDS, is_idle),
        };
        let (old, now) = (self.state.runs[&run].clock, self.ledger.uptime);
        let clock = if counts {
            let since = old.counting_since.unwrap_or(now);
            let deadline = since.plus(seconds_to_ms(limit).saturating_sub(old.spent_ms));
            RunClock { counting_since: Some(since), deadline: Some(deadline), ..old }
        } else if self.team_of(run).workflow.timeout_seconds.is_some() {
            old.stopped(now)
        } else {
            RunClock::default()
        };
        if clock != old {
            self.state.runs.update(&run, |run| run.clock = clock);
        }
    }

    /// A teammate who cannot be woken is not late with its answer.
    pub(super) fn stop_reply_clocks(&mut self, run: RunId) {
        self.change_reply_deadlines(run, |_| None);
    }

    pub(super) fn start_reply_clocks(&mut self, run: RunId) {
        let due = self.ledger.uptime.plus(self.team_of(run).workflow.reply_timeout_ms);
        self.change_reply_deadlines(run, |old| old.or(Some(due)));
    }

    fn change_reply_deadlines(&mut self, run: RunId, change: impl Fn(Option<Uptime>) -> Option<Uptime>) {
        for id in self.state.tasks.by().for_member.all(&run) {
            if let Some(Waiting::Member { name, deadline }) = self.task(id).waiting.clone()
                && change(deadline) != deadline
            {
                let waiting = Waiting::Member { name, deadline: change(deadline) };
                self.state.tasks.update(&id, |task| task.waiting = Some(waiting));
            }
        }
    }
}
