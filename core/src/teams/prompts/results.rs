//! How other tasks ended, for whoever builds on them, reviews them or sums up.

use super::changes::files_of;
use super::notices;
use super::sections::{Sections, as_data, bounded, fair_share};
use crate::base::ids::TaskId;
use crate::base::text::{Text, clip, is_longer_than, one_line};
use crate::teams::context::World;
use crate::teams::tasks::{Status, Task};

/// What the results in one briefing may take in all, and how many of them it shows.
const RESULTS_CHARS: usize = 24_000;
const RESULTS_SHOWN: usize = 60;
const REMARK_CHARS: usize = 2000;

/// A few words for a task, which do not repeat the goal.
pub(super) fn title_of(world: &World<'_>, task: &Task, most: usize) -> String {
    match &task.stage {
        Some(stage) => format!("stage {stage}"),
        None if task.description == world.runs[&task.run].goal => "the goal".to_owned(),
        None => one_line(&task.description, most),
    }
}

pub(super) fn add_results(world: &World<'_>, message: &mut Sections, title: &str, ids: &[TaskId]) {
    // The last tasks are the ones that build on the rest.
    let shown = &ids[ids.len().saturating_sub(RESULTS_SHOWN)..];
    let outcomes: Vec<_> = shown.iter().map(|id| (world.task(*id), outcome(world.task(*id)))).collect();
    let remarks_share = (RESULTS_CHARS / shown.len().max(1) / 2).min(REMARK_CHARS);
    let share = fair_share(outcomes.iter().map(|(_, text)| text.chars().count()), RESULTS_CHARS);
    let entry = |(task, text): &(&Task, String)| {
        let status = if task.is_unrepaired_failure() { Status::Failed } else { task.status };
        let body = bounded(text, share, &query_for(task))
            + &remarks(task, remarks_share)
            + &clip(&files_of(world, task), remarks_share);
        format!(
            "### {} ({}), by {}: {status}\n{}",
            task.id,
            title_of(world, task, 100),
            task.assignee,
            as_data(&body)
        )
    };
    let left_out = (ids.len() > shown.len())
        .then(|| format!("{} tasks are left out. team_task query lists them.", ids.len() - shown.len()));
    message.add(title, &Vec::from_iter(left_out.into_iter().chain(outcomes.iter().map(entry))).join("\n"));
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

/// The caveats of its author and its approver. They stand apart, so that cutting a long result keeps them.
pub(super) fn remarks(task: &Task, most: usize) -> String {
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
        format!("\n{label}: {}{rest}", clip(text, most))
    };
    own.into_iter().chain(approval).map(line).collect()
}

pub(super) fn query_for(task: &Task) -> String {
    format!("team_task query with task_id {}", task.id)
}
