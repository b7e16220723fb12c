//! Why something was not done.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;
use troupe_core::{Refusal, RefusalKind};

const IF_DAMAGED: &str =
    "Move it away, with any -wal, -shm and -journal file, to restore a backup or to start afresh.";
const IF_TOO_NEW: &str = "Upgrade Troupe.";

/// A refusal, or a fault that kept Troupe from starting or from storing a change.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The engine turned a call down, and says what to do instead.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The program used Troupe in a way that cannot work.
    #[error("{0}")]
    Misuse(String),
    /// Another process owns the state folder.
    #[error("{} is in use by another process. Stop that one, or use another state folder.", .0.display())]
    Locked(PathBuf),
    /// The database is damaged, or is not Troupe's.
    #[error("{} It was left untouched. {IF_DAMAGED}", damaged(path, cause))]
    #[non_exhaustive]
    Damaged {
        /// The database file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The database was written by a later release.
    #[error("{} It was left untouched. {IF_TOO_NEW}", too_new(path, *version))]
    #[non_exhaustive]
    TooNew {
        /// The database file.
        path: PathBuf,
        /// Its format version.
        version: u32,
    },
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// The database could not be written, as when the disk is full. Nothing was changed, so try again later.
    #[error("Troupe could not save its state, so nothing was changed: {0}")]
    Storage(String),
    /// The database failed in a way that waiting may not mend, as with a damaged page. Nothing was changed.
    #[error("Troupe could not save its state, so nothing was changed: {0}")]
    Database(String),
    /// A bug in Troupe. Nothing was changed.
    #[error("Troupe hit an internal error, so nothing was changed: {0}")]
    Internal(String),
    /// The service has been closed.
    #[error("Troupe has stopped. Try again in a moment.")]
    Closed,
}

/// What sort of [`Error`] it is. An error's words are for people and models, and may change, so a program looks
/// at its kind: `error.kind()` in Rust, `error.code` in Node, and `troupe_error_code()` in C. Later releases
/// may add kinds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request is malformed, incomplete or ambiguous.
    Invalid,
    /// What it names does not exist, or is hidden from the caller.
    NotFound,
    /// The caller may not do this.
    Forbidden,
    /// It does not fit the present state, such as a change to a run that has ended.
    Conflict,
    /// It would exceed a limit on size or number.
    Limit,
    /// The config has an error, or has turned off what the request needs.
    Config,
    /// A file or the database cannot be read or written.
    Storage,
    /// An attachment cannot be read or copied, or would exceed a limit on them.
    Attachment,
    /// The disk is full or failing, which may pass. Try again later.
    Disk,
    /// Another process owns the state folder.
    Locked,
    /// The database is damaged, or is not Troupe's.
    Damaged,
    /// The database was written by a later release.
    TooNew,
    /// A bug in Troupe.
    Internal,
    /// The service or the simulation has been closed.
    Closed,
}

impl ErrorKind {
    /// Its name in Node and in C, such as `not_found`.
    pub fn code(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::NotFound => "not_found",
            Self::Forbidden => "forbidden",
            Self::Conflict => "conflict",
            Self::Limit => "limit",
            Self::Config => "config",
            Self::Storage => "storage",
            Self::Attachment => "attachment",
            Self::Disk => "disk",
            Self::Locked => "locked",
            Self::Damaged => "damaged",
            Self::TooNew => "too_new",
            Self::Internal => "internal",
            Self::Closed => "closed",
        }
    }
}

impl From<RefusalKind> for ErrorKind {
    fn from(kind: RefusalKind) -> Self {
        match kind {
            RefusalKind::NotFound => Self::NotFound,
            RefusalKind::Forbidden => Self::Forbidden,
            RefusalKind::Conflict => Self::Conflict,
            RefusalKind::Limit => Self::Limit,
            RefusalKind::Config => Self::Config,
            RefusalKind::Storage => Self::Storage,
            RefusalKind::Attachment => Self::Attachment,
            _ => Self::Invalid,
        }
    }
}

fn damaged(path: &Path, cause: &str) -> String {
    format!("{} cannot be used: {cause}.", path.display())
}

fn too_new(path: &Path, version: u32) -> String {
    format!("{} has format {version}, from a newer Troupe.", path.display())
}

impl Error {
    /// What sort of error it is. A refusal keeps its own kind.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Refused(refusal) => refusal.kind().into(),
            Self::Misuse(_) => ErrorKind::Invalid,
            Self::Locked(_) => ErrorKind::Locked,
            Self::Damaged { .. } => ErrorKind::Damaged,
            Self::TooNew { .. } => ErrorKind::TooNew,
            Self::File { .. } | Self::Database(_) => ErrorKind::Storage,
            Self::Storage(_) => ErrorKind::Disk,
            Self::Internal(_) => ErrorKind::Internal,
            Self::Closed => ErrorKind::Closed,
        }
    }

    /// What is wrong, and apart from that the remedy, if it is one for the database as a whole.
    #[doc(hidden)]
    pub fn cause_and_remedy(&self) -> (String, Option<&'static str>) {
        match self {
            Self::Damaged { path, cause } => (damaged(path, cause), Some(IF_DAMAGED)),
            Self::TooNew { path, version } => (too_new(path, *version), Some(IF_TOO_NEW)),
            other => (other.to_string(), None),
        }
    }

    pub(crate) fn file(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }

    /// For a file of the state folder's. A fault that may pass by itself is one of [`Storage`](Self::Storage).
    pub(crate) fn on_disk(path: &Path, error: &io::Error) -> Self {
        const EIO: i32 = 5;
        let may_pass = matches!(
            error.kind(),
            io::ErrorKind::StorageFull
                | io::ErrorKind::QuotaExceeded
                | io::ErrorKind::FileTooLarge
                | io::ErrorKind::ReadOnlyFilesystem
        ) || (cfg!(unix) && error.raw_os_error() == Some(EIO));
        let error = Self::file(path, error);
        if may_pass { Self::failing_disk(error) } else { error }
    }

    pub(crate) fn failing_disk(cause: impl Display) -> Self {
        Self::Storage(format!("{cause}. Check that the disk has space and can be written, then try again."))
    }
}

#[doc(hidden)]
impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(
                ErrorCode::DiskFull
                | ErrorCode::SystemIoFailure
                | ErrorCode::CannotOpen
                | ErrorCode::ReadOnly,
            ) => Self::failing_disk(error),
            // SQLite says the same of a page that the disk fails to read.
            Some(ErrorCode::DatabaseCorrupt) => {
                Self::Database(format!("{error}. If that goes on, check the disk and restore a backup."))
            }
            _ => Self::Database(error.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use rusqlite::ffi;

    use super::*;

    #[test]
    fn only_a_fault_that_may_pass_is_the_disks() {
        let of_sqlite =
            |code| Error::from(rusqlite::Error::SqliteFailure(ffi::Error::new(code), None)).kind();
        assert_eq!([ffi::SQLITE_FULL, ffi::SQLITE_IOERR].map(of_sqlite), [ErrorKind::Disk; 2]);
        assert_eq!([ffi::SQLITE_CORRUPT, ffi::SQLITE_ERROR].map(of_sqlite), [ErrorKind::Storage; 2]);
        let of_file = |kind: io::ErrorKind| Error::on_disk(Path::new("state"), &kind.into()).kind();
        assert_eq!(of_file(io::ErrorKind::StorageFull), ErrorKind::Disk);
        assert_eq!(of_file(io::ErrorKind::PermissionDenied), ErrorKind::Storage);
    }
}
