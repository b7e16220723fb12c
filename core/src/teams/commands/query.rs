//! Looking tasks up.

use serde_json::json;

use super::rights::Permit;
use crate::base::ids::TaskId;
use crate::base::page::{Cursor, page};
use crate::base::refusal::Result;
use crate::base::text::{clip, is_longer_than};
use crate::protocol::DeliverableKind;
use crate::protocol::teams::tasks::{
    Delivered, Exchange, ListedTask, Location, QueryTasks, Remark, TaskFilter, TasksFound, WholeTask,
};
use crate::teams::callers::Caller;
use crate::teams::context::World;
use crate::teams::runs::Run;
use crate::teams::tasks::{Deliverable, Note, Status, Task};

/// In a list of tasks, a text is cut to this. Asking for one task gives it whole.
const LISTED_TEXT_CHARS: usize = 1000;

pub(super) fn query(world: &World<'_>, permit: &Permit<'_>, query: QueryTasks) -> Result<TasksFound> {
    let (caller, run, from) = (permit.caller(), permit.run(), Cursor::parse(query.cursor.as_ref())?);
    let found = if let Some(task) = &permit.task {
        let (description, instructions) = (world.whole_description(task)?, world.whole_instructions(task)?);
        page([Ok((task.id.0, json!(in_full(task, &description, instructions.as_deref()))))], &from, 1)?
    } else {
        let tasks = candidates(world, caller, run, &query, TaskId(from.number().unwrap_or(0)));
        let wanted = tasks.filter(|task| task.as_ref().map_or(true, |task| matches(task, caller, &query)));
        let items = wanted.map(|task| task.map(|task| (task.id.0, json!(listed(&task, LISTED_TEXT_CHARS)))));
        page(items, &from, query.limit.unwrap_or(0))?
    };
    let (team, count) = (caller.team.name.clone(), found.items.len());
    Ok(TasksFound { team, run_id: run.id, count, tasks: found.items, cursor: found.cursor })
}

/// The tasks that a query must look at. The indexes spare it the others.
fn candidates<'s>(
    world: &'s World<'_>,
    caller: &'s Caller<'_>,
    run: &'s Run,
    query: &'s QueryTasks,
    first: TaskId,
) -> impl Iterator<Item = Result<Task>> + 's {
    let statuses = match (query.filter, &query.statuses[..]) {
        (Some(TaskFilter::Available), _) => &[Status::Pending],
        (_, []) => &Status::ALL[..],
        (_, statuses) => statuses,
    };
    let ids: Box<dyn Iterator<Item = TaskId>> = match (query.filter, caller.seat()) {
        (Some(TaskFilter::Unassigned), _) | (Some(_), None) => Box::new(std::iter::empty()),
        (Some(_), Some(seat)) if run.end.is_none() => {
            Box::new(world.tasks.ids_of((run.id, &seat.member.name), statuses, first))
        }
        _ => Box::new(world.task_ids(run, statuses, first)),
    };
    ids.filter_map(|id| world.load_task(id).transpose())
}

fn matches(task: &Task, caller: &Caller<'_>, query: &QueryTasks) -> bool {
    let is_mine = caller.seat().is_some_and(|seat| seat.member.name == task.assignee && task.is_for_member());
    let passes_filter = match query.filter {
        None => true,
        Some(TaskFilter::Mine) => is_mine,
        Some(TaskFilter::Available) => is_mine && task.status == Status::Pending,
        // Routing gives every task an assignee.
        Some(TaskFilter::Unassigned) => false,
    };
    passes_filter && (query.statuses.is_empty() || query.statuses.contains(&task.status))
}

fn listed(task: &Task, most: usize) -> ListedTask<'_> {
    let others = [&task.result, &task.message, &task.feedback].map(Option::as_deref);
    let is_cut = others.iter().flatten().chain([&&*task.description]).any(|text| is_longer_than(text, most));
    let [result, message, revision_feedback] = others.map(|text| text.map(|text| clip(text, most)));
    ListedTask {
        task_id: task.id,
        description: clip(&task.description, most),
        status: task.status,
        assigned_to: task.doer(),
        routing_reason: &task.placement.reason,
        depends_on: &task.depends_on,
        result,
        message,
        revision_feedback,
        revision_count: Some(task.revisions).filter(|count| *count > 0),
        deliverables_count: task.deliverables.len(),
        workflow_stage: task.stage.as_ref(),
        skipped: task.flow.is_skipped.then_some(true),
        created_at: task.created_at.iso(),
        updated_at: task.updated_at.iso(),
        shortened: is_cut.then_some("Query with this task_id for the whole text."),
    }
}

fn in_full<'t>(task: &'t Task, description: &'t str, instructions: Option<&'t str>) -> WholeTask<'t> {
    WholeTask {
        listed: ListedTask { description: description.into(), ..listed(task, usize::MAX) },
        instructions,
        item: task.flow.item.as_ref().map(|item| &*item.value),
        deliverables: task.deliverables.iter().map(delivered).collect(),
        said: task.said.joined(),
        approval: task.approval.as_ref().map(remark),
        notes: task.notes.first().map(|_| task.notes.iter().map(remark).collect()),
        answers: task.answers.iter().map(|(question, answer)| Exchange { question, answer }).collect(),
    }
}

fn delivered(item: &Deliverable) -> Delivered<'_> {
    Delivered {
        kind: item.kind,
        location: match item.kind {
            DeliverableKind::File => Location::Path(&item.location),
            DeliverableKind::Artifact => Location::Name(&item.location),
            DeliverableKind::Url => Location::Url(&item.location),
            DeliverableKind::Doc => Location::DocKey(&item.location),
        },
        description: item.description.as_deref(),
        created_by: item.created_by.to_string(),
        created_at: item.created_at.iso(),
    }
}

fn remark(note: &Note) -> Remark<'_> {
    Remark { from: note.from.in_words(), message: &note.text }
}
