//! The activity log's entries for what happens to tasks.

use crate::teams::context::{Context, Event};
use crate::teams::tasks::{Status, TaskEvent};

pub(crate) fn log_task_event<'a>(cx: &mut impl Context<'a>, event: &Event) {
    let Event::Task(event) = event else { return };
    match *event {
        TaskEvent::Created { id, status } => {
            cx.log_task_as(id, status, "task_created", &cx.task(id).description.clone());
        }
        TaskEvent::Moved { id, from, to, ref why } => {
            cx.log_task_as(id, to, activity_kind(from, to), &format!("{from} → {to}: {why}"));
        }
        TaskEvent::Reassigned { id, status, ref why } => cx.log_task_as(id, status, "task_updated", why),
        _ => {}
    }
}

fn activity_kind(from: Status, to: Status) -> &'static str {
    match (from, to) {
        (_, Status::Completed) => "task_completed",
        (_, Status::Failed) => "task_failed",
        (_, Status::Canceled) => "task_canceled",
        (_, Status::RevisionRequested) => "task_revision_requested",
        (_, Status::Blocked) => "dependency_blocked",
        (Status::RevisionRequested, Status::Working) => "task_revision_restarted",
        (Status::Blocked, Status::Pending) => "dependency_resolved",
        _ => "task_updated",
    }
}
