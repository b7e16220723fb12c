//! Reads what follows `/team`. It refuses words that ask for nothing, and picks the run or task that the
//! sender can mean. The dispatch then checks their rights to it.

use super::help::VERBS;
use super::steering;
use super::words::{Asked, first_word, is_id, on_task, one};
use crate::base::ids::{RunId, TaskId};
use crate::base::limits::NAME_CHARS;
use crate::base::name::Name;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{fold, list, quoted, suggest};
use crate::chat::rights::{Asker, Claim};
use crate::protocol::teams::boards::{
    ExplainTask, ListLearnings, ListTeams, RemoveLearning, ShowAttempts, ShowOverview, ShowResult, ShowRun,
    ShowTeam,
};
use crate::protocol::teams::members::{HoldMember, ListMembers, ReleaseMember, ShowLog};
use crate::protocol::teams::projects::{ShipRun, ShowDiff};
use crate::protocol::teams::runs::{CancelRun, TellRun};
use crate::protocol::teams::schedules::{ListSchedules, ScheduleAction, SteerSchedule};
use crate::protocol::teams::tasks::Answer;
use crate::protocol::teams::{Subject, TeamCommand};
use crate::teams::callers;
use crate::teams::commands::finding::{
    latest_run_here, live_runs_of, named_team, reports_here, task_id, visible_run, visible_teams,
};
use crate::teams::context::World;
use crate::teams::runs::Run;

pub(super) fn read(world: &World<'_>, person: Asker<'_>, line: &str) -> Result<Asked> {
    let (word, rest) = first_word(line);
    let none = Subject::default;
    Ok(match fold(word).as_str() {
        "help" => Asked::Help,
        "" | "list" => one(none(), ListTeams),
        "status" if rest.is_empty() => one(none(), ShowOverview),
        "status" => board(world, rest),
        "why" => one(Subject::task(task_id(world, person, rest)?), ExplainTask),
        "result" => paged(world, person, ("result", rest), |page| ShowResult { page })?,
        // A team of one of these names came first.
        "diff" | "ship" | "schedules" | "show" | "redo" | "skip" | "pause" | "learnings"
            if world.config.teams.knows(line) =>
        {
            board(world, line)
        }
        "show" => paged(world, person, ("show", rest), |page| ShowAttempts { page })?,
        "diff" => diff(world, person, rest)?,
        "ship" => ship(rest)?,
        "schedules" => schedules(rest)?,
        "stop" => stop(world, person, rest)?,
        "tell" => tell(world, person, rest)?,
        "redo" => steering::redo(world, person, rest)?,
        "skip" => steering::skip(world, person, rest)?,
        "pause" => steering::pause(rest)?,
        "resume" => steering::resume(rest)?,
        "approve" => steering::approve(world, person, rest)?,
        "reject" => steering::reject(world, person, rest)?,
        "learnings" => learnings(world, person, rest)?,
        "answer" => on_task(rest, |answer| Answer { answer, attachments: Vec::new() }),
        "agents" if rest.is_empty() => one(none(), ListMembers),
        "agents" => one(Subject::team(rest), ListMembers),
        "logs" => one(Subject::member(rest), ShowLog),
        "start" => one(Subject::member(rest), ReleaseMember),
        "stop-agent" => one(Subject::member(rest), HoldMember),
        _ if world.config.teams.knows(line) || is_id(line) => board(world, line),
        _ => {
            let known = VERBS.into_iter().chain(world.config.team_names());
            refuse!(NotFound, "/team has no command or team {}. {}", quoted(word), suggest(word, known))
        }
    })
}

/// Whether it is an id, and no team has that name.
fn names_run(world: &World<'_>, name: &str) -> bool {
    is_id(name) && !world.config.teams.knows(name)
}

fn board(world: &World<'_>, name: &str) -> Asked {
    if names_run(world, name) { one(Subject::run(name), ShowRun) } else { one(Subject::team(name), ShowTeam) }
}

