//! The state of teams, runs and tasks, in words.

use std::cmp::Reverse;

use super::halts::{delay_of, halt_of, provider_awaited};
use super::hand_over::obstacle;
use super::pages::{is_one_page, result_command};
use super::{costs, notices, proposals};
use crate::base::ids::{RunId, TaskId};
use crate::base::refusal::Result;
use crate::base::text::{count, is_longer_than, list, one_line};
use crate::chat::rights::{Asker, Claim};
use crate::protocol::Origin;
use crate::teams::branches::{Lane, Place};
use crate::teams::callers;
use crate::teams::config::Team;
use crate::teams::context::World;
use crate::teams::runs::Run;
use crate::teams::tasks::{Kind, Status, Task, Waiting};
use crate::teams::terms::Job;
use crate::teams::turns::{DutyState, Session};

const TASKS_SHOWN: usize = 30;
const RUNS_SHOWN: usize = 5;
const NOTE_CHARS: usize = 200;

pub(crate) fn status_of(task: &Task) -> &'static str {
    if task.flow.is_skipped || task.flow.is_waived { "SKIPPED" } else { task.shown_status().as_str() }
}

/// What a task waits for, or how it ended.
pub(crate) fn explain_status(world: &World<'_>, task: &Task) -> String {
    let (id, assignee) = (task.id, &task.assignee);
    let failure = task.failure.as_ref().filter(|_| task.status.has_ended());
    let whole = failure.or(task.message.as_ref()).map_or("", |note| note.trim());
    let rest = is_longer_than(whole, NOTE_CHARS).then(|| format!(" ({} has it all.)", result_command(id)));
    let note = one_line(whole, NOTE_CHARS) + &rest.unwrap_or_default();
    let state = world.duties.get(&Job::Work(id)).map(|duty| duty.state);
    match (task.status, &task.waiting, state) {
        (Status::InReview, Some(Waiting::Person), _) => {
            format!("It waits for a person to send /team approve {id} or /team reject {id}.")
        }
        (_, Some(Waiting::Person), _) => {
            format!("It waits for a person to send /team answer {id}. The question: {note}")
        }
        (_, Some(Waiting::Approver(name)), _) => format!("It waits for {name} to approve it."),
        (_, Some(Waiting::Member { name, .. }), _) => format!("It waits for {name} to answer: {note}"),
        (_, Some(Waiting::Check { .. }), _) => "It waits for the verify command.".to_owned(),
        (_, Some(Waiting::Command { .. }), _) => "Its command is running.".to_owned(),
        (_, Some(Waiting::Launch), _) | (_, None, Some(DutyState::Queued))
            if world.runs[&task.run].plan_needs_approval =>
        {
            "It waits for the plan to be approved.".to_owned()
        }
        (_, Some(Waiting::Launch), _) if world.runs[&task.run].is_paused_by_person() => {
            "Its command starts when the run is resumed.".to_owned()
        }
        (_, Some(Waiting::Launch), _) => world
            .operations
            .obstacle_in(task.run)
            .map_or_else(|| "Its command is about to start.".to_owned(), obstacle),
        (_, Some(Waiting::Merge { is_cleared }), _) => match world.operations.obstacle_in(task.run) {
            Some(cause) => obstacle(cause),
            None if *is_cleared => "It has passed, and is about to be put on the run's branch.".to_owned(),
            None => "It waits to be committed, merged with the run's branch and checked.".to_owned(),
        },
        (_, Some(Waiting::Workspace), _) => {
            format!("It waits for the verify command, which starts when {assignee}'s workspace is free.")
        }
        (_, Some(Waiting::Orchestrator { .. }), _) => {
            format!("It waits for the orchestrator to decide on: {note}")
        }
        (Status::InReview, ..) => {
            format!("It waits for the end of {assignee}'s turn, which may give its result.")
        }
        (Status::Blocked, ..) if task.flow.is_waived => "A person has skipped it.".to_owned(),
        (Status::Blocked, ..) if task.whole().is_some() => {
            format!("It waits for its stage, {}, to start it.", task.node())
        }
        (Status::Working, ..) if task.flow.kind == Kind::FanOut => {
            let (done, all) =
                (world.tasks.count_items(id, &[Status::Completed]), world.tasks.by().items.count(&id));
            format!("It waits for its items: {done} of {all} are completed.")
        }
        (Status::Completed, ..) if task.flow.is_skipped => format!("It was skipped, since {note}."),
        (Status::Blocked, ..) => {
            let dependencies = task.depends_on.iter().filter_map(|id| world.tasks.get(id));
            let open = dependencies.filter(|other| other.status != Status::Completed);
            format!(
                "It waits for {}.",
                list(open.map(|other| format!("{} ({}, {})", other.id, other.short_name(), other.status)))
            )
        }
        (Status::Completed, ..) => format!("{} completed it.", task.doer()),
        (Status::Failed, ..) => format!("It failed: {note}"),
        (Status::Canceled, ..) if task.failure.is_some() => {
            format!("It failed and was given up: {note}")
        }
        (Status::Canceled, ..) if task.dropped => format!("It was canceled: {note}"),
        (Status::Canceled, ..) => {
            "It was canceled with its run, or with a task that it depends on.".to_owned()
        }
        (_, _, Some(DutyState::Delayed(until))) => {
            format!("It is tried again in {} s, because {note}", until.since(world.uptime()).div_ceil(1000))
        }
        (_, _, Some(DutyState::Queued)) if world.teams.is_held(&world.runs[&task.run].team, assignee) => {
            notices::held(&world.runs[&task.run].team, assignee)
        }
        (_, _, Some(DutyState::Queued))
            if awaits_worktree(world, task) && !world.runs[&task.run].is_queued =>
        {
            let waits = || "It waits for its worktree to be made ready.".to_owned();
            world.operations.obstacle_in(task.run).map_or_else(waits, obstacle)
        }
        (_, _, Some(DutyState::Queued)) => {
            let run = &world.runs[&task.run];
            let outage = || world.outage_holding(run.id, assignee).map(|it| provider_awaited(world, run, it));
            let delay = || if run.is_queued { delay_of(world, run) } else { outage() };
            halt_of(world, run)
                .or_else(delay)
                .unwrap_or_else(|| format!("It waits for {assignee} to be free."))
        }
        (_, _, Some(DutyState::Asleep(until))) => {
            format!(
                "It waits until {}, as {assignee} asked: {note}",
                world.config.teams.budget.zone.show(until.at)
            )
        }
        _ => format!("{assignee} is working on it."),
    }
}

