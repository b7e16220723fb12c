//! Takes the host's reports on operations, and their deadlines.

use super::closing::hand_over;
use super::operations::{begin_try, cancel, cause_of, find, put_off};
use super::shipping::end_shipping;
use super::verdicts::{Judges, judge_check, judge_checkout, judge_conflict, judge_failed_setup};
use crate::base::ids::{RunId, TaskId};
use crate::base::refusal::Result;
use crate::base::text::list;
use crate::protocol::CheckOutcome;
use crate::protocol::git::{Closed, GitOutcome, GitReport, GitStep};
use crate::protocol::view::Diff;
use crate::teams::branches::{Lane, Operation, Place, Stage, Trial, Work, diff_record, summary_of};
use crate::teams::context::{Event, WritesBranches, WritesRuns, WritesTasks};
use crate::teams::tasks::Transition;
use crate::teams::workflow;

/// # Errors
/// The report is on shipping an ended run, whose records cannot be read.
pub(crate) fn end_git<'a>(
    cx: &mut (impl WritesBranches<'a> + WritesTasks<'a> + WritesRuns<'a>),
    id: &str,
    GitReport { outcome, stash }: GitReport,
) -> Result<()> {
    let Some(lane) = find(cx, id).filter(|it| it.step().is_some()).map(|it| it.lane) else { return Ok(()) };
    let operation = cx.operations_mut().take(lane);
    if operation.is_shipping() {
        return end_shipping(cx, &operation, Some(outcome));
    }
    if let Some(stash) = stash {
        watch_stash(cx, lane.run(), &stash, operation.stash_known);
    }
    take_outcome(cx, operation, outcome);
    Ok(())
}

pub(crate) fn end_project_check<'a>(
    cx: &mut (impl WritesBranches<'a> + WritesTasks<'a> + WritesRuns<'a>),
    id: &str,
    verdict: (CheckOutcome, &str),
) {
    if let Some(Operation { lane, work: Work::Check { command, .. }, task: Some(task), .. }) =
        find(cx, id).cloned()
    {
        cx.operations_mut().take(lane);
        judge_check(cx, task, &command, verdict);
    }
}

pub(crate) fn fire_timer<'a>(
    cx: &mut (impl WritesBranches<'a> + WritesTasks<'a> + WritesRuns<'a>),
    lane: Lane,
) {
    let operation = cx.operations_mut().take(lane);
    cancel(cx, &operation);
    match (&operation.work, operation.task) {
        _ if operation.serial.is_none() => begin_try(cx, operation),
        (Work::Check { command, .. }, Some(task)) => {
            judge_check(cx, task, command, (CheckOutcome::Failed, "The command timed out."));
        }
        // A timer cannot be refused. All that is lost is the note of a shipment that never ended.
        _ if operation.is_shipping() => end_shipping(cx, &operation, None).unwrap_or_default(),
        _ => {
            let cause = "the host did not report on a git effect within an hour".to_owned();
            take_outcome(cx, operation, GitOutcome::Failed { cause });
        }
    }
}

fn watch_stash<'a>(cx: &mut impl WritesBranches<'a>, run: RunId, stash: &[String], known: usize) {
    let commits = cx.branches_mut().note_stash(run, stash, known);
    if !commits.is_empty() {
        cx.log_run(run, "stash_entry_lost", &list(&commits));
        cx.announce(Event::StashLost { run, commits });
    }
}

fn take_outcome<'a>(cx: &mut impl Judges<'a>, operation: Operation, outcome: GitOutcome) {
    let (run, step) = (operation.lane.run(), operation.step().cloned().expect("it is a git job"));
    let is_wanted = !operation.is_dropped;
    match (step, outcome) {
        (_, outcome @ GitOutcome::Blocked { .. }) if is_wanted => put_off(cx, operation, &cause_of(outcome)),
        (GitStep::Close { .. }, GitOutcome::Closed(closed)) => hand_over(cx, run, closed),
        (GitStep::Close { tip, .. }, outcome) => {
            hand_over(cx, run, Closed { tip, left: vec![cause_of(outcome)], ..Closed::default() });
        }
        // These two have happened, whether or not they are still wanted.
        (GitStep::Open { .. }, GitOutcome::Opened { head, diff }) => {
            cx.journal_mut().store([diff_record(run, &diff)]);
            cx.branches_mut().open(run, head, summary_of(diff));
        }
        (GitStep::Advance { commit, .. }, GitOutcome::Advanced { diff }) => {
            land(cx, &operation, &commit, diff)
        }
        // What is still needed is asked for again once the run can move.
        _ if !is_wanted || !cx.can_move(run) => {}
        (GitStep::Prepare { tip, .. }, GitOutcome::Prepared { folder, guide, listing, conflicts }) => {
            let place = Place { run, task: operation.task };
            cx.worktrees_mut().mark_ready(place, (&folder, &tip), (guide, listing), conflicts);
        }
        (step, outcome) => match operation.task {
            Some(id) => go_on_with_task(cx, id, step, outcome),
            None => cx.announce(Event::ProjectUnusable { run, cause: cause_of(outcome) }),
        },
    }
}

fn go_on_with_task<'a>(cx: &mut impl Judges<'a>, id: TaskId, step: GitStep, outcome: GitOutcome) {
    let place = Place::of_task(cx.task(id).run, id);
    match (step, outcome) {
        (GitStep::Commit { .. }, GitOutcome::Committed { commit, left_out }) => {
            cx.worktrees_mut().note_commit(place, commit, left_out);
        }
        (GitStep::Commit { .. }, GitOutcome::Returned { cause }) => workflow::send_back(cx, id, &cause),
        (GitStep::Merge { tip, .. }, GitOutcome::Merged { onto, commit, diff }) => {
            cx.journal_mut().store([diff_record(id, &diff)]);
            let trial = Trial { tip, onto, commit, stage: Stage::Checkout, tested: None };
            cx.worktrees_mut().begin_trial(place, trial, Some(summary_of(diff)));
        }
        (GitStep::Merge { .. }, GitOutcome::Conflicted { files }) => judge_conflict(cx, id, &files),
        (GitStep::Stage { .. }, GitOutcome::Staged { folder }) => judge_checkout(cx, id, folder.into()),
        (GitStep::Stage { .. }, GitOutcome::SetupFailed { output }) => judge_failed_setup(cx, id, &output),
        (GitStep::Advance { .. }, GitOutcome::Moved) => cx.worktrees_mut().drop_trial(place),
        (_, outcome) => cx.announce(Event::ProjectUnusable { run: place.run, cause: cause_of(outcome) }),
    }
}

fn land<'a>(cx: &mut impl Judges<'a>, operation: &Operation, commit: &str, diff: Diff) {
    let (run, id) = (operation.lane.run(), operation.task.expect("the branch moves for a task"));
    let place = Place::of_task(run, id);
    let tested = cx.worktrees[&place].trial.as_ref().and_then(|trial| trial.tested.clone());
    cx.journal_mut().store([diff_record(run, &diff)]);
    cx.branches_mut().advance(run, commit, summary_of(diff), tested);
    cx.worktrees_mut().note_landing(place);
    cx.worktrees_mut().note_move_of_branch(place);
    let why = format!("its work is on {}", cx.branches[&run].name());
    cx.log_task(id, "task_merged", &format!("{commit}: {why}"));
    if !operation.is_dropped {
        cx.move_task(id, Transition::Complete { why: &why });
    }
}
