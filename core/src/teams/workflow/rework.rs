//! Sends work back: revisions, and a failed stage's loop to an earlier one. Each costs a round.

use super::dependents::block_dependents;
use super::escalation::escalate_failure;
use super::order::{earlier_stages, later_stages};
use crate::base::ids::{RunId, TaskId};
use crate::base::name::Name;
use crate::base::refusal::{Result, refuse};
use crate::teams::context::{Event, World, WritesRuns, WritesTasks};
use crate::teams::tasks::{Edit, Flow, Status, Task, Transition};

pub(crate) struct Loopback {
    pub task: TaskId,
    pub stage: Name,
    pub reblocked: Vec<TaskId>,
}

pub(crate) fn require_round(world: &World<'_>, run: RunId) -> Result<()> {
    let rounds = world.runs[&run].rounds;
    if world.team_of(run).workflow.max_rounds.is_some_and(|most| rounds >= most) {
        refuse!(
            Limit,
            "Run {run} has used all its rounds of rework (workflow.max_rounds is {rounds}). \
             Finish with what there is, and say what is missing."
        );
    }
    Ok(())
}

/// Counts a round, or refuses if the run has used them all.
pub(crate) fn spend_round<'a>(cx: &mut impl WritesRuns<'a>, run: RunId) -> Result<()> {
    require_round(cx, run)?;
    cx.runs_mut().count_round(run);
    Ok(())
}

/// Counts a round for work that cannot stand as it is. With none left, the run fails.
fn spend_round_or_fail<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    task: TaskId,
    feedback: &str,
) -> bool {
    let run = cx.task(task).run;
    let spent = spend_round(cx, run).is_ok();
    if !spent {
        cx.edit_task(task, Edit::Feedback(feedback));
        if cx.task(task).status == Status::InReview {
            cx.edit_task(task, Edit::Failure(feedback));
        }
        cx.announce(Event::OutOfRounds { task, feedback: feedback.to_owned() });
    }
    spent
}

/// Asks the assignee to redo a task that is IN_REVIEW or COMPLETED. A command cannot act on feedback, and
/// would only have its side effects again, so one that a gate stops has failed.
pub(crate) fn send_back<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), id: TaskId, feedback: &str) {
    if !cx.task(id).is_for_member() && cx.task(id).status == Status::InReview {
        fail_task(cx, id, feedback, false);
    } else if spend_round_or_fail(cx, id, feedback) {
        // Nothing is built on work that is still at its gate.
        if cx.task(id).status == Status::Completed {
            reblock_later_stages(cx, id);
        }
        reopen(cx, id, feedback);
        cx.announce(Event::SentBack(id));
    }
}

fn reopen<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, feedback: &str) {
    cx.move_task(id, Transition::Revise { feedback });
    block_dependents(cx, id);
}

/// What later stages found was about work that no longer stands, so they run again.
pub(super) fn reblock_later_stages<'a>(cx: &mut impl WritesTasks<'a>, redone: TaskId) -> Vec<TaskId> {
    let has_begun = |task: &Task| !matches!(task.status, Status::Blocked | Status::Canceled);
    let later = later_stages(&cx.tasks, redone);
    let reblocked = Vec::from_iter(later.iter().copied().filter(|id| has_begun(cx.task(*id))));
    for id in later {
        // In a resumed run, a stage that waits may have completed items, or a command that has succeeded.
        let items = cx.tasks.items_of(id).map(|item| item.id);
        for id in Vec::from_iter([id].into_iter().chain(items)) {
            if has_begun(cx.task(id)) {
                cx.move_task(id, Transition::Block { redone });
                block_dependents(cx, id);
            } else if cx.task(id).flow.last_try.is_some() {
                cx.edit_task(id, Edit::Flow(&Flow::forget_success));
            }
        }
    }
    reblocked
}

/// Fails a task, and has its stage's handler redo what it names. With none, the failure is escalated.
pub(crate) fn fail_task<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    id: TaskId,
    cause: &str,
    teaches: bool,
) -> Option<Loopback> {
    cx.move_task(id, Transition::Fail { cause, teaches });
    if cx.task(id).whole().is_some() {
        cx.edit_task(id, Edit::Flow(&|flow| flow.failed_on_merits = true));
    }
    let Some(target) = loopback_target(cx, id) else {
        escalate_failure(cx, id, false);
        return None;
    };
    loop_back(cx, id, target)
}

/// The task of the stage to redo when this one fails. Redoing one that was skipped would change nothing.
fn loopback_target(world: &World<'_>, failed: TaskId) -> Option<TaskId> {
    let task = Some(world.task(failed)).filter(|task| task.whole().is_none())?;
    let target = world.team_of(task.run).workflow.handler_of(task.stage.as_ref()?)?;
    let mut candidates = earlier_stages(&world.tasks, failed).into_iter().chain([failed]);
    let found = candidates.find(|id| world.task(*id).stage.as_ref() == Some(target))?;
    let was_done = world.task(found).status == Status::Completed && !world.task(found).flow.is_skipped;
    (found == failed || was_done).then_some(found)
}

/// Redoes `target` with the failure as feedback. The stages from there to the failed one run again.
fn loop_back<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    failed: TaskId,
    target: TaskId,
) -> Option<Loopback> {
    let Task { stage, message, .. } = cx.task(failed).clone();
    let (failed_stage, stage) = (stage?, cx.task(target).stage.clone()?);
    let feedback = &format!("Stage {failed_stage} failed: {}", message.unwrap_or_default());
    if !spend_round_or_fail(cx, failed, feedback) {
        return None;
    }
    let reblocked = reblock_later_stages(cx, target);
    if target == failed {
        cx.move_task(failed, Transition::Redo { feedback });
    } else {
        reopen(cx, target, feedback);
        let reminder =
            format!("This stage failed before, and stage {stage} has been redone since. {feedback}");
        cx.edit_task(failed, Edit::Feedback(&reminder));
    }
    cx.log_task(failed, "workflow_fail_loopback", feedback);
    cx.announce(Event::LoopedBack { failed, target });
    Some(Loopback { task: target, stage, reblocked })
}