/// A run or a task, and then the number of a page.
fn paged<C: Into<TeamCommand>>(
    world: &World<'_>,
    person: Asker<'_>,
    (verb, words): (&str, &str),
    command: impl FnOnce(usize) -> C,
) -> Result<Asked> {
    let (name, rest) = first_word(words);
    let about = match RunId::parse(name) {
        Some(id) => Subject::run(id),
        None => match task_id(world, person, name)? {
            id if TaskId::parse(&id).is_some() => Subject::task(id),
            _ => refuse!(Invalid, "Say what to show: /team {verb} followed by the id of a run or a task."),
        },
    };
    Ok(one(about, command(page_number(rest)?)))
}

fn learnings(world: &World<'_>, person: Asker<'_>, words: &str) -> Result<Asked> {
    // A team's name may have spaces.
    let ends = words.match_indices(char::is_whitespace).map(|(at, _)| at).chain([words.len()]);
    let known = ends
        .take_while(|end| *end <= 4 * NAME_CHARS)
        .filter(|end| world.config.teams.knows(&words[..*end]))
        .last();
    let (name, rest) =
        known.map_or_else(|| first_word(words), |end| (&words[..end], words[end..].trim_start()));
    let is_team = known.is_some() || !(name.is_empty() || fold(name) == "remove");
    let (team, words) = match &visible_teams(world, person)[..] {
        _ if is_team => (name, rest),
        [only] => (only.name.as_str(), words),
        all => refuse!(
            Invalid,
            "Say which team: /team learnings followed by its name ({}).",
            list(all.iter().map(|it| &it.name))
        ),
    };
    let (word, number) = first_word(words);
    if fold(word) != "remove" {
        return Ok(one(Subject::team(team), ListLearnings { page: page_number(words)? }));
    }
    let id = number.trim_start_matches('#').parse().map_err(|_| {
        refusal!(
            Invalid,
            "Say which: /team learnings {team} remove followed by one number from /team learnings {team}."
        )
    })?;
    Ok(one(Subject::team(team), RemoveLearning { id }))
}

fn page_number(word: &str) -> Result<usize> {
    match word {
        "" => Ok(1),
        _ => word.parse().map_err(|_| refusal!(Invalid, "{} is not the number of a page.", quoted(word))),
    }
}

fn diff(world: &World<'_>, person: Asker<'_>, words: &str) -> Result<Asked> {
    let (name, rest) = first_word(words);
    let about = match RunId::parse(name) {
        Some(id) => Subject::run(id),
        None if TaskId::parse(name).is_some() => Subject::task(name),
        None if name.is_empty() => Subject::run(latest_in_a_project(world, person)?),
        None => refuse!(Invalid, "Say what to show: /team diff followed by the id of a run or a task."),
    };
    Ok(one(about, ShowDiff { page: page_number(rest)? }))
}

/// The newest run from this chat that has a branch.
fn latest_in_a_project(world: &World<'_>, person: Asker<'_>) -> Result<RunId> {
    if let Some(run) = latest_run_here(world, person, |run| Ok(world.load_branch(run.id)?.is_some()))? {
        return Ok(run.id);
    }
    refuse!(
        NotFound,
        "No recent run from this chat has worked in a project. Put the id of a run after /team diff."
    )
}

fn ship(words: &str) -> Result<Asked> {
    let (name, rest) = first_word(words);
    match fold(rest).as_str() {
        rest @ ("" | "anyway") if is_id(name) => {
            Ok(one(Subject::run(name), ShipRun { anyway: !rest.is_empty() }))
        }
        _ => refuse!(Invalid, "Say what to ship: /team ship followed by the id of a run."),
    }
}

