//! Starts a stage's items as there is room, and ends the stage when they have ended.

use crate::base::ids::{RunId, TaskId};
use crate::base::refusal::{Result, refuse};
use crate::base::text::{count, list, one_line};
use crate::teams::context::{Event, World, WritesRuns, WritesTasks};
use crate::teams::staffing;
use crate::teams::tasks::{Edit, Kind, Status, Task, TaskEvent, Transition};
use crate::teams::terms::Job;
use crate::teams::workflow::dependents::block_dependents;
use crate::teams::workflow::escalation::fail_unworkable;
use crate::teams::workflow::order::later_stages;
use crate::teams::workflow::rework::{fail_task, reblock_later_stages};

const STARTED: [Status; 3] = [Status::Pending, Status::Working, Status::RevisionRequested];
/// These wait for someone's word, and leave their room to others meanwhile.
const WAITING: [Status; 2] = [Status::InputRequired, Status::InReview];

/// Says whether anything moved.
pub(super) fn gather<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), id: TaskId) -> bool {
    let Some(whole) = Some(cx.task(id)).filter(|task| task.status == Status::Working) else { return false };
    let (stage, run) = (cx.stage_of(whole).filter(|stage| stage.for_each.is_some()), whole.run);
    let count_of = |statuses: &[Status]| cx.tasks.count_items(id, statuses);
    let is_lost = stage.is_none_or(|stage| count_of(&[Status::Failed]) > stage.max_failures);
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
            fail_task(cx, id, &cause, false);
        }
        Some(_) => {
            cx.edit_task(id, Edit::Result(&summary(cx, id)));
            cx.move_task(id, Transition::Complete { why: "its items have ended" });
        }
    }
    true
}

fn failures(world: &World<'_>, whole: TaskId) -> String {
    let (failed, all) =
        (world.tasks.count_items(whole, &[Status::Failed]), world.tasks.by().items.count(&whole));
    format!("{failed} of {} failed", count(all, "item"))
}

fn causes(world: &World<'_>, whole: TaskId) -> String {
    let cause = |item: &Task| {
        let cause = one_line(item.failure.as_deref().or(item.message.as_deref()).unwrap_or_default(), 250);
        format!("{} {}: {cause}", item.id, one_line(&item.description, 80))
    };
    list(
        [Status::Failed, Status::Canceled]
            .into_iter()
            .flat_map(|status| world.tasks.items_in(whole, status))
            .map(cause),
    )
}

/// The results stay with the items.
fn summary(world: &World<'_>, whole: TaskId) -> String {
    match (world.tasks.count_items(whole, &[Status::Completed]), world.tasks.by().items.count(&whole)) {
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
    let is_running =
        |item: &&Task| item.running_check().is_some() || world.duties.is_active(&Job::Work(item.id));
    world.tasks.items_in(whole, Status::Working).filter(is_running).nth(most - 1).is_none()
}

/// Refuses to redo an item on its own where its stage would not take it up.
pub(crate) fn require_live_stage(world: &World<'_>, task: &Task) -> Result<()> {
    match task.whole().map(|whole| world.task(whole)) {
        Some(Task { id, status: status @ (Status::Failed | Status::Canceled), .. }) => refuse!(
            Conflict,
            "{} is an item of {id}, which is {status}. Retrying a failed stage tries all its failed items again.",
            task.id
        ),
        _ => Ok(()),
    }
}

/// What was built on a stage's results is redone when one of its items is.
pub(crate) fn keep_items_in_step<'a>(cx: &mut impl WritesTasks<'a>, event: &Event) {
    let Event::Task(TaskEvent::Moved { id, to, .. }) = *event else { return };
    let Some(whole) = cx.task(id).whole() else { return };

    if to.is_about_to_start() && cx.task(whole).status == Status::Completed {
        cx.move_task(whole, Transition::Begin { why: &format!("{id} is being redone") });
        reblock_later_stages(cx, whole);
        block_dependents(cx, whole);
    } else if to == Status::Completed && cx.task(whole).flow.is_built_on {
        cx.edit_task(whole, Edit::Flow(&|flow| flow.is_built_on = false));
        reblock_later_stages(cx, whole);
    }
}

/// In a resumed run, the items that a stage went on without are tried again. What is unfinished waits for them.
/// What is finished stands, unless one of them now completes.
pub(crate) fn reopen_gaps<'a>(cx: &mut impl WritesTasks<'a>, run: RunId) {
    for id in cx.tasks.by().stage.all(&run) {
        let is_whole = cx.task(id).flow.kind == Kind::FanOut && cx.task(id).status == Status::Completed;
        if !is_whole || cx.tasks.count_items(id, &[Status::Blocked]) == 0 {
            continue;
        }
        cx.move_task(id, Transition::Block { redone: id });
        cx.edit_task(id, Edit::Flow(&|flow| flow.is_built_on = true));
        for later in later_stages(&cx.tasks, id) {
            cx.edit_task(later, Edit::DependOn(id));
            if cx.task(later).status.is_about_to_start() {
                cx.move_task(later, Transition::Hold { feedback: None });
            }
        }
        block_dependents(cx, id);
    }
}
