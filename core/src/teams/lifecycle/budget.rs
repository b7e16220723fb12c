//! A run that cannot pay for its next turn. A limit on turns or tokens cancels it. Where the config has none, it
//! pauses when its allowance is used, and asks its requester. It does so at a limit on money too.

use super::ending::{Abort, abort_run, close_without_result};
use super::pausing::{pause_at, review_pause};
use crate::base::ids::RunId;
use crate::protocol::WakeReason;
use crate::teams::config::Team;
use crate::teams::context::{Event, WritesRuns, WritesTasks};
use crate::teams::workflow;

/// Lets a run spend as much again, from now on.
fn renew_allowance<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), run: RunId) {
    cx.runs_mut().renew_allowance(run);
    workflow::start_reply_clocks(cx, run);
}

pub(crate) fn let_go_on<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), run: RunId) {
    renew_allowance(cx, run);
    cx.log_run(run, "budget_renewed", "A person let it go on");
}

/// A run that was paused goes on if the config now sets a limit that it is within.
pub(crate) fn fit_allowance<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), team: &Team, run: RunId) {
    review_pause(cx, run);
    if cx.runs[&run].allowance.is_none() {
        renew_allowance(cx, run);
    } else if !cx.runs[&run].has_used_allowance(team) {
        cx.runs_mut().set_paused_since(run, None);
    }
}

/// Ends or pauses a run that needs a turn it cannot pay for. Work that is paid for is finished and checked first.
pub(crate) fn stop_if_unaffordable<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), run: RunId) {
    let (team, tasks) = (cx.team_of(run), cx.tasks.by());
    let is_busy = cx.sessions.by().running_in_run.any(&run)
        || tasks.checking.any(&run)
        || tasks.to_check.any(&run)
        || (tasks.to_launch.any(&run) && cx.runs[&run].may_start_commands())
        || tasks.merging.any(&run);
    if is_busy || cx.runs[&run].is_paused_by_person() || !cx.duties.by().owed.any(&run) {
        return;
    }
    let reached = cx.limits_reached(run).next().filter(|_| cx.runs[&run].pause.is_none());
    match cx.runs[&run].exhausted_budget(team) {
        // Only the summing-up is missing, unless it had an instruction to take in.
        Some(_)
            if workflow::agenda(cx, run) == Some(WakeReason::WrapUp)
                && cx.unread_instructions(run).is_empty() =>
        {
            close_without_result(cx, run, None);
        }
        Some(why) => {
            abort_run(cx, run, Abort::OverBudget, &why);
        }
        None => match reached {
            Some(gauge) => pause_at(cx, run, gauge),
            None if cx.runs[&run].has_used_allowance(team) => ask_to_go_on(cx, run),
            None => {}
        },
    }
}

fn ask_to_go_on<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), run: RunId) {
    workflow::stop_reply_clocks(cx, run);
    if cx.runs[&run].paused_since().is_none() {
        let now = cx.now();
        cx.runs_mut().set_paused_since(run, Some(now));
        cx.log_run(run, "budget_paused", "It waits for a person to let it spend more");
        cx.announce(Event::Paused(run));
    }
}
