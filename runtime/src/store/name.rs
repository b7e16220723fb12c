//! The database's name, and the move from the one that it had in 0.1.0.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::Connection;

use super::{Database, journal, whole};
use crate::Error;

/// The host's backup takes a snapshot only of a name that ends so.
pub(crate) const FILE_NAME: &str = "troupe.sqlite";
const OLD_NAME: &str = "troupe.db";
/// A command reads for a moment. One that takes longer leaves the move to the next start.
const TRIES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(50);

/// The folder's database, under either name. None if it has none yet.
pub(super) fn find(folder: &Path) -> Result<Option<PathBuf>, Error> {
    let (old, new) = (folder.join(OLD_NAME), folder.join(FILE_NAME));
    // The new name first, so that a move that happens meanwhile never shows both.
    let is_moved = whole::exists(&new)?;
    if !is_moved && whole::exists(&old)? {
        return Ok(Some(old));
    }
    if is_moved && old.symlink_metadata().is_ok() {
        let cause = format!(
            "{FILE_NAME} is there too, and only one of the two can be in use. \
             To keep this one instead, move {FILE_NAME}* away"
        );
        return Err(Error::Damaged { path: old, cause });
    }
    Ok(whole::exists(&new)?.then_some(new))
}

impl Database {
    /// The WAL is emptied into the file first, so that one rename moves all, and a crash leaves one name or
    /// the other whole.
    pub(super) fn leave_old_name(&mut self) -> Result<(), Error> {
        if !self.path.ends_with(OLD_NAME) || !self.shed_wal()? {
            return Ok(());
        }
        // Windows renames no open file.
        self.connection = Connection::open_in_memory()?;
        let new = self.path.with_file_name(FILE_NAME);
        whole::forget_index(&new)?;
        fs::rename(&self.path, &new).map_err(|error| Error::on_disk(&self.path, &error))?;
        (self.connection, self.path) = (Connection::open(&new)?, new);
        Ok(journal::choose(&self.connection, &self.path)?)
    }

    fn shed_wal(&self) -> Result<bool, Error> {
        for _ in 0..TRIES {
            if journal::leave_wal(&self.connection)? {
                return Ok(true);
            }
            std::thread::sleep(PAUSE);
        }
        Ok(false)
    }
}
