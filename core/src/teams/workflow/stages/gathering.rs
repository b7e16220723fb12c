//! Starts a stage's items as there is room, and ends the stage when they have ended.

use crate::base::ids::{RunId, TaskId};
use crate::base::refusal::{Result, refuse};
use crate::base::text::{count, list, one_line};
use crate::teams::config::{Approver, Gate};
use crate::teams::context::{Event, World, WritesRuns, WritesTasks};
use crate::teams::staffing;
use crate::teams::tasks::{Edit, Kind, Status, Task, TaskEvent, Transition};
use crate::teams::terms::Job;
use crate::teams::workflow::dependents::block_dependents;
use crate::teams::workflow::escalation::fail_unworkable;
use crate::teams::workflow::order::later_stages;
use crate::teams::workflow::rework::{fail_task, reblock_later_stages};

const CAUSES_CHARS: usize = 20_000;
const STARTED: [Status; 3] = [Status::Pending, Status::Working, Status::RevisionRequested];
/// These wait for someone's word, and leave their room to others meanwhile.
const WAITING: [Status; 2] = [Status::InputRequired, Status::InReview];

/// Says whether anything moved.
pub(super) fn gather<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), id: TaskId) -> bool {
    let Some(whole) = Some(cx.task(id)).filter(|task| task.status == Status::Working) else { return false };
    let (stage, run) = (cx.stage_of(whole).filter(|stage| stage.for_each.is_some()), whole.run);
    let count_of = |statuses: &[Status]| cx.tasks.count_items(id, statuses);
    let is_lost = stage.is_none_or(|stage| count_of(failing(cx, whole)) > stage.max_failures);
    let room = stage
        .and_then(|stage| stage.items_at_once())
        .unwrap_or(usize::MAX)
        .saturating_sub(count_of(&STARTED));
    // Once it is lost, what is under way is finished and kept, and nothing more is paid for.
    let (from, most, transition): (_, _, fn() -> Transition<'static>) = match is_lost {
        true => (Status::Pending, usize::MAX, || Transition::Hold { feedback: None }),
        false => (Status::Blocked, room, || Transition::Unblock),
    };
    let moved = Vec::from_iter(cx.tasks.items_in(id, from).take(most).map(|item| item.id));
    let is_over = count_of(&STARTED) + count_of(&WAITING) == 0
        && cx.tasks.by().awaiting_words.iter(&run).all(|other| cx.task(*other).whole() != Some(id));
    for item in moved.iter().copied() {
        if let Some(route) =
            stage.filter(|_| !is_lost).and_then(|it| staffing::route_item(cx, it, cx.task(item)))
        {
            cx.edit_task(item, Edit::Route(route));
        }
        cx.move_task(item, transition());
    }
    match stage {
        _ if !moved.is_empty() || !is_over => return !moved.is_empty(),
        None => fail_unworkable(cx, id, "the config no longer has this stage's for_each"),
        Some(stage) if is_lost => {
            let cause = format!(
                "{}, and max_failures is {}: {}",
                failures(cx, id),
                stage.max_failures,
                causes(cx, id)
            );
            let on_merits = cx.tasks.items_in(id, Status::Failed).filter(|item| item.flow.failed_on_merits);
            match on_merits.count() > stage.max_failures {
                true => drop(fail_task(cx, id, &cause, false)),
                false => fail_unworkable(cx, id, &cause),
            }
        }
        Some(_) => {
            cx.edit_task(id, Edit::Result(&summary(cx, id)));
            cx.move_task(id, Transition::Complete { why: "its items have ended" });
        }
    }
    true
}

