//! `/team redo` and `/team skip`. In a run that has ended, each acts in a new run that goes on from it.

use super::{if_given, require_movable, steered, take_up_again};
use crate::base::ids::TaskId;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::list;
use crate::protocol::teams::steering::{RedoTask, SkipTask, Steered};
use crate::teams::commands::rights::Permit;
use crate::teams::context::{TakesTurns, World, WritesMembers};
use crate::teams::runs::Run;
use crate::teams::tasks::Task;
use crate::teams::{projects, scheduling, workflow};

pub(in crate::teams::commands) fn redo<'a>(
    cx: &mut (impl TakesTurns<'a> + WritesMembers<'a>),
    permit: &Permit<'_>,
    RedoTask { advice, attachments }: RedoTask,
) -> Result<Steered> {
    let (id, opening) = live_task(cx, permit, "redo", workflow::require_redoable)?;
    let run = cx.task(id).run;
    workflow::require_turns_left(
        cx,
        run,
        &format!("Send this again once it has ended, or after /team stop {run}."),
    )?;
    let later = workflow::redo(cx, id, if_given(&advice))?;
    let attached = workflow::attach_for(cx, id, &attachments)?;
    let then = match &later[..] {
        [] => String::new(),
        later => format!(", and then {}", list(later.iter().map(|id| cx.task(*id).id_and_name()))),
    };
    let text = format!("{opening}Redoing {}{then}. Other completed work is kept.", cx.task(id).id_and_name());
    Ok(steered(cx, run, text, attached))
}

pub(in crate::teams::commands) fn skip<'a>(
    cx: &mut (impl TakesTurns<'a> + WritesMembers<'a>),
    permit: &Permit<'_>,
    _: SkipTask,
) -> Result<Steered> {
    let (id, opening) = live_task(cx, permit, "skip", workflow::require_skippable)?;
    workflow::skip(cx, id);
    let text =
        format!("{opening}Skipped {}. The result will say that it is missing.", cx.task(id).id_and_name());
    Ok(steered(cx, cx.task(id).run, text, Vec::new()))
}

/// The task to act on, and a sentence on its run if that is new.
fn live_task<'a>(
    cx: &mut (impl TakesTurns<'a> + WritesMembers<'a>),
    permit: &Permit<'_>,
    verb: &str,
    require: fn(&World<'_>, &Task) -> Result<()>,
) -> Result<(TaskId, String)> {
    let (task, run) = (permit.task(), permit.run());
    if let Some(heir) = latest_copy(cx, run, task.id)? {
        refuse!(
            Conflict,
            "Run {} has gone on as {}, where {} is {3}. Send /team {verb} {3}.",
            run.id,
            heir.run,
            task.id,
            heir.id
        );
    }
    require(cx, task)?;
    if run.end.is_none() {
        require_movable(cx, run.id)?;
        cx.tasks
            .items_of(task.id)
            .chain([task])
            .try_for_each(|part| projects::require_not_landing(cx, part.id))?;
        scheduling::recall_orchestrator(cx, run.id);
        return Ok((task.id, String::new()));
    }
    let new = take_up_again(cx, permit)?;
    let copy = cx.tasks.of_run(new).find(|copy| copy.earlier_ids.last() == Some(&task.id));
    let copy = copy
        .ok_or_else(|| refusal!(Conflict, "{} was canceled, and its run is complete without it.", task.id))?;
    let is_retried = |other: &&Task| {
        other.failure.is_some() && !other.status.has_ended() && ![copy.id, copy.node()].contains(&other.id)
    };
    let also = match &Vec::from_iter(cx.tasks.of_run(new).filter(is_retried).map(Task::id_and_name))[..] {
        [] => String::new(),
        retried => format!(", which also tries again what else had failed: {}", list(retried)),
    };
    Ok((copy.id, format!("{} goes on as {new}{also}. ", run.id)))
}

/// What has become of a task in the last of the runs that go on from its own.
fn latest_copy(world: &World<'_>, run: &Run, id: TaskId) -> Result<Option<Task>> {
    let (mut last, mut next) = (None, run.resumed_as);
    while let Some(later) = next.map_or(Ok(None), |id| world.load_run(id))? {
        (next, last) = (later.resumed_as, Some(later));
    }
    let Some(last) = last else { return Ok(None) };
    let is_copy = |task: &Result<Task>| task.as_ref().map_or(true, |task| task.earlier_ids.contains(&id));
    world.load_tasks(&last).find(is_copy).transpose()
}
