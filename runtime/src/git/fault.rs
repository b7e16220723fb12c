//! Why a job could not be done, and whether that may pass.

use std::io::{self, ErrorKind};
use std::path::Path;

use troupe_core::git::GitOutcome;

pub(super) type Result<T> = std::result::Result<T, Fault>;

/// Each has its cause, in words that can follow "because".
#[derive(Debug, Clone, thiserror::Error)]
pub(super) enum Fault {
    #[error("{0}")]
    Passing(String),
    #[error("{0}")]
    Lasting(String),
}

/// Git's words for what may pass, and what a person can do about it.
const PASSING: [(&str, &str); 4] = [
    ("No space left on device", FULL_DISK),
    ("Out of diskspace", FULL_DISK),
    ("Disk quota exceeded", FULL_DISK),
    (".lock': File exists", "git finds a lock file. If no git command is running there, delete that file"),
];
const FULL_DISK: &str = "the disk is full. Make room on it";

impl Fault {
    pub fn of_git(command: &str, stderr: &str) -> Self {
        let is_cause =
            |line: &&str| line.starts_with("fatal:") || line.starts_with("error:") || line.contains("[re");
        let causes = Vec::from_iter(stderr.lines().filter(is_cause));
        let words = if causes.is_empty() { stderr.trim().to_owned() } else { last(&causes, 3).join(" ") };
        let words = without_passwords(&words);
        match PASSING.iter().find(|(mark, _)| stderr.contains(mark)) {
            // The file that found no room differs from try to try, and the chat is told of each new cause.
            Some((_, FULL_DISK)) => Self::Passing(FULL_DISK.to_owned()),
            Some((_, advice)) => Self::Passing(format!("{advice} ({words})")),
            None => Self::Lasting(format!("git {command} failed: {words}")),
        }
    }

    pub fn of_file(path: &Path, error: &io::Error) -> Self {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::Passing(FULL_DISK.to_owned()),
            _ => Self::Lasting(format!("{}: {error}", path.display())),
        }
    }

    pub fn is_full_disk(&self) -> bool {
        matches!(self, Self::Passing(cause) if cause == FULL_DISK)
    }

    /// A command of the project's has failed with this output.
    pub fn full_disk_in(output: &str) -> Option<Self> {
        Some(Self::of_git("", output)).filter(Self::is_full_disk)
    }
}

/// Takes the user and the password out of each URL in a text. A token is often given as the user.
pub(super) fn without_passwords(text: &str) -> String {
    let parts = text.split("://").enumerate().map(|(index, part)| {
        let authority = part.split(['/', ' ']).next().filter(|_| index > 0).unwrap_or_default();
        &part[authority.rfind('@').map_or(0, |at| at + 1)..]
    });
    Vec::from_iter(parts).join("://")
}

fn last<T>(items: &[T], count: usize) -> &[T] {
    &items[items.len().saturating_sub(count)..]
}

/// Gives an error of the file system its path.
pub(super) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| Fault::of_file(path, &error))
    }
}

impl From<Fault> for GitOutcome {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Passing(cause) => Self::Blocked { cause },
            Fault::Lasting(cause) => Self::Failed { cause },
        }
    }
}

/// Returns a [`Fault::Lasting`].
macro_rules! fail {
    ($($words:tt)*) => {
        return Err($crate::git::fault::Fault::Lasting(format!($($words)*)))
    };
}

pub(super) use fail;
