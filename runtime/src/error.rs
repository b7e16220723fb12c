//! Why something was not done.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

/// A refusal, or a fault that kept Troupe from starting or from storing a change.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The engine turned a call down, and says what to do instead.
    #[error(transparent)]
    Refused(#[from] troupe_core::Refusal),
    /// The program used Troupe in a way that cannot work.
    #[error("{0}")]
    Misuse(String),
    /// Another process owns the state folder.
    #[error("{} is in use by another process. Stop that one, or use another state folder.", .0.display())]
    Locked(PathBuf),
    /// The database is damaged, or is not Troupe's.
    #[error("{} cannot be used: {cause}. It was left untouched. Move it away, with any -wal, -shm and -journal file, to restore a backup or to start afresh.", path.display())]
    #[non_exhaustive]
    Damaged {
        /// The database file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The database was written by a later release.
    #[error("{} has format {version}, from a newer Troupe. It was left untouched. Upgrade Troupe.", path.display())]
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
    /// A bug in Troupe. Nothing was changed.
    #[error("Troupe hit an internal error, so nothing was changed: {0}")]
    Internal(String),
    /// The service has been closed.
    #[error("Troupe has stopped. Try again in a moment.")]
    Closed,
}

impl Error {
    pub(crate) fn file(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }

    /// For a file of the state folder's. A fault that may pass by itself is one of [`Storage`](Self::Storage).
    pub(crate) fn on_disk(path: &Path, error: &io::Error) -> Self {
        const EIO: i32 = 5;
        let may_pass = matches!(
            error.kind(),
            ErrorKind::StorageFull
                | ErrorKind::QuotaExceeded
                | ErrorKind::FileTooLarge
                | ErrorKind::ReadOnlyFilesystem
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
                Self::Storage(format!("{error}. If that goes on, check the disk and restore a backup."))
            }
            _ => Self::Storage(error.to_string()),
        }
    }
}