/// The statuses of the items that count against `max_failures`. Behind a gate a canceled one does, or whoever
/// may cancel could let the stage pass without its approver.
pub(super) fn failing(world: &World<'_>, whole: &Task) -> &'static [Status] {
    let lead = world.team_of(whole.run).orchestrator.clone().map(Approver::Member);
    let is_gated = |gate: &Gate| gate.verify.is_some() || gate.keeper().is_some_and(|it| Some(it) != lead);
    if world.gate_of(whole).is_some_and(is_gated) {
        &[Status::Failed, Status::Canceled]
    } else {
        &[Status::Failed]
    }
}

fn failures(world: &World<'_>, whole: TaskId) -> String {
    let (failed, all) = (
        world.tasks.count_items(whole, failing(world, world.task(whole))),
        world.tasks.by().items.count(&whole),
    );
    format!("{failed} of {} failed", count(all, "item"))
}

/// A line for each item that is missing. They may be the feedback of a fail handler, so a few are given whole.
fn causes(world: &World<'_>, whole: TaskId) -> String {
    let missing = [Status::Failed, Status::Canceled];
    let share = CAUSES_CHARS / world.tasks.count_items(whole, &missing).max(1);
    let line = |item: &Task| {
        let cause = item.failure.as_deref().or(item.message.as_deref()).unwrap_or_default();
        one_line(&format!("{} {}: {cause}", item.id, one_line(&item.description, 80)), share)
    };
    let skipped = world.tasks.items_in(whole, Status::Completed).filter(|item| item.flow.is_skipped);
    let items = missing.into_iter().flat_map(|status| world.tasks.items_in(whole, status)).chain(skipped);
    Vec::from_iter(items.map(line)).join("\n")
}

/// The results stay with the items.
fn summary(world: &World<'_>, whole: TaskId) -> String {
    match (world.tasks.done_items(whole).count(), world.tasks.by().items.count(&whole)) {
        (_, 0) => "Its list was empty.".to_owned(),
        (done, all) if done == all => format!("{} completed.", count(all, "item")),
        (done, all) => {
            format!("{done} of {} completed. Missing: {}", count(all, "item"), causes(world, whole))
        }
    }
}

/// Whether a task may have a turn or run its command, as far as its stage's `max_parallel` goes.
pub(crate) fn has_room(world: &World<'_>, task: &Task) -> bool {
    let Some((whole, most)) = task.whole().zip(world.stage_of(task).and_then(|stage| stage.items_at_once()))
    else {
        return true;
    };
    // The turn in which an item asked may still be under way when the answer has come.
    let is_in_turn = |job: Job| world.duties.attempt_of(&job).is_some_and(|it| world.sessions.is_running(it));
    let is_running = |item: &&Task| item.running_check().is_some() || is_in_turn(Job::Work(item.id));
    world.tasks.items_in(whole, Status::Working).filter(is_running).nth(most - 1).is_none()
}

/// Refuses to redo an item on its own where its stage would not take it up, or later ones are at work.
pub(crate) fn require_live_stage(world: &World<'_>, task: &Task) -> Result<()> {
    let Some(Task { id, status, .. }) = task.whole().map(|whole| world.task(whole)) else { return Ok(()) };
    if matches!(status, Status::Failed | Status::Canceled) {
        refuse!(
            Conflict,
            "{} is an item of {id}, which is {status}. Retrying a failed stage tries all its failed items again.",
            task.id
        );
    }
    let mut at_work = later_stages(&world.tasks, *id);
    at_work.retain(|later| {
        !world.task(*later).status.has_ended() && world.task(*later).status != Status::Blocked
    });
    if !at_work.is_empty() {
        refuse!(
            Conflict,
            "{} cannot be redone while {} build on its stage. Let them end first.",
            task.id,
            list(at_work)
        );
    }
    Ok(())
}

/// What was built on a stage's results is redone when one of its items is.
pub(crate) fn keep_items_in_step<'a>(cx: &mut impl WritesTasks<'a>, event: &Event) {
    let Event::Task(TaskEvent::Moved { id, from, to, .. }) = *event else { return };
    let Some(whole) = cx.task(id).whole() else { return };
    if to.is_about_to_start() && cx.task(whole).status == Status::Completed {
        cx.move_task(whole, Transition::Begin { why: &format!("{id} is being redone") });
        match from {
            Status::Failed => hold_later_stages(cx, whole),
            _ => drop(reblock_later_stages(cx, whole)),
        }
        block_dependents(cx, whole);
    } else if to == Status::Completed && cx.task(whole).flow.is_built_on {
        cx.edit_task(whole, Edit::Flow(&|flow| flow.is_built_on = false));
        reblock_later_stages(cx, whole);
    }
}

/// In a resumed run, the items that a stage went on without are tried again.
pub(crate) fn reopen_gaps<'a>(cx: &mut impl WritesTasks<'a>, run: RunId) {
    for id in cx.tasks.by().stage.all(&run) {
        let is_whole = cx.task(id).flow.kind == Kind::FanOut && cx.task(id).status == Status::Completed;
        if !is_whole || cx.tasks.count_items(id, &[Status::Blocked]) == 0 {
            continue;
        }
        cx.move_task(id, Transition::Block { redone: id });
        hold_later_stages(cx, id);
        block_dependents(cx, id);
    }
}

/// While a stage tries for its missing items, no later stage starts. What is finished stands, unless one of
/// those items completes.
fn hold_later_stages<'a>(cx: &mut impl WritesTasks<'a>, whole: TaskId) {
    cx.edit_task(whole, Edit::Flow(&|flow| flow.is_built_on = true));
    for later in later_stages(&cx.tasks, whole) {
        cx.edit_task(later, Edit::DependOn(whole));
        if cx.task(later).status.is_about_to_start() {
            cx.move_task(later, Transition::Hold { feedback: None });
        }
    }
}
