//! What becomes of a run when its orchestrator has no more to say.

use crate::base::ids::RunId;
use crate::teams::context::{TakesTurns, WritesRuns, WritesTasks};
use crate::teams::lifecycle::{self, Abort};
use crate::teams::terms::Job;
use crate::teams::workflow;

/// The orchestrator's turn is over, so what it did not decide is decided for it. With no reply, there may be
/// an error that kept it from giving one.
pub(super) fn conclude_lead<'a>(cx: &mut impl TakesTurns<'a>, run: RunId, reply: Result<&str, Option<&str>>) {
    let job = Job::Lead(run);
    cx.runs_mut().set_plan_open(run, false);
    lifecycle::note_plan_revised(cx, run);
    match reply {
        _ if !cx.runs[&run].wrapping_up => {
            let said = cx.duties_mut().conclude(&job);
            workflow::decide_by_default(cx, run, said.as_deref());
        }
        Ok(result) => {
            let result = cx.duties.with_said(&job, result);
            lifecycle::close_run(cx, run, Some(&result));
        }
        Err(cause) => lifecycle::close_without_result(cx, run, cause),
    }
}

pub(super) fn fail_unplanned<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), run: RunId, cause: &str) {
    let why = format!("{} planned no tasks: {cause}", cx.duties[&Job::Lead(run)].member);
    lifecycle::abort_run(cx, run, Abort::Failed, &why);
}
