//! Has a task done again in a new attempt, and all that was built on it.

use super::{built_on, reopen, require_wanted, set_going, with_items};
use crate::base::graph::reached;
use crate::base::ids::{RunId, TaskId};
use crate::base::refusal::{Result, refuse};
use crate::teams::context::{World, WritesTasks};
use crate::teams::tasks::{Edit, Kind, Note, Status, Task, feedback_on_failure};
use crate::teams::terms::Author;

pub(crate) fn require_redoable(world: &World<'_>, task: &Task) -> Result<()> {
    require_wanted(world, task)?;
    let name = task.id_and_name();
    match task.status {
        _ if task.flow.is_waived => Ok(()),
        Status::Completed if task.flow.is_skipped => {
            refuse!(
                Conflict,
                "{name} was skipped by its own when, so it has no work to redo. Redo the stage that decides that."
            )
        }
        Status::Blocked | Status::Pending | Status::RevisionRequested => refuse!(
            Conflict,
            "{name} has yet to be done. To add to what it is to do, send /team tell {} followed by that.",
            task.id
        ),
        _ => Ok(()),
    }
}

/// Gives the other tasks that are to be done again.
pub(crate) fn redo<'a>(
    cx: &mut impl WritesTasks<'a>,
    id: TaskId,
    advice: Option<&str>,
) -> Result<Vec<TaskId>> {
    if advice.is_some() && !takes_advice(cx, cx.task(id)) {
        refuse!(
            Invalid,
            "{} runs a command, which cannot act on advice. Leave that out, or redo a stage before it.",
            cx.task(id).short_name()
        );
    }
    let (why, later) = (&format!("a person has {id} redone"), built_on(&cx.tasks, id));
    for other in Vec::from_iter(later.iter().flat_map(|later| with_items(&cx.tasks, *later))) {
        reopen(cx, other, why);
    }
    for own in with_items(&cx.tasks, id) {
        let before = cx.task(own).clone();
        reopen(cx, own, why);
        cx.edit_task(own, Edit::Flow(&|flow| flow.is_waived = false));
        if before.is_for_member() {
            brief_again(cx, &before, advice);
        }
    }
    // Feedback lasts until the next hand-in, and a note also holds if the task is done yet again.
    if let Some(advice) = advice {
        cx.edit_task(id, Edit::Note(Note { from: Author::Person, text: advice.into(), is_seen: true }));
    }
    set_going(cx, id, why);
    Ok(later.into_iter().filter(|later| !cx.task(*later).flow.is_waived).collect())
}

/// With advice its member sees the work that the advice is about. With none it starts from nothing.
fn brief_again<'a>(cx: &mut impl WritesTasks<'a>, before: &Task, advice: Option<&str>) {
    let failure = before.failure.as_deref().map(feedback_on_failure);
    let advice = advice.map(|advice| format!("The requester has this done again, and says: {advice}"));
    if let Some(result) = before.result.as_ref().filter(|_| advice.is_some()) {
        cx.edit_task(before.id, Edit::Result(result));
    }
    if let Some(feedback) =
        failure.into_iter().chain(advice).reduce(|first, second| format!("{first}\n{second}"))
    {
        cx.edit_task(before.id, Edit::Feedback(&feedback));
    }
}

fn takes_advice(world: &World<'_>, task: &Task) -> bool {
    match task.flow.kind {
        Kind::Member => true,
        Kind::Command => false,
        Kind::FanOut => world.stage_of(task).is_some_and(|stage| stage.run.is_none()),
    }
}

/// The members' work in a run that no other member has built on.
pub(crate) fn last_work(world: &World<'_>, run: RunId) -> Vec<TaskId> {
    let is_work = |task: &Task| {
        task.status == Status::Completed
            && !task.flow.is_skipped
            && task.whole().is_none()
            && takes_advice(world, task)
    };
    let work = Vec::from_iter(world.tasks.of_run(run).filter(|task| is_work(task)).map(|task| task.id));
    // None stands for all of the work, so that the graph is walked once.
    let before = |from: Option<TaskId>| {
        let from = from.map_or_else(|| work.clone(), |id| vec![id]);
        from.into_iter().flat_map(|id| world.task(id).depends_on.iter().copied().map(Some))
    };
    let earlier = reached(None, before);
    work.iter().copied().filter(|id| !earlier.contains(&Some(*id))).collect()
}
