//! Changing a task: works out what the caller asks for, and has each part of it judged and done.

use super::finding::only_task_of;
use super::moves::{has_stale_result, make_move};
use super::output::{fold_output, store_learning, store_output};
use super::parties::{authorize_move, authorize_note, authorize_reassignment};
use super::rights::Permit;
use super::turn_end::{closing, is_done};
use super::waits::declared_wait;
use crate::base::ids::TaskId;
use crate::base::reading::is_nothing;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{clip, list};
use crate::protocol::teams::tasks::{Restated, TaskUpdate, UpdateTask, Updated};
use crate::teams::callers::Caller;
use crate::teams::context::{TakesTurns, World, WritesLearnings};
use crate::teams::tasks::{Edit, Party, Status, Task};
use crate::teams::terms::Job;
use crate::teams::tools::TASK_TOOL;
use crate::teams::turns::DutyState;
use crate::teams::{prompts, scheduling, workflow};

pub(super) const NOT_HANDED_IN: &str =
    "Nothing was handed in, because these came while you worked. Act on them, then call again.";

const NOT_WAITING: &str =
    "The wait has not begun, because these came while you worked. Act on them, then call again.";

pub(super) fn update<'a>(
    cx: &mut (impl TakesTurns<'a> + WritesLearnings<'a>),
    permit: &Permit<'_>,
    command: UpdateTask,
) -> Result<TaskUpdate> {
    let (caller, task) = (permit.caller(), permit.task());
    let command = &fold_output(cx, task, command);
    let id = task.id;
    let holder = caller.seat().filter(|seat| only_task_of(cx, seat.attempt) == Some(id));
    let wait = declared_wait(cx, caller, task, command)?;
    let target = prepare(cx, caller, task, command)?;
    store_output(cx, caller, task, target, command)?;
    let dependents = cx.tasks.by().dependents.iter(&id).copied();
    let mut unblocked: Vec<_> = dependents
        .take_while(|_| target == Some(Status::Completed))
        .filter(|id| cx.task(*id).status == Status::Blocked)
        .collect();
    let learning_captured = store_learning(cx, id, target, command).then_some(true);
    let mut aftermath = None;
    if let Some(to) = target {
        if (task.status, to) == (Status::Working, Status::Completed) {
            workflow::require_output(
                cx,
                cx.task(id),
                command.result.is_none() && has_stale_result(cx, task),
            )?;
        }
        workflow::check_gate(cx, caller, id, to)?;
        // The caller must read its news before it hands in or approves.
        if let Some(seat) = caller.seat().filter(|_| to == Status::Completed)
            && let Some(unread) =
                scheduling::show_unseen(cx, seat.attempt, (task.status == Status::Working).then_some(id))
        {
            cx.edit_task(id, Edit::PutOffResult { before: task.result.clone() });
            let (status, assigned_to) = (task.status, task.assignee.clone());
            return Ok(TaskUpdate::PutOff { task_id: id, status, assigned_to, unread, note: NOT_HANDED_IN });
        }
        aftermath = make_move(cx, caller, id, to, command)?;
    }
    if let Some(seconds) = wait {
        if let Some(seat) = caller.seat()
            && let Some(unread) = scheduling::show_unseen(cx, seat.attempt, Some(id))
        {
            let (status, assigned_to) = (task.status, task.assignee.clone());
            return Ok(TaskUpdate::PutOff { task_id: id, status, assigned_to, unread, note: NOT_WAITING });
        }
        scheduling::wait(cx, id, seconds);
    }
    let files = if command.message.is_some() { &command.attachments[..] } else { &[] };
    let attached = Some(workflow::attach_for(cx, id, files)?).filter(|names| !names.is_empty());
    unblocked.retain(|id| cx.task(*id).status == Status::Pending);
    unblocked.truncate(100);
    scheduling::settle(cx);
    let updated = Updated {
        learning_captured,
        aftermath,
        attached,
        unblocked_tasks: Some(unblocked).filter(|ids| !ids.is_empty()),
        ends_turn: holder.is_some_and(|seat| is_done(cx, seat)).then_some(true),
        ..describe(cx, id)
    };
    Ok(TaskUpdate::Made(Box::new(closing(cx, caller, command.is_final, updated))))
}

/// Judges the update, makes any note or change of assignee, and gives the status that is asked for.
fn prepare<'a>(
    cx: &mut impl TakesTurns<'a>,
    caller: &Caller<'_>,
    task: &Task,
    command: &UpdateTask,
) -> Result<Option<Status>> {
    refuse_fixed_fields(cx, task, &command.restated)?;
    let named = cx.members.unless_nobody(caller.team, task.run, &command.assign_to);
    let named = named.map(|name| cx.members.find(caller.team, task.run, name)).transpose()?;
    let new_assignee = named.filter(|name| *name != task.assignee || !task.is_for_member());
    let target = target_status(caller, task, command, new_assignee.is_some());
    match target {
        Some(to) => authorize_move(cx, caller, task, to)?,
        None if new_assignee.is_none() => add_note(cx, caller, task, command)?,
        None => {}
    }
    if let Some(name) = new_assignee {
        hand_over(cx, caller, task, name.as_str(), target, command)?;
    }
    let job = if task.status == Status::InReview { Job::Review(task.id) } else { Job::Work(task.id) };
    let feedback = command.message.as_ref().filter(|_| target == Some(Status::RevisionRequested));
    scheduling::require_referent(cx, &job, feedback.or(command.result.as_ref()))?;
    Ok(target)
}

