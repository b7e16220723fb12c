//! Posts to the requester's chat.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::pages::{fitted, leading_pages, result_command};
use super::sections::{bounded, fair_share};
use crate::base::ids::{RunId, TaskId};
use crate::base::limits::{ALLOWED_TOKENS, ALLOWED_TURNS, ITEMS_PER_STAGE};
use crate::base::name::Name;
use crate::base::text::{Text, count, is_longer_than, list, one_line, quoted};
use crate::protocol::{DeliverableKind, RunStatus};
use crate::teams::config::Team;
use crate::teams::context::World;
use crate::teams::runs::{Run, RunEnd};
use crate::teams::tasks::{Status, Task};

/// The result of a run that nobody sums up, which is put together from its last tasks' results and so is stored
/// a second time. Past this, it names the tasks that have the rest.
const RESULTS_CHARS: usize = 1_000_000;
const RESULTS_SHOWN: usize = 2 * ITEMS_PER_STAGE;
const UNREPORTED_CHARS: usize = 60_000;
const UNREPORTED_SHOWN: usize = 30;
const APPROVALS_CHARS: usize = 2000;
const APPROVALS_SHOWN: usize = 10;
/// The pages that are posted of a question, or of work to approve. The post names the command that gives the
/// rest.
const PAGES_POSTED: usize = 5;
const PLAN_SHOWN: usize = 20;

/// What a person is asked to decide.
pub(crate) struct Request {
    pub pages: Vec<String>,
    /// The first line alone.
    pub heading: String,
    /// How to reply.
    pub closing: String,
}

pub(crate) fn question(run: &Run, task: &Task, account: &str, takes_replies: bool) -> Request {
    let (id, about) = (task.id, task.title(80));
    let opening = format!("{} has a question about {id} ({about}):", task.doer());
    let ways = if takes_replies { "Reply to this message, or send" } else { "Reply with" };
    request(run, id, account, &opening, format!("{ways} /team answer {id} followed by your answer."))
}

pub(crate) fn approval(run: &Run, task: &Task, account: &str, instead_of: Option<&str>) -> Request {
    let (id, about) = (task.id, task.title(80));
    let why =
        instead_of.map(|why| format!(" The team's approver could not give it: {}.", one_line(why, 300)));
    let opening =
        format!("{id} ({about}) by {} needs your approval.{}", task.doer(), why.unwrap_or_default());
    request(run, id, account, &opening, how_to_decide(id))
}

pub(super) fn how_to_decide(id: impl Display) -> String {
    format!("Reply /team approve {id}, or /team reject {id} followed by what to change.")
}

/// Whoever decides should have all of it before them, so a long text takes several notices.
pub(super) fn request(run: &Run, id: impl Display, account: &str, opening: &str, closing: String) -> Request {
    let pages = leading_pages(account, PAGES_POSTED, &id);
    let notice = |(index, page): (usize, &String)| {
        let opening = if index == 0 { opening } else { &format!("{id}, continued:") };
        format!("{} {}: {opening}\n\n{page}", run.team, run.id)
    };
    let heading = format!(
        "{} {}: {}",
        run.team,
        run.id,
        opening.strip_suffix(':').map_or(opening.to_owned(), |it| format!("{it}."))
    );
    Request { pages: pages.iter().enumerate().map(notice).collect(), heading, closing }
}

pub(crate) fn no_summary(cause: &str) -> String {
    format!("The orchestrator gave no summary, because {cause}.")
}

pub(super) fn paused(run: &Run) -> String {
    let (id, used) = (run.id, run.total_usage());
    format!(
        "It has used {} and {} tokens, and is paused. /team resume {id} lets it spend as much again, and /team stop {id} ends it.",
        count(used.counted_turns() as usize, "turn"),
        used.tokens
    )
}

pub(crate) fn goes_on(run: &Run, team: &Team) -> String {
    let budget = team.workflow.budget;
    let turns = budget.max_turns.is_none().then(|| format!("{ALLOWED_TURNS} more turns"));
    let tokens =
        budget.max_tokens.is_none().then(|| format!("{} million more tokens", ALLOWED_TOKENS / 1_000_000));
    let next = Vec::from_iter(turns.into_iter().chain(tokens)).join(" or ");
    format!("{} {} goes on. It asks again after {next}.", run.team, run.id)
}

