//! Posts to the requester's chat.

use crate::name::Name;
use crate::teams::state::{Run, RunEnd, RunStatus, Task};
use crate::teams::status::Status;
use crate::text::{clip, count, list, one_line};

/// A generated result is cut to this, so that a large run does not flood the chat.
const RESULTS_CHARS: usize = 12_000;
const RESULTS_SHOWN: usize = 30;

pub(in crate::teams) fn question(run: &Run, task: &Task) -> String {
    let (id, question) = (task.id, clip(task.message.as_deref().unwrap_or_default(), 3000));
    format!(
        "{} {}: {} has a question about {id} ({}):\n\n{question}\n\nReply with /team answer {id} followed by your answer.",
        run.team,
        run.id,
        task.assignee,
        one_line(&task.description, 80),
    )
}

pub(in crate::teams) fn approval(run: &Run, task: &Task, instead_of: Option<&str>) -> String {
    let id = task.id;
    let why =
        instead_of.map(|why| format!(" The team's approver could not give it: {why}.")).unwrap_or_default();
    format!(
        "{} {}: {id} ({}) by {} needs your approval.{why}\n\n{}\n\nReply /team approve {id}, or /team reject {id} followed by what to change.",
        run.team,
        run.id,
        one_line(&task.description, 80),
        task.assignee,
        output(task, 3000),
    )
}

pub(in crate::teams) fn held(team: &Name, member: &Name) -> String {
    format!("It waits for {member}, who is stopped. /team start {team}/{member} lets it go on.")
}

/// A task's result and deliverables.
pub(super) fn output(task: &Task, most: usize) -> String {
    let mut text =
        clip(task.result.as_deref().or(task.message.as_deref()).unwrap_or("(no result given)"), most)
            .into_owned();
    if !task.deliverables.is_empty() {
        text += &format!(
            "\nDeliverables: {}",
            list(task.deliverables.iter().map(|item| one_line(&item.location, 300)))
        );
    }
    text
}

/// The result of a run that nobody summed up.
pub(in crate::teams) fn results(tasks: &[&Task]) -> Option<String> {
    match tasks {
        [] => None,
        [only] => Some(output(only, usize::MAX)),
        _ => {
            let shown = &tasks[..tasks.len().min(RESULTS_SHOWN)];
            let share = RESULTS_CHARS / shown.len();
            let section = |task: &&Task| {
                format!(
                    "{} ({}, {}):\n{}",
                    one_line(&task.description, 80),
                    task.id,
                    task.assignee,
                    output(task, share)
                )
            };
            let mut sections: Vec<_> = shown.iter().map(section).collect();
            sections.extend(
                (tasks.len() > shown.len()).then(|| format!("And {} more.", tasks.len() - shown.len())),
            );
            Some(sections.join("\n\n"))
        }
    }
}

pub(in crate::teams) fn ending(run: &Run, end: &RunEnd) -> String {
    let (team, id) = (&run.team, run.id);
    let counts = end.counts();
    let (done, total) = (counts.get(&Status::Completed).copied().unwrap_or(0), counts.values().sum());
    let tally = format!("{done} of {} completed.", count(total, "task"));
    let reason = end.reason.as_deref().unwrap_or_default().trim_end_matches('.');
    let mut text = match end.status {
        RunStatus::Completed if done == total => format!("{team} {id} is complete."),
        RunStatus::Completed => format!("{team} {id} is complete. {tally} The rest were canceled."),
        RunStatus::Failed => {
            format!("{team} {id} failed: {reason}.\n{tally} /team resume {id} picks it up from there.")
        }
        _ => {
            format!("{team} {id} was canceled: {reason}.\n{tally} /team resume {id} picks it up from there.")
        }
    };
    if let Some(result) = &end.result {
        text += &format!("\n\n{result}");
    }
    text
}