fn describe(world: &World<'_>, id: TaskId) -> Updated {
    let task = world.task(id);
    let note = if task.awaits_words.is_some() {
        Some("It has no result yet. Give it now, as your reply, and end your turn.".into())
    } else {
        let is_asleep = matches!(world.duties.state_of(&Job::Work(id)), Some(DutyState::Asleep(_)));
        (is_asleep || (task.waiting.is_some() && task.status != Status::Failed)).then(|| {
            format!(
                "{} End your turn: you are woken if you are needed.",
                prompts::explain_status(world, task)
            )
        })
    };
    Updated {
        task_id: id,
        learning_captured: None,
        aftermath: None,
        attached: None,
        unblocked_tasks: None,
        ends_turn: None,
        status: task.status,
        assigned_to: task.assignee.clone(),
        result: task.result.as_deref().map(|text| clip(text, 300).into()),
        message: task.message.as_deref().map(|text| clip(text, 300).into()),
        deliverables_count: Some(task.deliverables.len()).filter(|count| *count > 0),
        note,
    }
}

/// An update that changes neither status nor assignee.
fn add_note<'a>(
    cx: &mut impl TakesTurns<'a>,
    caller: &Caller<'_>,
    task: &Task,
    command: &UpdateTask,
) -> Result<()> {
    authorize_note(caller, task)?;
    let has_more = command.result.is_some() || !command.deliverables.is_empty() || command.lesson().is_some();
    match &command.message {
        None if has_more => {}
        None => refuse!(
            Invalid,
            "There is nothing to change. Give status, result, message, deliverables or another assign_to."
        ),
        Some(_) if task.status.has_ended() || task.waiting.is_some() => {
            refuse!(
                Conflict,
                "{} is {}, so it takes no note. Give a status too: {}.",
                task.id,
                task.status,
                list(task.status.next())
            )
        }
        Some(note) => set_note(cx, caller, task.id, note)?,
    }
    Ok(())
}

fn set_note<'a>(cx: &mut impl TakesTurns<'a>, caller: &Caller<'_>, id: TaskId, note: &str) -> Result<()> {
    if !caller.is(Party::Assignee, cx.task(id)) {
        workflow::add_note_for_assignee(cx, id, note)?;
        scheduling::end_wait(cx, id);
    } else if caller.seat().map(|seat| seat.attempt) == cx.duties.attempt_of(&Job::Work(id)) {
        scheduling::note_progress(cx, id, note);
    }
    cx.edit_task(id, Edit::Progress(note));
    cx.log_task(id, "task_updated", note);
    Ok(())
}

fn hand_over<'a>(
    cx: &mut impl TakesTurns<'a>,
    caller: &Caller<'_>,
    task: &Task,
    name: &str,
    target: Option<Status>,
    command: &UpdateTask,
) -> Result<()> {
    let id = task.id;
    authorize_reassignment(caller, task)?;
    let route = workflow::route_for(cx, caller, task.run, Some(name), &[])?;
    match (task.status, target) {
        (Status::Failed, Some(Status::Pending))
        | (Status::Completed | Status::InReview, Some(Status::RevisionRequested)) => {}
        (Status::Blocked | Status::Pending, None) => {}
        // Starting again costs as much as a revision.
        (Status::Working | Status::InputRequired | Status::RevisionRequested, None) => {
            workflow::spend_round(cx, task.run)?
        }
        (_, Some(to)) => refuse!(Invalid, "Reassign {id} or set it to {to}, but not both in one call."),
        (status, None) => refuse!(
            Conflict,
            "{id} is {status}, so it cannot be reassigned. Request a revision, or create a new task."
        ),
    }
    let unfinished =
        cx.tasks.items_of(id).filter(|item| item.is_for_member() && item.status != Status::Completed);
    for item in Vec::from_iter(unfinished.map(|item| item.id)) {
        cx.edit_task(item, Edit::Route(route.clone()));
    }
    cx.reassign_task(id, route);
    if let Some(note) = command.message.as_ref().filter(|_| target.is_none()) {
        set_note(cx, caller, id, note)?;
    }
    Ok(())
}

fn refuse_fixed_fields(world: &World<'_>, task: &Task, restated: &Restated) -> Result<()> {
    let is_new = |wanted: &String| {
        !is_nothing(wanted) && TaskId::parse(wanted).is_none_or(|id| !task.depends_on.contains(&id))
    };
    let is_reworded = match restated.description.as_deref().filter(|text| !is_nothing(text)) {
        Some(text) => *text != *world.whole_description(task)?,
        None => false,
    };
    if is_reworded || restated.depends_on.iter().any(is_new) || restated.has_other_tasks {
        refuse!(
            Invalid,
            "An update is for one task, and cannot change its description or depends_on. Leave them out, or create a new task. {}",
            TASK_TOOL.example("update")
        );
    }
    Ok(())
}

/// The status that the caller means, where it says so in other words.
fn target_status(caller: &Caller<'_>, task: &Task, command: &UpdateTask, reassigns: bool) -> Option<Status> {
    let answers = command.message.is_some() && !reassigns && !caller.is(Party::Assignee, task);
    match (task.status, command.status) {
        (Status::Working, Some(Status::Working)) if command.wait_seconds.is_some() => None,
        (Status::Working, Some(Status::InReview)) => Some(Status::Completed),
        (Status::Failed, None | Some(Status::Pending)) if reassigns => Some(Status::Pending),
        (_, Some(Status::Pending)) if reassigns => None,
        (Status::InputRequired, None) if answers => Some(Status::Working),
        (_, asked) => asked,
    }
}