fn awaits_worktree(world: &World<'_>, task: &Task) -> bool {
    world.branches.get(&task.run).is_some_and(|branch| branch.head.is_none())
        || world.operations.get(&Lane::Worktree(Place::of_task(task.run, task.id))).is_some()
}

/// What a run waits for a person to do, a sentence or two for each.
pub(crate) fn needs_from_person<'s>(world: &'s World<'_>, run: &'s Run) -> impl Iterator<Item = String> + 's {
    let held = run.held_up_by.iter().filter(|_| run.end.is_none());
    let tasks = world.tasks.by().for_person.iter(&run.id);
    halt_of(world, run)
        .into_iter()
        .chain(proposals::awaited(run))
        .chain(world.operations.obstacle_in(run.id).map(obstacle))
        .chain(held.map(|member| notices::held(&run.team, member)))
        .chain(tasks.map(|id| status_line(world, *id)))
}

fn status_line(world: &World<'_>, id: TaskId) -> String {
    format!("{}: {}", world.task(id).id_and_name(), explain_status(world, world.task(id)))
}

pub(crate) fn explain_task(world: &World<'_>, task: &Task) -> String {
    let Task { id, assignee, placement, .. } = task;
    let (title, status) = (task.title(120), status_of(task));
    format!(
        "{id} ({title}) is {status}. {}\nAssigned to {assignee} ({}): {}",
        explain_status(world, task),
        placement.reason,
        placement.explanation
    )
}

pub(crate) fn list_teams(world: &World<'_>, asker: Asker<'_>) -> String {
    let teams = world.config.teams;
    let line = |team: &Team| {
        let mode =
            team.orchestrator.as_ref().map_or("peer".to_owned(), |lead| format!("orchestrator {lead}"));
        let working = latest_first(world, callers::working_runs(world, asker, &team.name));
        let state = match &team.not_ready {
            _ if !working.is_empty() => format!("Working on {}.", list(working)),
            Some(obstacle) => obstacle.clone(),
            None => "Idle.".to_owned(),
        };
        let about = one_line(team.description.trim_end_matches('.'), 120);
        format!("{} ({mode}, {}): {about}. {state}", team.name, count(team.members.len(), "member"))
    };
    let disabled = teams.disabled.iter().map(|(name, errors)| format!("{name} is disabled: {errors}"));
    let elsewhere = world
        .config
        .problems
        .iter()
        .filter(|problem| !problem.path.starts_with("teams.") && !problem.path.starts_with("teams["));
    let lines = teams
        .valid
        .iter()
        .map(line)
        .chain(disabled)
        .chain(elsewhere.take(5).map(|problem| format!("Config error: {problem}")));
    match lines.collect::<Vec<_>>() {
        none if none.is_empty() => {
            "No team is configured. Add one under plugins.entries.troupe.config.teams.".to_owned()
        }
        lines => lines.join("\n"),
    }
}

/// Orders live runs for a list that may be cut: those in a turn, then those that last began or asked.
pub(super) fn latest_first(world: &World<'_>, mut runs: Vec<RunId>) -> Vec<RunId> {
    runs.sort_by_cached_key(|id| {
        let run = &world.runs[id];
        let asked = world.tasks.by().for_person.iter(id).map(|task| world.task(*task).updated_at);
        let latest = asked
            .chain(run.paused_since())
            .chain(run.open_proposal().map(|it| it.since))
            .fold(run.started_at, Ord::max);
        Reverse((world.sessions.by().running_in_run.any(id), latest, *id))
    });
    runs
}

