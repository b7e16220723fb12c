//! Takes work that is handed in through the gates, in their order.

use super::approval::{approver_of, seek_approval};
use super::verify::{OUTPUT_TAIL_CHARS, start_check, task_checked_by};
use super::workspace::{Workspace, is_workspace_busy};
use crate::base::ids::TaskId;
use crate::base::text::{one_line, tail};
use crate::protocol::{CheckOutcome, WakeReason};
use crate::teams::config::{Approver, Team};
use crate::teams::context::{Event, WritesRuns, WritesTasks};
use crate::teams::tasks::{Edit, Task, Transition, Waiting};
use crate::teams::terms::Job;
use crate::teams::workflow::rework::send_back;

/// The assignee hands in a WORKING task. `folder` is where it worked, if the host does not know that.
pub(crate) fn submit<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, folder: Option<&str>) {
    let duty = &cx.duties[&Job::Work(id)];
    let session = duty.attempt.filter(|_| folder.is_none()).and_then(|attempt| cx.sessions.get(&attempt));
    let session = session.map(|session| session.host_key(cx.ledger()));
    cx.edit_task(id, Edit::HandIn { session, folder, was_nudged: duty.cue == WakeReason::Nudge });
    let task = cx.task(id);
    let gate = cx.team_of(task.run).workflow.completion();
    if gate.is_none_or(|gate| gate.verify.is_none() && approver_of(gate, task).is_none()) {
        return cx.move_task(id, Transition::Complete { why: "handed in" });
    }
    cx.move_task(id, Transition::Review);
    begin_review(cx, id);
}

/// Takes an IN_REVIEW task through its gates from the start.
pub(crate) fn begin_review<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) {
    cx.edit_task(id, Edit::StopWaiting);
    let team = cx.team_of(cx.task(id).run);
    match team.workflow.completion().and_then(|gate| gate.verify.as_ref()) {
        Some(verify) => start_check(cx, team, verify, id),
        None => seek_approval(cx, id),
    }
}

pub(crate) fn start_waiting_checks<'a>(cx: &mut impl WritesTasks<'a>, workspace: Workspace<'_>) {
    while let Some(id) = workspace.next_to_check(cx)
        && !is_workspace_busy(cx, workspace.team, id)
    {
        begin_review(cx, id);
    }
}

/// The host reports on a check.
pub(crate) fn end_check<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    check: &str,
    outcome: CheckOutcome,
    output: &str,
) {
    if let Some(id) = task_checked_by(cx, check) {
        cx.edit_task(id, Edit::CheckEnded);
        apply_verdict(cx, id, outcome, output);
    }
}

pub(crate) fn apply_verdict<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    id: TaskId,
    outcome: CheckOutcome,
    output: &str,
) {
    match outcome {
        CheckOutcome::Passed => {
            cx.log_task(id, "task_updated", "The verify command passed");
            seek_approval(cx, id);
        }
        CheckOutcome::Failed => {
            let output = tail(output.trim_end(), OUTPUT_TAIL_CHARS);
            send_back(cx, id, &format!("The team's verify command failed. Its output ended with:\n{output}"));
        }
        CheckOutcome::NotStarted => {
            cx.announce(Event::CheckUnusable { run: cx.task(id).run, cause: one_line(output, 300) });
        }
    }
}

/// Whether what an IN_REVIEW task waits for is still among its team's gates.
pub(crate) fn review_still_applies(team: &Team, task: &Task) -> bool {
    let gate = team.workflow.completion();
    let approver = gate.and_then(|gate| approver_of(gate, task));
    match &task.waiting {
        Some(Waiting::Approver(name)) => approver == Some(Approver::Member(name.clone())),
        Some(Waiting::Person) => approver.is_some(),
        _ => gate.is_some_and(|gate| gate.verify.is_some()),
    }
}