fn schedules(words: &str) -> Result<Asked> {
    let (word, name) = first_word(words);
    let action = match fold(word).as_str() {
        "pause" => ScheduleAction::Pause,
        "resume" => ScheduleAction::Resume,
        "run" => ScheduleAction::Run,
        "" | "list" if name.is_empty() => return Ok(one(Subject::default(), ListSchedules { name: None })),
        _ => return Ok(one(Subject::default(), ListSchedules { name: Some(words.to_owned()) })),
    };
    if name.is_empty() {
        refuse!(
            Invalid,
            "Say which: /team schedules {word} followed by its name. /team schedules lists them."
        );
    }
    Ok(one(Subject::default(), SteerSchedule { name: name.to_owned(), action }))
}

fn stop(world: &World<'_>, person: Asker<'_>, name: &str) -> Result<Asked> {
    if name.is_empty() {
        refuse!(
            Invalid,
            "Say what to stop: /team stop followed by a team ({}) or a run.",
            list(world.config.team_names())
        );
    }
    if name.contains('/') {
        refuse!(Invalid, "/team stop cancels whole runs. For one member, use /team stop-agent.");
    }
    let runs = match names_run(world, name).then(|| visible_run(world, person, name)).transpose()? {
        Some(run) if run.end.is_some() => {
            refuse!(Conflict, "Run {} has already ended as {}.", run.id, run.status())
        }
        Some(run) => vec![run.id],
        None => callers::working_runs(world, person, &named_team(world, person, name)?.name),
    };
    // A team's name means their own runs. If they have none, the others' are refused with the reason.
    let (own, others): (Vec<_>, Vec<_>) =
        runs.into_iter().partition(|id| person.claim_to(&world.runs[id].origin) == Claim::Full);
    let runs = if own.is_empty() { others } else { own };
    if runs.is_empty() {
        refuse!(NotFound, "Team {name} has no run under way here.");
    }
    let command = CancelRun { reason: Some("it was stopped with /team stop".to_owned()) };
    Ok(Asked::Each(runs.into_iter().map(Subject::run).collect(), command.into()))
}

fn tell(world: &World<'_>, person: Asker<'_>, line: &str) -> Result<Asked> {
    let (word, rest) = first_word(line);
    let id = word.trim_end_matches([':', ',']);
    let (run, text) = match is_id(id) {
        true => (visible_run(world, person, id)?, rest),
        false => (only_working_run(world, person, word)?, line),
    };
    if run.end.is_some() {
        refuse!(
            Conflict,
            "Run {} has already ended as {}. /team redo with a task's id and your advice has that done again.",
            run.id,
            run.status()
        );
    }
    if text.is_empty() {
        refuse!(Invalid, "Say what to pass on: /team tell {} followed by it.", run.id);
    }
    let about = world.load_named_task(id)?.map(|task| format!("About {}: ", task.id_and_name()));
    Ok(one(
        Subject::run(run.id),
        TellRun { message: about.unwrap_or_default() + text, attachments: Vec::new() },
    ))
}

/// The run that a person means by naming none: the only one from this chat.
fn only_working_run(world: &World<'_>, person: Asker<'_>, first_word: &str) -> Result<Run> {
    let runs: Vec<_> = live_runs_of(world, person).collect();
    let here: Vec<_> = runs.iter().copied().filter(|run| reports_here(run, person)).collect();
    // A mistyped id, or another team's name, must not send the rest to whatever else is working.
    let word = first_word.trim_end_matches([':', ',']);
    let is_like_id = word.strip_prefix(['r', 'R']).is_some_and(|digits| digits.parse::<u64>().is_ok());
    let names_other = |run: &Run| world.config.teams.knows(word) && run.team != Name::new(word);
    match here[..] {
        _ if runs.is_empty() => refuse!(NotFound, "No run that you may steer is under way."),
        [only] if !is_like_id && !names_other(only) => Ok(only.clone()),
        _ => refuse!(
            Invalid,
            "Put the id of a run first: {}.",
            list(runs.iter().map(|run| format!("{} ({})", run.id, run.team)))
        ),
    }
}
