//! When an ended run's result is posted. The turn that ends a run is over a moment later, and only then is its
//! cost known.

use crate::base::ids::RunId;
use crate::teams::context::{Event, WritesRuns};

/// How long a run's final notice waits for the cost of its last turn.
const COST_AWAITED_MS: u64 = 10_000;

pub(crate) fn report_ended_run<'a>(cx: &mut impl WritesRuns<'a>, event: &Event) {
    let (run, is_aborted) = match *event {
        // Its result waits for its hand-over.
        Event::RunEnded { run, .. } if cx.has_worktrees(run) => return,
        Event::RunEnded { run, is_aborted } => (run, is_aborted),
        Event::HandedOver(run) => (run, false),
        _ => return,
    };
    if !is_aborted && cx.sessions.by().running_in_run.any(&run) && cx.expects_a_price(run) {
        let due = cx.uptime().plus(COST_AWAITED_MS);
        cx.runs_mut().set_result_due(run, Some(due));
    } else {
        cx.announce(Event::ResultReady(run));
    }
}

/// Posts the results whose cost has come.
pub(crate) fn post_costed_results<'a>(cx: &mut impl WritesRuns<'a>) {
    for run in cx.touched_runs() {
        if cx.runs[&run].result_due.is_some() && !cx.sessions.by().running_in_run.any(&run) {
            post_result(cx, run);
        }
    }
}

pub(crate) fn post_result<'a>(cx: &mut impl WritesRuns<'a>, run: RunId) {
    cx.runs_mut().set_result_due(run, None);
    cx.announce(Event::ResultReady(run));
}
