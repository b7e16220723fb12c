//! What a task's end means for those that depend on it.

use crate::base::ids::TaskId;
use crate::teams::context::{Event, WritesTasks};
use crate::teams::tasks::{Status, TaskEvent, Transition};

pub(crate) fn free_dependents<'a>(cx: &mut impl WritesTasks<'a>, event: &Event) {
    let Event::Task(TaskEvent::Moved { id, to: Status::Completed, .. }) = *event else { return };
    if let Some(stage) = cx.task(id).stage.as_ref().filter(|_| cx.task(id).whole().is_none()) {
        let how = if cx.task(id).flow.is_skipped { "skipped" } else { "done" };
        cx.log_task(id, "workflow_stage_advanced", &format!("Stage {stage} is {how}"));
    }
    for dependent in cx.tasks.by().dependents.all(&id) {
        unblock_if_ready(cx, dependent);
    }
}

pub(crate) fn unblock_if_ready<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) {
    if cx.tasks.is_ready(cx.task(id)) {
        cx.move_task(id, Transition::Unblock);
    }
}

/// Holds back what was about to start on a task that is being redone.
pub(super) fn block_dependents<'a>(cx: &mut impl WritesTasks<'a>, redone: TaskId) {
    for dependent in cx.tasks.by().dependents.all(&redone) {
        if cx.task(dependent).status.is_about_to_start() {
            cx.move_task(dependent, Transition::Block { redone });
        }
    }
}

/// Cancels a task and everything that depends on it. Returns how many that was.
pub(crate) fn cancel_task<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, why: &str) -> usize {
    cx.move_task(id, Transition::Cancel { why });
    1 + cancel_dependents(cx, id)
}

/// Cancels all that depends on a canceled task, and its items.
pub(super) fn cancel_dependents<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) -> usize {
    let (dropped, mut canceled, mut causes) = (cx.task(id).dropped, 0, vec![id]);
    while let Some(cause) = causes.pop() {
        let items = cx.tasks.items_of(cause).map(|item| item.id);
        for dependent in Vec::from_iter(cx.tasks.by().dependents.iter(&cause).copied().chain(items)) {
            if cx.task(dependent).status.has_ended() {
                continue;
            }
            let why = &format!("it depends on {cause}, which will not be completed");
            // An item that goes with its stage is wanted again if that is.
            let dropped = dropped && cx.task(dependent).whole().is_none();
            cx.move_task(dependent, Transition::CancelAlong { why, dropped });
            cx.log_task(dependent, "dependency_cascaded", why);
            canceled += 1;
            causes.push(dependent);
        }
    }
    canceled
}
