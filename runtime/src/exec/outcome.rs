//! How a program ended.

use std::fmt;

use serde::Serialize;

use super::{Captured, system};

/// How a program ended, and what was kept of its output.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finished {
    /// How it ended.
    pub outcome: Outcome,
    /// Empty if it was streamed.
    pub stdout: Captured,
    /// Empty if it was streamed, or went to stdout.
    pub stderr: Captured,
}

/// How a program ended.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It exited by itself, with this code.
    Exited(i32),
    /// A signal that did not come from the supervisor killed it.
    Signaled(Signal),
    /// It ran out of time, whatever code it then exited with.
    TimedOut,
    /// It was canceled, whatever code it then exited with.
    Canceled,
    /// It never ran.
    NotStarted(StartError),
    /// It ended, but this process ignores SIGCHLD, or another part of it took the exit status.
    Lost,
}

/// A signal's number. It is displayed as its name, such as `SIGTERM`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Signal(pub i32);

/// Why a program never ran.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct StartError {
    /// For programs.
    pub kind: StartErrorKind,
    /// For people.
    pub message: String,
}

/// The sorts of [`StartError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StartErrorKind {
    /// The folder does not exist.
    NoFolder,
    /// The program, or the interpreter that it names, was not found.
    NoProgram,
    /// This user may not run the program or enter the folder.
    NotPermitted,
    /// The program's name is empty, or a word has a NUL in it.
    Invalid,
    /// It was canceled first.
    Canceled,
    /// The system refused for another reason, such as too many processes or open files.
    System,
}

impl From<StartError> for Finished {
    fn from(error: StartError) -> Self {
        let outcome = if error.kind == StartErrorKind::Canceled {
            Outcome::Canceled
        } else {
            Outcome::NotStarted(error)
        };
        Self { outcome, stdout: Captured::default(), stderr: Captured::default() }
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match system::signal_name(self.0) {
            Some(name) => f.write_str(name),
            None => write!(f, "signal {}", self.0),
        }
    }
}
