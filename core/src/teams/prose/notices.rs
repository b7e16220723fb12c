//! Posts to the requester's chat.

use super::sections::{bounded, fair_share};
use crate::name::Name;
use crate::teams::state::{Run, RunEnd, RunStatus, Task};
use crate::teams::status::Status;
use crate::text::{clip, count, list, one_line};

/// A generated result is cut to this, so that a large run does not flood the chat.
const RESULTS_CHARS: usize = 12_000;
const RESULTS_SHOWN: usize = 30;
const UNREPORTED_CHARS: usize = 60_000;
const PLAN_SHOWN: usize = 20;

pub(in crate::teams) fn question(run: &Run, task: &Task, lead_said: Option<&str>) -> String {
    let said = lead_said
        .map(|words| format!("\n\nThe orchestrator said:\n{}", clip(words, 3000)))
        .unwrap_or_default();
    let (id, question) = (task.id, clip(task.message.as_deref().unwrap_or_default(), 3000));
    format!(
        "{} {}: {} has a question about {id} ({}):\n\n{question}{said}\n\nReply with /team answer {id} followed by your answer.",
        run.team,
        run.id,
        task.assignee,
        one_line(&task.description, 80),
    )
}

pub(in crate::teams) fn approval(
    run: &Run,
    task: &Task,
    instead_of: Option<&str>,
    said: Option<&str>,
) -> String {
    let id = task.id;
    let why =
        instead_of.map(|why| format!(" The team's approver could not give it: {why}.")).unwrap_or_default();
    let said = said.map(|words| format!("\n\nThe approver said:\n{}", clip(words, 3000))).unwrap_or_default();
    format!(
        "{} {}: {id} ({}) by {} needs your approval.{why}\n\n{}{said}\n\nReply /team approve {id}, or /team reject {id} followed by what to change.",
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
    if let Some(said) = task.said.joined() {
        text += &format!("\n\nSaid before handing in:\n{}", clip(&said, most));
    }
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

/// New tasks, with who does each and what it waits for.
pub(in crate::teams) fn plan(tasks: &[&Task], is_first: bool) -> String {
    let line = |task: &&Task| {
        let after = match &task.depends_on[..] {
            [] => String::new(),
            ids => format!(", after {}", list(ids)),
        };
        format!("- {}: {} ({}){after}\n", task.id, one_line(&task.description, 80), task.assignee)
    };
    let lines: String = tasks.iter().take(PLAN_SHOWN).map(line).collect();
    let more = (tasks.len() > PLAN_SHOWN).then(|| format!("And {} more.\n", tasks.len() - PLAN_SHOWN));
    format!("{}:\n{lines}{}", if is_first { "Plan" } else { "Added to the plan" }, more.unwrap_or_default())
}

/// What was said and never handed in, by who said it.
pub(in crate::teams) fn unreported(said: &[(String, String)]) -> Option<String> {
    let shown = &said[..said.len().min(RESULTS_SHOWN)];
    let share = fair_share(shown.iter().map(|(_, words)| words.chars().count()), UNREPORTED_CHARS);
    let section = |(who, words): &(String, String)| {
        format!(
            "What {who} said, and did not hand in:\n{}",
            bounded(words, share, "A team_task query for the task")
        )
    };
    let more = (said.len() > shown.len())
        .then(|| format!("And {} more, which team_task query has.", said.len() - shown.len()));
    (!said.is_empty()).then(|| Vec::from_iter(shown.iter().map(section).chain(more)).join("\n\n"))
}

pub(in crate::teams) fn approvals<'t>(tasks: impl Iterator<Item = &'t Task>) -> String {
    let line = |task: &Task| {
        let note = task.approval.as_ref()?;
        Some(format!(
            "\n\n{} approved {}, and adds: {}",
            note.from.in_words(),
            task.id,
            clip(&note.text, 2000)
        ))
    };
    tasks.filter_map(line).take(RESULTS_SHOWN).collect()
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
