//! Takes work that is handed in through the gates, in their order.

use super::approval::{approver_of, ask_approver};
use super::verdicts::note_verdict;
use super::verify::{OUTPUT_TAIL_CHARS, start_check};
use super::workspace::{Workspace, is_workspace_busy};
use crate::base::ids::TaskId;
use crate::base::text::{one_line, tail};
use crate::protocol::CheckOutcome;
use crate::protocol::view::GateKind;
use crate::teams::config::{Approver, Team, Verify};
use crate::teams::context::{Event, World, WritesRuns, WritesTasks};
use crate::teams::tasks::{Edit, Note, Task, Transition, Waiting};
use crate::teams::workflow::rework::send_back;

/// A gate that has to wait, with what the team's config says of it.
enum Hurdle<'t> {
    Verify(&'t Verify),
    /// In a project this takes the place of `Verify`, whose command it runs on the merged work.
    Merge,
    Approval(Approver),
    Landing,
}

/// The hurdles that this task has to take, in their order.
fn hurdles<'t>(world: &World<'_>, team: &'t Team, task: &Task) -> impl Iterator<Item = Hurdle<'t>> + use<'t> {
    let gate = team.workflow.completion_of(task.stage.as_ref());
    let approver = gate.and_then(|gate| approver_of(gate, task));
    let (first, last) = match world.branches.get(&task.run) {
        Some(_) => (Some(Hurdle::Merge), Some(Hurdle::Landing)),
        None => (gate.and_then(|gate| gate.verify.as_ref()).map(Hurdle::Verify), None),
    };
    [first, approver.map(Hurdle::Approval), last].into_iter().flatten()
}

/// Has a task face its first hurdle that is not `passed`, or completes it.
fn go_on<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, passed: fn(&Hurdle<'_>) -> bool) {
    let team = cx.team_of(cx.task(id).run);
    match hurdles(cx, team, cx.task(id)).find(|hurdle| !passed(hurdle)) {
        Some(Hurdle::Verify(verify)) => start_check(cx, team, verify, id),
        Some(Hurdle::Approval(approver)) => ask_approver(cx, id, approver),
        Some(Hurdle::Merge) => cx.edit_task(id, Edit::Wait(Waiting::Merge { is_cleared: false })),
        Some(Hurdle::Landing) => cx.edit_task(id, Edit::Wait(Waiting::Merge { is_cleared: true })),
        None => cx.move_task(id, Transition::Complete { why: "it passed its gates" }),
    }
}

/// Takes a WORKING task that has been handed in to its first gate, or completes it.
pub(in crate::teams::workflow) fn enter_gates<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) {
    let task = cx.task(id);
    if hurdles(cx, cx.team_of(task.run), task).next().is_none() {
        return cx.move_task(
            id,
            Transition::Complete {
                why: if task.is_for_member() { "handed in" } else { "its command has ended" },
            },
        );
    }
    cx.move_task(id, Transition::Review);
    begin_review(cx, id);
}

/// Takes an IN_REVIEW task through its gates from the start.
pub(crate) fn begin_review<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) {
    cx.edit_task(id, Edit::StopWaiting);
    go_on(cx, id, |_| false);
}

/// Goes on with a task that has passed all but its approver.
pub(crate) fn seek_approval<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) {
    go_on(cx, id, |hurdle| !matches!(hurdle, Hurdle::Approval(_) | Hurdle::Landing));
}

/// Goes on with a task whose merged work has passed its checks.
pub(crate) fn pass_merge<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) {
    cx.edit_task(id, Edit::StopWaiting);
    seek_approval(cx, id);
}

/// Passes a task that is IN_REVIEW. Whoever goes on from it is shown the note.
pub(crate) fn approve_task<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, note: Option<&str>, why: &str) {
    note_verdict(cx, id, GateKind::Approver, true, note.unwrap_or_default());
    let note = note.map(|text| Note { from: cx.journal.author.clone(), text: text.into(), is_seen: false });
    cx.edit_task(id, Edit::Approval(note));
    if cx.branches.get(&cx.task(id).run).is_none() {
        return cx.move_task(id, Transition::Complete { why });
    }
    cx.log_task(id, "task_updated", why);
    cx.edit_task(id, Edit::StopWaiting);
    go_on(cx, id, |hurdle| !matches!(hurdle, Hurdle::Landing));
}

pub(crate) fn start_waiting_checks<'a>(cx: &mut impl WritesTasks<'a>, workspace: Workspace<'_>) {
    while let Some(id) = workspace.next_to_check(cx)
        && !is_workspace_busy(cx, workspace.team, id)
    {
        begin_review(cx, id);
    }
}

pub(crate) fn apply_verdict<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    id: TaskId,
    outcome: CheckOutcome,
    output: &str,
) {
    note_verdict(cx, id, GateKind::Verify, outcome == CheckOutcome::Passed, output);
    match outcome {
        CheckOutcome::Passed => {
            cx.log_task(id, "task_updated", "The verify command passed");
            go_on(cx, id, |hurdle| matches!(hurdle, Hurdle::Verify(_)));
        }
        CheckOutcome::Failed | CheckOutcome::Unclear => {
            let output = tail(output.trim_end(), OUTPUT_TAIL_CHARS);
            send_back(cx, id, &format!("The team's verify command failed. Its output ended with:\n{output}"));
        }
        CheckOutcome::NotStarted => {
            cx.announce(Event::CheckUnusable { run: cx.task(id).run, cause: one_line(output, 300) });
        }
    }
}

/// Whether what an IN_REVIEW task waits for is still among its team's gates.
pub(crate) fn review_still_applies(world: &World<'_>, team: &Team, task: &Task) -> bool {
    hurdles(world, team, task).any(|hurdle| match (&task.waiting, hurdle) {
        (Some(Waiting::Approver(name)), Hurdle::Approval(Approver::Member(approver))) => *name == approver,
        (Some(Waiting::Approver(_)), _) => false,
        (Some(Waiting::Person), hurdle) => matches!(hurdle, Hurdle::Approval(_)),
        (_, hurdle) => matches!(hurdle, Hurdle::Verify(_) | Hurdle::Merge),
    })
}
