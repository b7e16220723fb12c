//! What every verb of `/team` is read with, and into.

use crate::base::ids::{RunId, TaskId};
use crate::protocol::teams::{Subject, TeamCommand};

pub(super) enum Asked {
    Help,
    One(Subject, TeamCommand),
    /// The same command for each of several runs.
    Each(Vec<Subject>, TeamCommand),
}

pub(super) fn one(about: Subject, command: impl Into<TeamCommand>) -> Asked {
    Asked::One(about, command.into())
}

pub(super) fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// That of a task stands for its run's.
pub(super) fn is_id(word: &str) -> bool {
    RunId::parse(word).is_some() || TaskId::parse(word).is_some()
}

/// Words that may begin with the id of a task.
pub(super) fn on_task<C: Into<TeamCommand>>(text: &str, command: impl FnOnce(String) -> C) -> Asked {
    match first_word(text) {
        (id, rest) if TaskId::parse(id).is_some() => one(Subject::task(id), command(rest.to_owned())),
        _ => one(Subject::default(), command(text.to_owned())),
    }
}
