//! How other tasks ended, for whoever builds on them, reviews them or sums up.

use std::borrow::Cow;

use super::changes::files_of;
use super::notices;
use super::sections::{Sections, bounded, fair_share};
use crate::base::ids::TaskId;
use crate::base::quoting::{after_label, as_data};
use crate::base::text::{Text, clip, is_longer_than, one_line};
use crate::teams::context::World;
use crate::teams::tasks::{Status, Task};
use crate::teams::workflow;

/// What the results that a task builds on may take together in its briefing.
const RESULTS_CHARS: usize = 24_000;
/// How many of those results are shown. They are the last ones.
const RESULTS_SHOWN: usize = 60;
/// What they may take together if some are the items of a list. All of them are then shown.
const JOINED_CHARS: usize = 300_000;
const REMARK_CHARS: usize = 2000;
/// How the lines start that follow a result.
const LABELS: [&str; 3] = ["notefrom", "approvedby", "fileschanged:"];

/// A few words for a task, which do not repeat the goal.
pub(super) fn title_of(world: &World<'_>, task: &Task, most: usize) -> String {
    match task.stage.as_ref().filter(|_| task.whole().is_none()) {
        Some(stage) => format!("stage {stage}"),
        None if task.description == world.runs[&task.run].goal => "the goal".to_owned(),
        None => one_line(&task.description, most),
    }
}

/// The tasks that have a task's results. For a stage with a list, those are its completed items, in order, and
/// then the stage itself if it has something to say of the others.
pub(super) fn holders_of<'w>(world: &'w World<'_>, task: &'w Task) -> impl Iterator<Item = &'w Task> {
    let (done, all) =
        (world.tasks.count_items(task.id, &[Status::Completed]), world.tasks.by().items.count(&task.id));
    world.tasks.items_in(task.id, Status::Completed).chain((done < all || all == 0).then_some(task))
}

/// The tasks whose results this one is given, each with its text. An item is not given the list that it is from.
pub(super) fn results_built_on<'w>(world: &'w World<'_>, task: &Task) -> Vec<(&'w Task, String)> {
    let sources = task.whole().map_or(&[][..], |whole| &world.task(whole).flow.sources);
    let results = |input: &'w Task| match sources.iter().find(|(source, _)| *source == input.id) {
        Some((_, Some(rest))) => vec![(input, rest.to_string())],
        Some(_) if remarks(input, 1).is_empty() => Vec::new(),
        Some(_) => vec![(input, "The list that your item is from.".to_owned())],
        None => holders_of(world, input).map(|holder| (holder, outcome(holder))).collect(),
    };
    workflow::inputs_of(&world.tasks, task).into_iter().flat_map(|id| results(world.task(id))).collect()
}

pub(super) fn add_results_built_on(world: &World<'_>, message: &mut Sections, task: &Task) {
    add_outcomes(world, message, "Results that it builds on", &results_built_on(world, task));
}

pub(super) fn add_results(world: &World<'_>, message: &mut Sections, title: &str, ids: &[TaskId]) {
    let outcomes = Vec::from_iter(ids.iter().map(|id| (world.task(*id), outcome(world.task(*id)))));
    add_outcomes(world, message, title, &outcomes);
}

fn add_outcomes(world: &World<'_>, message: &mut Sections, title: &str, all: &[(&Task, String)]) {
    // Whoever joins a list is there to read all of it.
    let has_items = all.iter().any(|(task, _)| task.whole().is_some());
    let (most, room) = if has_items { (usize::MAX, JOINED_CHARS) } else { (RESULTS_SHOWN, RESULTS_CHARS) };
    // The last tasks are the ones that build on the rest.
    let shown = &all[all.len().saturating_sub(most)..];
    let remarks_share = (room / shown.len().max(1) / 2).min(REMARK_CHARS);
    let share = fair_share(shown.iter().map(|(_, text)| text.chars().count()), room);
    let entry = |(task, text): &(&Task, String)| {
        let status = match task.status {
            _ if task.flow.is_skipped => "skipped",
            _ if task.is_unrepaired_failure() => Status::Failed.as_str(),
            status => status.as_str(),
        };
        let body = with_remarks(&bounded(text, share, &query_for(task)), task, remarks_share)
            + &clip(&files_of(world, task), remarks_share);
        format!("### {} ({}), by {}: {status}\n{body}", task.id, title_of(world, task, 100), task.doer())
    };
    let left_out = (all.len() > shown.len())
        .then(|| format!("{} tasks are left out. team_task query lists them.", all.len() - shown.len()));
    message.add(title, &Vec::from_iter(left_out.into_iter().chain(shown.iter().map(entry))).join("\n"));
}

/// Its output, or why it has none and what was said all the same.
pub(super) fn outcome(task: &Task) -> String {
    if matches!(task.status, Status::Completed | Status::InReview) {
        return notices::output(task);
    }
    let cause = task.failure.as_deref().or(task.message.as_deref()).unwrap_or_default();
    let said = task
        .unreported()
        .filter(|said| said != cause)
        .map(|said| format!("\nWhat it said, and did not hand in:\n{said}"));
    cause.to_owned() + &said.unwrap_or_default()
}

/// For a model. Neither the result nor a remark can pass for another remark.
pub(super) fn with_remarks(result: &str, task: &Task, most: usize) -> String {
    as_data(result, &LABELS).into_owned() + &remarks_as(task, most, after_label)
}

/// The caveats of its author and its approver. They stand apart, so that cutting a long result keeps them.
pub(super) fn remarks(task: &Task, most: usize) -> String {
    remarks_as(task, most, |text| text.into())
}

fn remarks_as(task: &Task, most: usize, shown: fn(&str) -> Cow<'_, str>) -> String {
    if !matches!(task.status, Status::Completed | Status::InReview) {
        return String::new();
    }
    let own = task.message.as_ref().filter(|message| {
        task.result.is_some() && task.approval.as_ref().is_none_or(|note| note.text != **message)
    });
    let own = own.map(|message| (format!("Note from {}", task.assignee), message));
    let approval = task
        .approval
        .as_ref()
        .map(|note| (format!("Approved by {}, who adds", note.from.in_words()), &note.text));
    let line = |(label, text): (String, &Text)| {
        let rest = if is_longer_than(text, most) {
            format!(" ({} has it all.)", query_for(task))
        } else {
            String::new()
        };
        format!("\n{label}: {}{rest}", shown(&clip(text, most)))
    };
    own.into_iter().chain(approval).map(line).collect()
}

pub(super) fn query_for(task: &Task) -> String {
    format!("team_task query with task_id {}", task.id)
}
