//! A person has work done again, or goes on without it. Neither costs a round, since a person asked.

mod redoing;
mod skipping;

pub(crate) use redoing::{last_work, redo, require_redoable};
pub(crate) use skipping::{require_skippable, skip};

use super::dependents::unblock_if_ready;
use crate::base::graph::reached;
use crate::base::ids::TaskId;
use crate::base::refusal::{Result, refuse};
use crate::teams::context::{World, WritesTasks};
use crate::teams::tasks::{Edit, Flow, Status, Task, Tasks, Transition};

/// Someone has decided against it. A stage cannot be left out that way.
fn is_unwanted(task: &Task) -> bool {
    task.dropped && (task.stage.is_none() || task.whole().is_some())
}

fn require_wanted(world: &World<'_>, task: &Task) -> Result<()> {
    if task.is_left_out() || is_unwanted(task) {
        refuse!(
            Conflict,
            "{} was canceled as not needed, so the run already goes without it.",
            task.id_and_name()
        );
    }
    if let Some(whole) = whole_of(world, task)?.filter(|whole| whole.flow.is_waived) {
        refuse!(Conflict, "{} is an item of {}, which is skipped as a whole.", task.id, whole.id_and_name());
    }
    Ok(())
}

/// Its run may have left memory.
fn whole_of(world: &World<'_>, task: &Task) -> Result<Option<Task>> {
    task.whole().map_or(Ok(None), |whole| world.load_task(whole))
}

/// All that depends on a task or on its stage, directly or through others.
fn built_on(tasks: &Tasks, id: TaskId) -> Vec<TaskId> {
    let next = |id: TaskId| {
        let parts = [id].into_iter().chain(tasks.items_of(id).map(|item| item.id)).chain(tasks[&id].whole());
        let dependents = Vec::from_iter(parts.flat_map(|part| tasks.by().dependents.all(&part)));
        dependents.into_iter().filter(|later| !is_unwanted(&tasks[later]))
    };
    reached(id, next).into_iter().collect()
}

fn with_items(tasks: &Tasks, id: TaskId) -> Vec<TaskId> {
    let items = tasks.items_of(id).filter(|item| !is_unwanted(item)).map(|item| item.id);
    [id].into_iter().chain(items).collect()
}

fn reopen<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, why: &str) {
    if cx.task(id).status != Status::Blocked {
        cx.move_task(id, Transition::Reopen { why });
    } else if cx.task(id).flow.last_try.is_some() {
        cx.edit_task(id, Edit::Flow(&Flow::forget_success));
    }
}

/// Brings back what was canceled along with a task.
fn revive<'a>(cx: &mut impl WritesTasks<'a>, ids: impl IntoIterator<Item = TaskId>, why: &str) {
    for id in Vec::from_iter(ids.into_iter().flat_map(|id| with_items(&cx.tasks, id))) {
        if cx.task(id).status == Status::Canceled {
            cx.move_task(id, Transition::Reopen { why });
        }
    }
}

/// For a task that has been reopened. An item is started by its stage, which may have ended.
fn set_going<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, why: &str) {
    let node = cx.task(id).node();
    match cx.task(node).status {
        Status::Completed => cx.move_task(node, Transition::Begin { why }),
        Status::Failed | Status::Canceled => {
            cx.move_task(node, Transition::Reopen { why });
            revive(cx, [node], why);
        }
        _ => {}
    }
    unblock_if_ready(cx, node);
}
