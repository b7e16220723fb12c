//! Adding tasks to a run.

use super::rights::Permit;
use super::stated;
use super::turn_end::closing;
use crate::base::ids::TaskId;
use crate::base::page::leading;
use crate::base::refusal::{Result, refuse};
use crate::base::text::clip;
use crate::protocol::teams::tasks::{
    CreateTask, CreateTasks, Created, CreatedOne, CreatedSeveral, NewTask, Rest, TaskState,
};
use crate::teams::context::{TakesTurns, World};
use crate::teams::{scheduling, workflow};

/// How many new tasks a reply lists.
const CREATED_SHOWN: usize = 25;
/// And in how many characters. The start of a run lists 64 members beside them.
const CREATED_CHARS: usize = 5500;

pub(super) fn create_one<'a>(
    cx: &mut impl TakesTurns<'a>,
    permit: &Permit<'_>,
    command: CreateTask,
) -> Result<CreatedOne> {
    let ids = add(cx, permit, &[command.task])?;
    let created = describe(cx, ids[0], None);
    Ok(closing(cx, permit.caller(), command.is_final, created))
}

pub(super) fn create<'a>(
    cx: &mut impl TakesTurns<'a>,
    permit: &Permit<'_>,
    command: CreateTasks,
) -> Result<CreatedSeveral> {
    if command.tasks.is_empty() {
        refuse!(Invalid, "Give at least one task.");
    }
    let ids = add(cx, permit, &command.tasks)?;
    let (tasks, rest) = list_created(cx, &ids, &command.tasks);
    Ok(closing(cx, permit.caller(), command.is_final, Created { count: ids.len(), tasks, rest }))
}

fn add<'a>(cx: &mut impl TakesTurns<'a>, permit: &Permit<'_>, tasks: &[NewTask]) -> Result<Vec<TaskId>> {
    require_descriptions(tasks)?;
    let ids = workflow::create_tasks(cx, permit.caller(), permit.run().id, tasks)?;
    scheduling::settle(cx);
    Ok(ids)
}

pub(super) fn require_descriptions(tasks: &[NewTask]) -> Result<()> {
    tasks.iter().try_for_each(|task| stated(&task.description, "description", "what is to be done").map(drop))
}

/// As many of the new tasks as a reply holds, and the way to the others.
pub(super) fn list_created(
    world: &World<'_>,
    ids: &[TaskId],
    asked: &[NewTask],
) -> (Vec<TaskState>, Option<Rest>) {
    let name = |index: usize| asked.get(index).and_then(|task| task.name.as_deref());
    let shown =
        ids.iter().take(CREATED_SHOWN).enumerate().map(|(index, id)| describe(world, *id, name(index)));
    let shown = leading(shown, CREATED_CHARS);
    let more = "team_task query with this cursor lists the rest.";
    let rest = ids.get(shown.len()).map(|next| Rest { more, cursor: format!("0:{}", next.0) });
    (shown, rest)
}

fn describe(world: &World<'_>, id: TaskId, name: Option<&str>) -> TaskState {
    let task = world.task(id);
    TaskState {
        id: id.into(),
        assignee: task.doer().to_owned(),
        status: task.status,
        routing_reason: clip(&task.placement.reason, 60).into(),
        name: name.map(|name| clip(name, 40).into()),
        workflow_stage: task.stage.as_ref().map(|stage| clip(stage.as_str(), 40).into()),
    }
}
