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

const FULL_DISK: &str = "the disk is full. Make room on it";
const NO_ROOM: [&str; 3] = ["No space left on device", "Out of diskspace", "Disk quota exceeded"];
/// For a branch, an index or a checked-out file, git does not say why it could not write.
const NOT_WRITTEN: [&str; 4] = ["couldn't write", "could not write", "unable to write", "failed to write"];
const OTHER_CAUSES: [&str; 5] = ["permission", "not permitted", "read-only", "too long", "invalid"];

impl Fault {
    pub fn of_git(command: &str, stderr: &str) -> Self {
        let is_cause =
            |line: &&str| line.starts_with("fatal:") || line.starts_with("error:") || line.contains("[re");
        let causes = Vec::from_iter(stderr.lines().filter(is_cause));
        let words = if causes.is_empty() { stderr.trim().to_owned() } else { last(&causes, 3).join(" ") };
        let words = without_passwords(&words);
        let mentions = |marks: &[&str]| marks.iter().any(|mark| stderr.to_ascii_lowercase().contains(mark));
        // The file that found no room differs from try to try, and the chat is told of each new cause.
        if let Some(fault) = Self::full_disk_in(stderr) {
            fault
        } else if stderr.contains(".lock': File exists") {
            Self::Passing(format!(
                "git finds a lock file. If no git command is running there, delete that file ({words})"
            ))
        } else if mentions(&NOT_WRITTEN) && !mentions(&OTHER_CAUSES) {
            Self::Passing(
                "git cannot write, most likely because the disk is full. Make room on it".to_owned(),
            )
        } else {
            Self::Lasting(format!("git {command} failed: {words}"))
        }
    }

    pub fn of_file(path: &Path, error: &io::Error) -> Self {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::Passing(FULL_DISK.to_owned()),
            _ => Self::Lasting(format!("{}: {error}", path.display())),
        }
    }

    /// A program has failed with this output.
    pub fn full_disk_in(output: &str) -> Option<Self> {
        NO_ROOM.iter().any(|mark| output.contains(mark)).then(|| Self::Passing(FULL_DISK.to_owned()))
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
