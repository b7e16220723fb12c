//! Reads the words of `/team` that change the course of a run.

use super::words::{Asked, first_word, is_id, on_task, one};
use crate::base::ids::{RunId, TaskId};
use crate::base::refusal::{Result, refuse};
use crate::base::text::{list, quoted};
use crate::chat::rights::Asker;
use crate::protocol::teams::Subject;
use crate::protocol::teams::runs::ResumeRun;
use crate::protocol::teams::steering::{ApproveProposal, PauseRun, RedoTask, RejectProposal, SkipTask};
use crate::protocol::teams::tasks::{Approve, Reject};
use crate::teams::commands::finding::{live_runs_of, reports_here, task_id};
use crate::teams::context::World;
use crate::teams::runs::Run;
use crate::teams::tasks::Status;

pub(super) fn redo(world: &World<'_>, person: Asker<'_>, words: &str) -> Result<Asked> {
    let (task, advice) = task_first(world, person, "redo", words)?;
    Ok(one(task, RedoTask { advice: advice.to_owned(), attachments: Vec::new() }))
}

pub(super) fn skip(world: &World<'_>, person: Asker<'_>, words: &str) -> Result<Asked> {
    match task_first(world, person, "skip", words)? {
        (task, "") => Ok(one(task, SkipTask)),
        (_, rest) => {
            refuse!(Invalid, "/team skip takes one task, and nothing after it. Leave out {}.", quoted(rest))
        }
    }
}

fn task_first<'w>(
    world: &World<'_>,
    person: Asker<'_>,
    verb: &str,
    words: &'w str,
) -> Result<(Subject, &'w str)> {
    let (name, rest) = name_first(words);
    match task_id(world, person, name)? {
        id if TaskId::parse(&id).is_some() => Ok((Subject::task(id), rest)),
        _ => refuse!(
            Invalid,
            "Say which task: /team {verb} followed by its id or its name. /team status lists them."
        ),
    }
}

/// People write `t0003: shorter` too.
fn name_first(words: &str) -> (&str, &str) {
    let (name, rest) = first_word(words);
    (name.trim_end_matches([':', ',']), rest)
}

pub(super) fn pause(name: &str) -> Result<Asked> {
    if !is_id(name) {
        refuse!(
            Invalid,
            "Say which run: /team pause followed by its id. /team status shows those under way."
        );
    }
    Ok(one(Subject::run(name), PauseRun))
}

pub(super) fn resume(words: &str) -> Result<Asked> {
    let (name, advice) = name_first(words);
    if !is_id(name) {
        refuse!(
            Invalid,
            "Say which run: /team resume followed by its id. /team status with a team's name shows its last run."
        );
    }
    Ok(one(Subject::run(name), ResumeRun { advice: advice.to_owned(), attachments: Vec::new() }))
}

pub(super) fn approve(world: &World<'_>, person: Asker<'_>, words: &str) -> Result<Asked> {
    Ok(match proposal_meant(world, person, words)? {
        // A mistyped id must not approve whatever else is waiting.
        Some((run, note)) if note == words && !note.is_empty() => {
            refuse!(Invalid, "{} is not an id. To approve {run}, send /team approve {run}.", quoted(note))
        }
        Some((run, note)) => one(Subject::run(run), ApproveProposal { note: note.to_owned() }),
        None => on_task(words, |note| Approve { note }),
    })
}

pub(super) fn reject(world: &World<'_>, person: Asker<'_>, words: &str) -> Result<Asked> {
    let attachments = Vec::new();
    Ok(match proposal_meant(world, person, words)? {
        Some((run, text)) => {
            one(Subject::run(run), RejectProposal { feedback: text.to_owned(), attachments })
        }
        None => on_task(words, |feedback| Reject { feedback, attachments }),
    })
}

/// The run whose plan or result the words are about, and the rest of them. None if they are about a task.
fn proposal_meant<'w>(
    world: &World<'_>,
    person: Asker<'_>,
    words: &'w str,
) -> Result<Option<(RunId, &'w str)>> {
    let (name, rest) = name_first(words);
    if is_id(name) {
        return Ok(RunId::parse(name).map(|run| (run, rest)));
    }
    let (here, elsewhere): (Vec<_>, Vec<_>) =
        live_runs_of(world, person).partition(|run| reports_here(run, person));
    let proposals =
        |runs: &[&Run]| Vec::from_iter(runs.iter().filter(|it| it.open_proposal().is_some()).map(|it| it.id));
    let tasks = here.iter().flat_map(|run| world.tasks.by().for_person.iter(&run.id));
    let tasks =
        Vec::from_iter(tasks.filter(|id| world.task(**id).status == Status::InReview).map(TaskId::to_string));
    match (&proposals(&here)[..], &tasks[..], &proposals(&elsewhere)[..]) {
        ([only], [], _) => Ok(Some((*only, words))),
        ([], [], others @ [_, ..]) => {
            refuse!(
                Conflict,
                "Nothing in this chat waits for an approval. For another chat's, put the id first: {}.",
                list(others)
            )
        }
        ([], ..) => Ok(None),
        (runs, ..) => refuse!(
            Invalid,
            "Several things wait for an approval. Put the id first: {}.",
            list(runs.iter().map(RunId::to_string).chain(tasks))
        ),
    }
}
