//! Why something was not done.

use std::path::PathBuf;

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
    #[error("{} cannot be used: {cause}. It was left untouched. Restore a backup, or move it away to start afresh.", path.display())]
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
    /// The database could not be written. Nothing was changed.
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
}

#[doc(hidden)]
impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Storage(error.to_string())
    }
}
