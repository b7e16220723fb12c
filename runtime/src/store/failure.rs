//! Makes sure that what is reported as failed has not happened.

use rusqlite::{ErrorCode, ffi};

use super::{Database, journal};
use crate::Error;

impl Database {
    /// After a failed read SQLite rolls back by itself, and would then commit each statement on its own.
    pub(super) fn ensure_transaction(&self) -> Result<(), Error> {
        if self.connection.is_autocommit() {
            return Err(Error::failing_disk("the database could not be read"));
        }
        Ok(())
    }

    /// Call this once the transaction is rolled back. If it was only the sync that failed, the commit is
    /// whole in the WAL, where the next start would find it.
    pub(super) fn disown_commit(&self, error: rusqlite::Error) -> Error {
        let is_unwritten = error.sqlite_error_code() == Some(ErrorCode::DiskFull)
            || extended_code(&error) == Some(ffi::SQLITE_IOERR_WRITE);
        if is_unwritten {
            return error.into();
        }
        if !journal::is_wal(&self.connection) {
            // The journal undoes a commit that fails, unless it has already been deleted.
            let cause = "the disk failed at the end of a change, which may be in force. Check the disk.";
            let is_late = extended_code(&error) == Some(ffi::SQLITE_IOERR_DIR_FSYNC);
            return if is_late { Error::file(&self.path, cause) } else { error.into() };
        }
        let overwritten = self.overwrite_wal_end();
        // The failed sync may be that of a new WAL's header, which comes before any overwriting.
        if overwritten.is_ok()
            || self.empty_wal()
            || overwritten.is_err_and(|error| extended_code(&error) == Some(ffi::SQLITE_IOERR_FSYNC))
        {
            return error.into();
        }
        let cause = "the disk failed in the middle of a change. It is not in force, but may be after a restart. \
                     Check the disk.";
        Error::file(&self.path, cause)
    }

    /// Any commit goes where the failed one began, and breaks its chain of checksums.
    fn overwrite_wal_end(&self) -> rusqlite::Result<()> {
        let version: u32 = self.connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
        self.connection.pragma_update(None, "user_version", version)
    }

    fn empty_wal(&self) -> bool {
        let busy = self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
        busy == Ok(false)
    }
}

fn extended_code(error: &rusqlite::Error) -> Option<i32> {
    error.sqlite_error().map(|error| error.extended_code.get())
}
