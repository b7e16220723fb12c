//! Opens a file in a folder that a model can change meanwhile, and says which file it got.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Component, Path};

/// Follows no link below `folder`, so one that has taken the place of any part of the path is refused. It does
/// not wait for a pipe.
pub(super) fn open(folder: &Path, within: &Path) -> io::Result<File> {
    if !within.components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(io::Error::other("its path leaves its folder"));
    }
    let file = open_each_part(folder, within)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is not a plain file")) }
}

#[cfg(unix)]
fn open_each_part(folder: &Path, within: &Path) -> io::Result<File> {
    use rustix::fs::{Mode, OFlags, open, openat};

    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let mut at = open(folder, flags | OFlags::DIRECTORY, Mode::empty())?;
    for part in within {
        at = openat(&at, part, flags | OFlags::NOFOLLOW, Mode::empty())?;
    }
    Ok(at.into())
}

#[cfg(not(unix))]
fn open_each_part(folder: &Path, within: &Path) -> io::Result<File> {
    let file = File::open(folder.join(within))?;
    match folder.join(within).canonicalize()? == folder.canonicalize()?.join(within) {
        true => Ok(file),
        false => Err(io::Error::other("it is a link")),
    }
}

/// What tells one file, as it is now, from any other.
pub(super) struct Identity {
    pub version: String,
    /// When it was last written, moved or linked, which no program can set back.
    pub touched_ms: u64,
    pub links: u64,
}

#[cfg(unix)]
pub(super) fn identity(file: &Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;

    let (seconds, nanos) = (file.ctime().max(0) as u64, file.ctime_nsec() as u64);
    let version =
        format!("{:x}-{:x}{nanos:08x}-{:x}", file.ino() ^ file.dev().rotate_left(32), seconds, file.len());
    Identity { version, touched_ms: seconds.saturating_mul(1000) + nanos / 1_000_000, links: file.nlink() }
}

#[cfg(not(unix))]
pub(super) fn identity(file: &Metadata) -> Identity {
    let nanos = |time: io::Result<std::time::SystemTime>| {
        time.ok()
            .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok())
            .unwrap_or_default()
            .as_nanos()
    };
    let (created, modified) = (nanos(file.created()), nanos(file.modified()));
    let version = format!("{created:x}-{modified:x}-{:x}", file.len());
    Identity { version, touched_ms: (created.max(modified) / 1_000_000) as u64, links: 1 }
}
