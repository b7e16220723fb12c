//! A run's tasks.

use super::fields::{cut, names, no_such, required_run};
use crate::base::name::Name;
use crate::base::refusal::Result;
use crate::base::text::{Text, clip};
use crate::protocol::view;
use crate::teams::branches::Place;
use crate::teams::context::World;
use crate::teams::prompts;
use crate::teams::tasks::{Kind, Task};

pub(crate) fn view_tasks(world: &World<'_>, run: &str, most: usize) -> Result<view::Tasks> {
    let run = required_run(world, run)?;
    let tasks = world.load_tasks(&run).map(|task| task_view(world, &task?, most));
    Ok(view::Tasks { tasks: tasks.collect::<Result<_>>()? })
}

pub(crate) fn view_task(world: &World<'_>, id: &str) -> Result<view::Task> {
    task_view(world, &world.load_named_task(id)?.ok_or_else(|| no_such("task", id))?, usize::MAX)
}

fn handler_of(world: &World<'_>, task: &Task) -> Result<Option<String>> {
    let Some(stage) = task.stage.as_ref().filter(|_| task.whole().is_none()) else { return Ok(None) };
    let team = world.load_run(task.run)?.and_then(|run| world.config.teams.get(&run.team));
    Ok(team.and_then(|team| team.workflow.handler_of(stage)).map(Name::to_string))
}

fn part_of(Task { flow, .. }: &Task) -> Option<view::Part> {
    match (&flow.item, flow.kind) {
        (Some(item), _) => Some(view::Part::Item { of: item.of.into(), position: item.position }),
        _ if flow.is_skipped => Some(view::Part::Skipped {}),
        (None, Kind::Command) => Some(view::Part::Command {}),
        (None, Kind::FanOut) => Some(view::Part::FanOut {}),
        (None, Kind::Member) => None,
    }
}

fn task_view(world: &World<'_>, task: &Task, most: usize) -> Result<view::Task> {
    let deliverables = task
        .deliverables
        .iter()
        .map(|item| view::Deliverable { kind: item.kind, location: clip(&item.location, most).into_owned() });
    let worktree = world.load_worktree(Place::of_task(task.run, task.id))?;
    Ok(view::Task {
        files_changed: worktree.and_then(|worktree| Some(worktree.changes?.files_changed)),
        id: task.id.into(),
        run: task.run.into(),
        description: clip(&world.whole_description(task)?, most).into_owned(),
        name: task.short_name(),
        skipped: task.flow.is_waived.then_some(true),
        status: task.status,
        given_up: task.was_given_up().then_some(true),
        explanation: prompts::explain_status(world, task),
        assignee: task.doer().to_owned(),
        routing_reason: task.placement.reason.to_string(),
        depends_on: names(&task.depends_on),
        stage: task.stage.as_ref().map(Name::to_string),
        part: part_of(task),
        on_failure: handler_of(world, task)?,
        instructions: cut(&world.whole_instructions(task)?, most),
        result: cut(&task.result, most),
        said: cut(&task.said.joined().map(Text::from), most),
        comment: cut(&task.comment, most),
        message: cut(&task.message, most),
        feedback: cut(&task.feedback, most),
        deliverables: deliverables.collect(),
        revisions: task.revisions,
        created_at: task.created_at,
        updated_at: task.updated_at,
    })
}
