//! Reads what follows `/team`. It refuses words that ask for nothing, and picks the run or task that the
//! sender can mean. The dispatch then checks their rights to it.

use crate::base::ids::{RunId, TaskId};
use crate::base::name::Name;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{fold, list, quoted, suggest};
use crate::chat::rights::{Asker, Claim};
use crate::protocol::teams::boards::{ExplainTask, ListTeams, ShowOverview, ShowResult, ShowRun, ShowTeam};
use crate::protocol::teams::members::{HoldMember, ListMembers, ReleaseMember, ShowLog};
use crate::protocol::teams::projects::{ShipRun, ShowDiff};
use crate::protocol::teams::runs::{CancelRun, ResumeRun, TellRun};
use crate::protocol::teams::schedules::{ListSchedules, ScheduleAction, SteerSchedule};
use crate::protocol::teams::tasks::{Answer, Approve, Reject};
use crate::protocol::teams::{Subject, TeamCommand};
use crate::teams::callers;
use crate::teams::commands::finding::{live_runs_of, named_team, reports_here, visible_run};
use crate::teams::context::World;
use crate::teams::runs::Run;

const VERBS: [&str; 18] = [
    "list",
    "status",
    "why",
    "agents",
    "logs",
    "help",
    "result",
    "diff",
    "ship",
    "stop",
    "tell",
    "approve",
    "reject",
    "answer",
    "resume",
    "schedules",
    "start",
    "stop-agent",
];

pub(super) const HELP: &str = "/team list: the teams\n\
    /team status [team or run]: the task board\n\
    /team why TASK: why a task is where it is\n\
    /team result RUN or TASK [page]: all of its result\n\
    /team diff [run or task] [page]: what it changed in its project\n\
    /team ship RUN: push its branch, and open a pull request\n\
    /team stop TEAM or RUN: cancel it\n\
    /team tell [run] TEXT: add to what a run is to do\n\
    /team approve [task] [note]\n\
    /team reject [task] FEEDBACK\n\
    /team answer [task] ANSWER\n\
    /team resume RUN: go on from where a run stopped or paused\n\
    /team schedules [pause, resume or run] [NAME]: the runs that start by the clock\n\
    /team posts [retry or drop]: the posts that did not reach their chat\n\
    /team agents [team]: what each member is doing\n\
    /team logs TEAM/MEMBER: a command-line member's log\n\
    /team stop-agent TEAM/MEMBER: end its turns, and hold its work\n\
    /team start TEAM/MEMBER: let it work again";

pub(super) enum Asked {
    Help,
    One(Subject, TeamCommand),
    /// The same command for each of several runs.
    Each(Vec<Subject>, TeamCommand),
}

pub(super) fn read(world: &World<'_>, person: Asker<'_>, line: &str) -> Result<Asked> {
    let (word, rest) = first_word(line);
    let none = Subject::default;
    Ok(match fold(word).as_str() {
        "help" => Asked::Help,
        "" | "list" => one(none(), ListTeams),
        "status" if rest.is_empty() => one(none(), ShowOverview),
        "status" => board(world, rest),
        "why" => one(Subject::task(rest), ExplainTask),
        "result" => result(rest)?,
        // A team of one of these names came first.
        "diff" | "ship" | "schedules" if world.config.teams.knows(line) => board(world, line),
        "diff" => diff(world, person, rest)?,
        "ship" => ship(rest)?,
        "schedules" => schedules(rest)?,
        "stop" => stop(world, person, rest)?,
        "tell" => tell(world, person, rest)?,
        "resume" => resume(world, rest)?,
        "approve" => on_task(rest, |note| Approve { note }),
        "reject" => on_task(rest, |feedback| Reject { feedback, attachments: Vec::new() }),
        "answer" => on_task(rest, |answer| Answer { answer, attachments: Vec::new() }),
        "agents" if rest.is_empty() => one(none(), ListMembers),
        "agents" => one(Subject::team(rest), ListMembers),
        "logs" => one(Subject::member(rest), ShowLog),
        "start" => one(Subject::member(rest), ReleaseMember),
        "stop-agent" => one(Subject::member(rest), HoldMember),
        _ if world.config.teams.knows(line) || RunId::parse(line).is_some() => board(world, line),
        _ => {
            let known = VERBS.into_iter().chain(world.config.team_names());
            refuse!(NotFound, "/team has no command or team {}. {}", quoted(word), suggest(word, known))
        }
    })
}

fn one(about: Subject, command: impl Into<TeamCommand>) -> Asked {
    Asked::One(about, command.into())
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// The run that `name` is the id of, unless a team has that name.
fn run_id(world: &World<'_>, name: &str) -> Option<RunId> {
    RunId::parse(name).filter(|_| !world.config.teams.knows(name))
}

fn board(world: &World<'_>, name: &str) -> Asked {
    run_id(world, name)
        .map_or_else(|| one(Subject::team(name), ShowTeam), |id| one(Subject::run(id), ShowRun))
}

/// Words that may begin with the id of a task.
fn on_task<C: Into<TeamCommand>>(text: &str, command: impl FnOnce(String) -> C) -> Asked {
    match first_word(text) {
        (id, rest) if TaskId::parse(id).is_some() => one(Subject::task(id), command(rest.to_owned())),
        _ => one(Subject::default(), command(text.to_owned())),
    }
}

fn result(words: &str) -> Result<Asked> {
    let (name, rest) = first_word(words);
    let page = page_number(rest)?;
    match RunId::parse(name) {
        Some(id) => Ok(one(Subject::run(id), ShowResult { page })),
        None if TaskId::parse(name).is_some() => Ok(one(Subject::task(name), ShowResult { page })),
        None => refuse!(Invalid, "Say what to show: /team result followed by the id of a run or a task."),
    }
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
    for id in callers::latest_runs(world) {
        let is_theirs = |run: Run| reports_here(&run, person) && person.claim_to(&run.origin) > Claim::None;
        if world.load_branch(id)?.is_some() && world.load_run(id)?.is_some_and(is_theirs) {
            return Ok(id);
        }
    }
    refuse!(
        NotFound,
        "No recent run from this chat has worked in a project. Put the id of a run after /team diff."
    )
}

fn ship(words: &str) -> Result<Asked> {
    let (name, rest) = first_word(words);
    match (RunId::parse(name), fold(rest).as_str()) {
        (Some(id), rest @ ("" | "anyway")) => Ok(one(Subject::run(id), ShipRun { anyway: !rest.is_empty() })),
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
    let runs = match run_id(world, name).map(|id| visible_run(world, person, &id.to_string())).transpose()? {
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
    let (run, text) = match RunId::parse(word.trim_end_matches([':', ','])) {
        Some(id) => (visible_run(world, person, &id.to_string())?, rest),
        None => (only_working_run(world, person, word)?, line),
    };
    if run.end.is_some() {
        refuse!(
            Conflict,
            "Run {} has already ended as {}. Start another for the change.",
            run.id,
            run.status()
        );
    }
    if text.is_empty() {
        refuse!(Invalid, "Say what to pass on: /team tell {} followed by it.", run.id);
    }
    Ok(one(Subject::run(run.id), TellRun { message: text.to_owned(), attachments: Vec::new() }))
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

fn resume(world: &World<'_>, name: &str) -> Result<Asked> {
    let Some(id) = run_id(world, name) else {
        refuse!(
            Invalid,
            "Say which run: /team resume followed by its id. /team status with a team's name shows its last run."
        );
    };
    Ok(one(Subject::run(id), ResumeRun))
}
