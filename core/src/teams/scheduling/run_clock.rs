//! The time that counts toward a run's timeout.

use super::holds::is_owed_by_a_free_member;
use crate::base::ids::RunId;
use crate::base::time::seconds_to_ms;
use crate::teams::context::{WritesRuns, WritesTasks};
use crate::teams::lifecycle::{self, Abort};
use crate::teams::runs::RunClock;

/// With no `workflow.timeout`, how long a run may have nothing under way.
const IDLE_SECONDS: u64 = 600;

/// Starts or pauses the run's clock to suit what the run is doing now.
pub(super) fn wind_clock<'a>(cx: &mut impl WritesRuns<'a>, run: RunId) {
    let (tasks, timeout) = (cx.tasks.by(), cx.team_of(run).workflow.timeout_seconds);
    let is_owed = is_owed_by_a_free_member(cx, run);
    // A probe is part of the wait, and the host may take minutes to give one up.
    let turns = &cx.sessions.by().running_in_run;
    let is_at_work = turns.iter(&run).any(|attempt| !cx.outages.by().probed_by.any(attempt))
        || tasks.checking.any(&run)
        || cx.operations.are_under_way(run)
        || (cx.duties.by().delayed.any(&run) && is_owed && cx.may_spend(run));
    // If time in the queue counted, a busy team would start each run just in time to lose it.
    let is_queued = is_owed || turns.any(&run) || tasks.to_check.any(&run) || cx.duties.by().asleep.any(&run);
    let is_idle = !is_at_work && !is_queued && !cx.waits_for_person(run);
    let (limit, counts) = match timeout {
        Some(seconds) => (seconds, seconds > 0 && (is_at_work || is_idle)),
        None => (IDLE_SECONDS, is_idle),
    };
    let (old, now) = (cx.runs[&run].clock, cx.uptime());
    let clock = if counts {
        let since = old.counting_since.unwrap_or(now);
        let deadline = since.plus(seconds_to_ms(limit).saturating_sub(old.spent_ms));
        RunClock { counting_since: Some(since), deadline: Some(deadline), ..old }
    } else if timeout.is_some() {
        old.stopped(now)
    } else {
        RunClock::default()
    };
    cx.runs_mut().set_clock(run, clock);
}

pub(super) fn time_out<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), run: RunId) {
    let why = match cx.team_of(run).workflow.timeout_seconds {
        Some(seconds) => format!("it timed out after {seconds} s (workflow.timeout)"),
        None => format!("it timed out after {IDLE_SECONDS} s with nothing under way"),
    };
    lifecycle::abort_run(cx, run, Abort::TimedOut, &why);
}