pub(crate) fn awaits_config(run: RunId) -> String {
    format!(
        "It stands still, because the config has an error, or no longer opens its team to its sender. It goes on by itself once the operator has fixed that, and /team stop {run} ends it."
    )
}

/// The start of something that a task holds, for a person, with the command that has the rest.
pub(crate) fn excerpt(text: &str, most: usize, id: TaskId) -> String {
    let rest = is_longer_than(text.trim(), most).then(|| format!(" ({} has it all)", result_command(id)));
    one_line(text, most) + &rest.unwrap_or_default()
}

pub(crate) fn held(team: &Name, member: &Name) -> String {
    format!("It waits for {member}, who is stopped. /team start {team}/{member} lets it go on.")
}

/// A task's result and deliverables.
pub(super) fn output(task: &Task) -> String {
    let none = match &task.flow {
        flow if flow.is_skipped => {
            return format!("It was skipped, since {}.", task.message.as_deref().unwrap_or_default());
        }
        flow if flow.is_output_lost => "(its command was cut off, and what it printed is lost)",
        _ if task.is_for_member() => task.message.as_deref().unwrap_or("(no result given)"),
        _ => "(its command printed nothing)",
    };
    let mut text = task.result.as_deref().unwrap_or(none).to_owned();
    if let Some(said) = task.said.joined() {
        text += &format!("\n\nSaid before handing in:\n{said}");
    }
    if !task.deliverables.is_empty() {
        text += &format!(
            "\nDeliverables: {}",
            Vec::from_iter(task.deliverables.iter().map(|item| one_line(&item.location, usize::MAX)))
                .join(", ")
        );
    }
    text
}

/// The result of a run that nobody summed up.
pub(super) fn results(tasks: &[&Task]) -> Option<String> {
    // Words cannot be part of JSON, so they come beside it.
    let output = |task: &Task| match task
        .message
        .as_ref()
        .filter(|_| task.flow.is_structured && task.approval.is_none())
    {
        Some(words) => format!("{}\n\n{words}", output(task)),
        None => output(task),
    };
    match tasks {
        [] => None,
        [only] => Some(output(only)),
        _ => {
            let (shown, rest) = tasks.split_at(tasks.len().min(RESULTS_SHOWN));
            let share = fair_share(shown.iter().map(|task| output(task).chars().count()), RESULTS_CHARS);
            let section = |task: &&Task| {
                format!(
                    "{} ({}, {}):\n{}",
                    task.title(80),
                    task.id,
                    task.doer(),
                    bounded(&output(task), share, &result_command(task.id))
                )
            };
            Some(
                Vec::from_iter(shown.iter().map(section).chain(more(rest.iter().map(|task| task.id))))
                    .join("\n\n"),
            )
        }
    }
}

/// Names the tasks that a notice has no room for.
fn more(ids: impl ExactSizeIterator<Item = TaskId>) -> Option<String> {
    let left = ids.len();
    (left > 0).then(|| format!("And {left} more: {}. /team result followed by an id gives each.", list(ids)))
}

/// New tasks, with who does each and what it waits for.
pub(super) fn plan(tasks: &[&Task], is_first: bool) -> String {
    let line = |task: &&Task| {
        let after = match &task.depends_on[..] {
            [] => String::new(),
            ids => format!(", after {}", list(ids)),
        };
        format!("- {}: {} ({}){after}\n", task.id, task.title(80), task.assignee)
    };
    let lines: String = tasks.iter().take(PLAN_SHOWN).map(line).collect();
    let more = (tasks.len() > PLAN_SHOWN).then(|| format!("And {} more.\n", tasks.len() - PLAN_SHOWN));
    format!("{}:\n{lines}{}", if is_first { "Plan" } else { "Added to the plan" }, more.unwrap_or_default())
}

/// What was said and never handed in, by who said it.
pub(super) fn unreported(of_lead: Option<(&Name, String)>, of_tasks: &[(&Task, String)]) -> Option<String> {
    let (shown, rest) = of_tasks.split_at(of_tasks.len().min(UNREPORTED_SHOWN));
    let share = fair_share(shown.iter().map(|(_, words)| words.chars().count()), UNREPORTED_CHARS);
    let of_tasks = shown.iter().map(|(task, words)| {
        (
            format!("{} ({}, {})", task.doer(), task.id, task.short_name()),
            bounded(words, share, &result_command(task.id)),
        )
    });
    let said = of_lead.map(|(lead, words)| (lead.to_string(), words)).into_iter().chain(of_tasks);
    let sections = said.map(|(who, words)| format!("What {who} said, and did not hand in:\n{words}"));
    let sections = Vec::from_iter(sections.chain(more(rest.iter().map(|(task, _)| task.id))));
    (!sections.is_empty()).then(|| sections.join("\n\n"))
}

