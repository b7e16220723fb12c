//! Chooses SQLite's journal for the file system that the database is on.
//!
//! A WAL needs memory that all processes share, which network file systems and Docker Desktop's bind mounts
//! do not give. Those go by many names, so only a file system that is known to be local gets one.

use std::path::Path;
use std::time::Duration;

use rusqlite::Connection;

/// With a rollback journal a commit waits for readers, such as a backup.
const READERS_PATIENCE: Duration = Duration::from_secs(60);

/// Makes each commit on this connection durable.
pub(super) fn choose(connection: &Connection, path: &Path) -> rusqlite::Result<()> {
    // Without `fullfsync`, macOS leaves a commit in the drive's cache.
    connection.execute_batch("PRAGMA fullfsync = ON")?;
    if is_local(path) {
        return connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;");
    }
    connection.busy_timeout(READERS_PATIENCE)?;
    // Deleting the journal is what commits, and only EXTRA syncs that.
    connection.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA journal_mode = DELETE;")
}

pub(super) fn is_wal(connection: &Connection) -> bool {
    !matches!(mode(connection, "PRAGMA journal_mode"), Ok(mode) if mode != "wal")
}

/// Brings all changes into the database's own file, and deletes its WAL. False if a reader is in the way.
pub(super) fn leave_wal(connection: &Connection) -> rusqlite::Result<bool> {
    match mode(connection, "PRAGMA journal_mode = DELETE") {
        Err(error) if error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy) => Ok(false),
        mode => Ok(mode? != "wal"),
    }
}

fn mode(connection: &Connection, pragma: &str) -> rusqlite::Result<String> {
    connection.query_row(pragma, [], |row| row.get(0))
}

#[cfg(target_os = "linux")]
fn is_local(path: &Path) -> bool {
    const LOCAL: [u32; 9] = [
        0x0000_ef53, // ext2, ext3 and ext4
        0x5846_5342, // XFS
        0x9123_683e, // Btrfs
        0x2fc1_2fc1, // ZFS
        0xf2f5_2010, // F2FS
        0xca45_1a4e, // bcachefs
        0x794c_7630, // OverlayFS
        0x0102_1994, // tmpfs
        0x8584_58f6, // ramfs
    ];
    nix::sys::statfs::statfs(path).is_ok_and(|found| LOCAL.contains(&(found.filesystem_type().0 as u32)))
}

#[cfg(target_os = "macos")]
fn is_local(path: &Path) -> bool {
    nix::sys::statfs::statfs(path).is_ok_and(|found| ["apfs", "hfs"].contains(&found.filesystem_type_name()))
}

/// The real path of a file on a share is a UNC path, also through a drive letter.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn is_local(path: &Path) -> bool {
    use std::path::{Component, Prefix};
    path.canonicalize().is_ok_and(|path| {
        matches!(path.components().next(), Some(Component::Prefix(start)) if matches!(start.kind(), Prefix::VerbatimDisk(_)))
    })
}