/// The boards if a chat has room for them, and otherwise a line for each of their `runs`.
pub(crate) fn boards_or_lines(world: &World<'_>, boards: String, runs: Vec<RunId>) -> String {
    if runs.len() < 2 || is_one_page(&boards) {
        return boards;
    }
    let line = |id: &RunId| {
        let run = &world.runs[id];
        let need = if world.waits_for_person(*id) { " It waits for a person." } else { "" };
        format!("{} {id}: {}. {}{need}", run.team, one_line(&run.goal, 60), notices::tally(world, *id))
    };
    let heading = format!("{} are under way. /team status with an id shows one.", count(runs.len(), "run"));
    Vec::from_iter([heading].into_iter().chain(latest_first(world, runs).iter().map(line))).join("\n")
}

/// The boards of a team's working runs, or of its last one.
pub(crate) fn team_board(world: &World<'_>, asker: Asker<'_>, team: &Team) -> Result<String> {
    let mut ids = latest_first(world, callers::working_runs(world, asker, &team.name));
    if ids.is_empty() {
        ids.extend(callers::last_ended_run(world, asker, &team.name)?);
    }
    let mut boards = Vec::new();
    for id in ids.iter().take(RUNS_SHOWN) {
        boards.extend(world.load_run(*id)?.map(|run| run_board(world, &run)).transpose()?);
    }
    boards.extend((ids.len() > RUNS_SHOWN).then(|| format!("Also working: {}.", list(&ids[RUNS_SHOWN..]))));
    if boards.is_empty() {
        let members = list(team.members.iter().map(|member| &member.name));
        let state = team.not_ready.as_deref().unwrap_or("It has had no run here yet.");
        boards.push(format!("{}: {members}. {state}", team.name));
    }
    Ok(boards_or_lines(world, boards.join("\n\n"), ids))
}

pub(crate) fn run_board(world: &World<'_>, run: &Run) -> Result<String> {
    let mut lines = vec![format!("{} {} {}: {}", run.team, run.id, run.status(), one_line(&run.goal, 120))];
    lines.extend(
        run.end.as_ref().and_then(|end| Some(format!("Because {}", one_line(end.reason.as_ref()?, 300)))),
    );
    lines.extend(world.branches.get(&run.id).map(|branch| format!("Branch: {}", branch.name())));
    let total: usize = world.task_counts(run).values().sum();
    // In a long run, what is moving matters more than what came first.
    let mut ids: Vec<_> = world.tasks.by().active(run.id).take(TASKS_SHOWN).collect();
    let others: Vec<_> = world
        .task_ids(run, &Status::ALL, TaskId(0))
        .filter(|id| !ids.contains(id))
        .take(TASKS_SHOWN - ids.len())
        .collect();
    ids.extend(others);
    ids.sort();
    for id in &ids {
        lines.extend(
            world
                .load_task(*id)?
                .map(|task| format!("{id} {} {}: {}", status_of(&task), task.doer(), task.title(50))),
        );
    }
    lines.extend((total > ids.len()).then(|| format!("And {} more.", total - ids.len())));
    lines.extend(needs_from_person(world, run).take(TASKS_SHOWN));
    lines.extend(delay_of(world, run));
    let asleep = world.duties.by().asleep.iter(&run.id).filter_map(Job::task).take(RUNS_SHOWN);
    lines.extend(asleep.map(|id| status_line(world, id)));
    let busy = world.sessions.by().running_in_run.iter(&run.id).map(|id| &world.sessions[id].member);
    lines.extend(
        world.sessions.by().running_in_run.any(&run.id).then(|| format!("In a turn: {}.", list(busy))),
    );
    let usage = run.usage.iter().map(|(name, used)| {
        format!("{name} {} and {} tokens", count(used.turns as usize, "turn"), used.tokens)
    });
    lines.push(format!("Used: {}.", list(usage)));
    lines.extend(costs::run_line(world, run));
    Ok(lines.join("\n"))
}

/// What a requester's prompt is told of the runs that its session started, so that compaction
/// cannot make it forget them. Members have theirs in each wake.
pub(crate) fn prompt_context(world: &World<'_>, origin: &Origin) -> Option<String> {
    let session = origin.session.as_deref().filter(|session| Session::member_part(session).is_none())?;
    let own = world
        .runs
        .rows()
        .filter(|run| run.end.is_none() && run.origin.session.as_deref() == Some(session))
        // Several people's direct chats may share one session.
        .filter(|run| world.config.asker(origin).claim_to(&run.origin) > Claim::None);
    let line = |run: &Run| {
        let waiting: String =
            needs_from_person(world, run).take(RUNS_SHOWN).map(|need| format!(" {need}")).collect();
        format!("- Team {}, run {}: {}{waiting}", run.team, run.id, one_line(&run.goal, 200))
    };
    let own = latest_first(world, own.map(|run| run.id).collect());
    let (shown, rest) = own.split_at(own.len().min(RUNS_SHOWN));
    let more = (!rest.is_empty()).then(|| format!("- Also: {}.", list(rest)));
    let lines: Vec<_> = shown.iter().map(|id| line(&world.runs[id])).chain(more).collect();
    let heading = "Team runs that you started are under way. Their results will be posted here; do not start them again.";
    (!lines.is_empty()).then(|| format!("{heading}\n{}", lines.join("\n")))
}