pub(super) fn approvals(tasks: &[&Task]) -> String {
    let (shown, rest) = tasks.split_at(tasks.len().min(APPROVALS_SHOWN));
    let line = |task: &&Task| {
        let note = task.approval.as_ref()?;
        let text = bounded(&note.text, APPROVALS_CHARS / shown.len(), &result_command(task.id));
        Some(format!("{} approved {}, and adds: {text}", note.from.in_words(), task.id_and_name()))
    };
    let lines = shown.iter().filter_map(line).chain(more(rest.iter().map(|task| task.id)));
    lines.map(|line| format!("\n\n{line}")).collect()
}

/// A person has no tool to read a document with.
pub(super) fn documents(tasks: &[&Task]) -> String {
    let has_one = |task: &&&Task| task.deliverables.iter().any(|item| item.kind == DeliverableKind::Doc);
    let commands = Vec::from_iter(tasks.iter().filter(has_one).map(|task| result_command(task.id)));
    if commands.is_empty() {
        String::new()
    } else {
        format!("\n\nFor the documents, send {}", list(commands))
    }
}

pub(super) fn dropped_at_gate(tasks: &[&Task]) -> String {
    match tasks {
        [] => String::new(),
        _ => format!(
            "\n\nCanceled without having passed the gate: {}.",
            list(tasks.iter().map(|task| task.id_and_name()))
        ),
    }
}

/// For a live run.
pub(crate) fn tally(world: &World<'_>, run: RunId) -> String {
    tally_of(&world.tasks.by().counts(run), world.tasks.missing(run).count())
}

fn tally_of(counts: &BTreeMap<Status, usize>, skipped: usize) -> String {
    let done = counts.get(&Status::Completed).copied().unwrap_or(0) - skipped;
    let skipped = if skipped > 0 { format!(", and {skipped} skipped") } else { String::new() };
    format!("{done} of {} completed{skipped}.", count(counts.values().sum(), "task"))
}

pub(super) fn ending(
    run: &Run,
    (end, counts): (&RunEnd, BTreeMap<Status, usize>),
    unread: &[Text],
    (cost, parts): (Option<String>, [Option<String>; 3]),
    approvals: &str,
) -> String {
    let schedule = run.occasion.as_ref().map(|it| format!("Schedule {}: ", it.schedule)).unwrap_or_default();
    let (team, id) = (format!("{schedule}{}", run.team), run.id);
    let (tally, is_all_done) =
        (tally_of(&counts, end.waived.len()), counts.keys().all(|status| *status == Status::Completed));
    let reason = end.reason.as_deref().unwrap_or_default().trim_end_matches('.');
    let mut text = match end.status {
        RunStatus::Completed if is_all_done => format!("{team} {id} is complete."),
        RunStatus::Completed if counts.contains_key(&Status::Failed) => {
            format!(
                "{team} {id} is complete. {tally} It went on without {}.",
                count(counts[&Status::Failed], "failed item")
            )
        }
        RunStatus::Completed => format!("{team} {id} is complete. {tally} The rest were canceled."),
        RunStatus::Failed => {
            format!("{team} {id} failed: {reason}.\n{tally} /team resume {id} picks it up from there.")
        }
        _ if end.is_all_skipped() => {
            format!(
                "{team} {id} was canceled: {reason}.\n{tally} /team redo with a task's id has that done after all."
            )
        }
        _ => {
            format!("{team} {id} was canceled: {reason}.\n{tally} /team resume {id} picks it up from there.")
        }
    };
    if !unread.is_empty() {
        text += &format!("\nNo member read what you added: {}.", list(unread.iter().map(|it| quoted(it))));
    }
    if end.result.is_none()
        && counts.get(&Status::Completed).is_some_and(|it| *it > end.waived.len())
        && end.status != RunStatus::Completed
    {
        text += &format!(" {} lists the completed work.", result_command(id));
    }
    text.extend(cost.map(|cost| format!("\nCost: {cost}.")));
    text.extend(parts.into_iter().flatten().map(|part| format!("\n\n{part}")));
    fitted(
        text + approvals,
        &format!("{} has the result, and /team status {id} the tasks.", result_command(id)),
    )
}
