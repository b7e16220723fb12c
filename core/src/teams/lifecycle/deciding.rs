//! What follows when a person has decided on a run's plan or result.

use super::ending::finish_run;
use super::proposals::close_proposal;
use crate::base::ids::{RunId, TaskId};
use crate::base::refusal::{Result, refuse};
use crate::protocol::RunStatus;
use crate::teams::config::Team;
use crate::teams::context::{WritesRuns, WritesTasks};
use crate::teams::runs::Proposed;
use crate::teams::workflow;

/// Who acts on the feedback.
pub(crate) enum SentTo {
    Orchestrator,
    /// Nobody can change the plan, so the feedback is added to what its members are told.
    Instructions,
    Tasks(Vec<TaskId>),
}

pub(crate) fn accept_proposal<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    run: RunId,
    of: Proposed,
) {
    close_proposal(cx, run, None);
    match of {
        Proposed::Plan => cx.runs_mut().release_plan(run),
        Proposed::Result(result) => finish_run(cx, run, (RunStatus::Completed, None), result),
    }
}

pub(crate) fn send_proposal_back<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    run: RunId,
    of: &Proposed,
    feedback: &str,
) -> Result<SentTo> {
    let team = cx.team_of(run);
    let is_planned = team.workflow.stages.is_empty() || matches!(of, Proposed::Result(_));
    if team.orchestrator.is_some() && is_planned {
        close_proposal(cx, run, Some(feedback));
        return Ok(SentTo::Orchestrator);
    }
    close_proposal(cx, run, None);
    if matches!(of, Proposed::Plan) {
        workflow::tell(cx, run, feedback, &[])?;
        return Ok(SentTo::Instructions);
    }
    let last = workflow::last_work(cx, run);
    if last.is_empty() {
        refuse!(
            Conflict,
            "No member has worked in {run}, so nobody can act on feedback. /team redo with a task's id runs that again, and /team stop {run} ends the run."
        );
    }
    for id in &last {
        workflow::redo(cx, *id, Some(feedback))?;
    }
    Ok(SentTo::Tasks(last))
}

/// A run goes on if the config no longer asks for the approval that it waits for.
pub(crate) fn fit_proposal<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), team: &Team, id: RunId) {
    let run = &cx.runs[&id];
    if run.end.is_none() && run.plan_needs_approval && !team.workflow.plan_needs_approval {
        if run.open_proposal().is_some() {
            close_proposal(cx, id, None);
        }
        cx.runs_mut().release_plan(id);
    } else if run.awaits_approval_of_result() && !team.workflow.result_needs_approval {
        let result = run.proposed_result().cloned();
        accept_proposal(cx, id, Proposed::Result(result));
    } else if team.orchestrator.is_none() && run.rejected_proposal().is_some() {
        close_proposal(cx, id, None);
    }
}
