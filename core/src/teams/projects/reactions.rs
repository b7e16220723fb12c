//! Keeps worktrees and operations in step with tasks, runs and restarts.

use super::is_in_use;
use super::operations::{begin_try, drop_operation};
use crate::base::ids::{AttemptId, RunId, TaskId};
use crate::teams::branches::{Lane, Place};
use crate::teams::context::{Event, WritesBranches};
use crate::teams::tasks::{Status, TaskEvent, Waiting};
use crate::teams::terms::Job;
use crate::teams::turns::{DutyState, Session};

pub(crate) fn keep_repository_in_step<'a>(cx: &mut impl WritesBranches<'a>, event: &Event) {
    match *event {
        Event::Task(TaskEvent::WaitEnded { id, waiting: Waiting::Merge { .. } }) => leave_queue(cx, id),
        Event::Task(TaskEvent::Moved { id, to, .. }) if cx.branches.get(&cx.task(id).run).is_some() => {
            follow_status(cx, Place::of_task(cx.task(id).run, id), to);
        }
        Event::AttemptReplaced(attempt) => doubt_worktree_of(cx, attempt),
        Event::RunEnded { run, .. } => {
            cx.operations.by().run.all(&run).into_iter().for_each(|lane| drop_operation(cx, lane));
        }
        Event::RunDrained(run) => {
            let (branch, worktrees) = (cx.branches_mut().archive(run), cx.worktrees_mut().archive(run));
            cx.journal_mut().store(branch.into_iter().chain(worktrees));
        }
        _ => {}
    }
}

/// The attempt may have failed because its folder is gone. A task's own status sees to that for its author.
fn doubt_worktree_of<'a>(cx: &mut impl WritesBranches<'a>, attempt: AttemptId) {
    let Session { run, ref job, .. } = cx.sessions[&attempt];
    let is_owed = !matches!(job, Job::Work(_)) && cx.duties.state_of(job) == Some(DutyState::Queued);
    if let Some(place) = cx.place_of(run, job).filter(|place| is_owed && !is_in_use(cx, *place)) {
        cx.worktrees_mut().mark_stale(place);
    }
}

fn follow_status<'a>(cx: &mut impl WritesBranches<'a>, place: Place, status: Status) {
    match status {
        Status::InReview => cx.worktrees_mut().begin_hand_in(place),
        Status::Blocked | Status::Pending | Status::RevisionRequested | Status::Canceled => {
            drop_operation(cx, Lane::Worktree(place));
            cx.worktrees_mut().mark_stale(place);
        }
        Status::Working | Status::InputRequired | Status::Completed | Status::Failed => {}
    }
}

fn leave_queue<'a>(cx: &mut impl WritesBranches<'a>, id: TaskId) {
    let run = cx.task(id).run;
    drop_operation(cx, Lane::Worktree(Place::of_task(run, id)));
    if cx.branches[&run].merging == Some(id) {
        drop_operation(cx, Lane::Branch(run));
        cx.branches_mut().set_merging(run, None);
    }
}

/// Stops a run's check. It may have left its folder in any state, so its task is merged afresh.
pub(crate) fn halt_checks<'a>(cx: &mut impl WritesBranches<'a>, run: RunId) {
    let lane = Lane::Branch(run);
    if cx.operations.get(&lane).is_some_and(|operation| operation.step().is_none()) {
        drop_operation(cx, lane);
        cx.branches_mut().set_merging(run, None);
    }
}

/// Asks again for what the last process left. Of the jobs that nothing waits for, only a move of the
/// branch is repeated, since it may have happened.
pub(crate) fn restart_operations<'a>(cx: &mut impl WritesBranches<'a>) {
    for lane in Vec::from_iter(cx.operations.rows().map(|operation| operation.lane)) {
        if cx.operations[&lane].step().is_none() {
            halt_checks(cx, lane.run());
            continue;
        }
        let operation = cx.operations_mut().take(lane);
        if !operation.is_dropped || operation.is_moving_branch() {
            begin_try(cx, operation);
        }
    }
}
