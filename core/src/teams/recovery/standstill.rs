//! A run whose team's config has an error, or has been closed to its sender. It stands still, loses nothing, and
//! goes on once that is mended.

use crate::base::ids::RunId;
use crate::teams::context::{Event, TakesTurns, WritesRuns};
use crate::teams::tasks::{Edit, Waiting};
use crate::teams::{projects, scheduling, workflow};

/// Leaves the run with no turn, check or deadline, since each of those would need its team.
pub(super) fn stand_still<'a>(cx: &mut impl TakesTurns<'a>, run: RunId) {
    for attempt in cx.sessions.by().running_in_run.all(&run) {
        scheduling::interrupt(
            cx,
            attempt,
            "an error in the config stopped the last turn, so part of the work may already be done",
        );
    }
    for id in cx.tasks.by().checking.all(&run) {
        if matches!(cx.task(id).waiting, Some(Waiting::Command { .. })) {
            workflow::stop_command(cx, id, "an error in the config stopped its command");
            continue;
        }
        cx.edit_task(id, Edit::StopWaiting);
        cx.edit_task(id, Edit::Wait(Waiting::Workspace));
    }
    projects::halt_checks(cx, run);
    workflow::stop_reply_clocks(cx, run);
    if !cx.runs[&run].awaits_config {
        let now = cx.uptime();
        cx.runs_mut().await_config(run, now);
        cx.log_run(run, "config_awaited", "It stands still until its team's config is fixed");
        cx.announce(Event::ConfigAwaited(run));
    }
}

pub(super) fn end_standstill<'a>(cx: &mut impl WritesRuns<'a>, run: RunId) {
    if cx.runs[&run].awaits_config {
        cx.runs_mut().stop_awaiting_config(run);
        cx.log_run(run, "config_restored", "Its team's config is fixed, so it goes on");
        cx.announce(Event::ConfigRestored(run));
    }
}
