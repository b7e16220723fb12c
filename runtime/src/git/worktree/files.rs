//! Finds files, and copies, moves and removes whole folders. A link is never followed.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::git::fault::{At, Result};

/// A path of git's, in which U+FFFD stands for bytes that are not UTF-8.
pub(in crate::git) fn locate(folder: &Path, path: &str) -> PathBuf {
    path.split('/').fold(folder.to_owned(), |folder, part| {
        let entries = part.contains('\u{fffd}').then(|| folder.read_dir().ok()).flatten();
        let mut names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
        folder.join(names.find(|name| name.to_string_lossy() == part).unwrap_or_else(|| part.into()))
    })
}

pub(super) fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

/// A file or a folder, if it is there.
pub(in crate::git) fn remove_all(path: &Path) -> Result<()> {
    let removed = match path.symlink_metadata() {
        Ok(found) if found.is_dir() => {
            fs::remove_dir_all(path).or_else(|_| make_writable(path).and_then(|()| fs::remove_dir_all(path)))
        }
        Ok(_) => fs::remove_file(path),
        Err(error) => Err(error),
    };
    removed.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) }).at(path)
}

/// Go's module cache, for one, is read-only.
fn make_writable(folder: &Path) -> io::Result<()> {
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            make_writable(&entry.path())?;
        }
    }
    Ok(())
}

/// Moves a file or a folder. Two folders are combined, and anything else at `to` is replaced.
pub(in crate::git) fn move_into(from: &Path, to: &Path) -> Result<()> {
    if !is_folder(from) || !is_folder(to) {
        remove_all(to)?;
        return fs::rename(from, to).at(from);
    }
    for entry in from.read_dir().at(from)?.collect::<io::Result<Vec<_>>>().at(from)? {
        move_into(&entry.path(), &to.join(entry.file_name()))?;
    }
    fs::remove_dir(from).at(from)
}

/// If `from` itself is a link, what it leads to is copied. Sockets and the like are left out.
pub(super) fn copy_all(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return if from.is_file() { fs::copy(from, to).map(drop) } else { Ok(()) };
    }
    fs::create_dir(to)?;
    for entry in from.read_dir()? {
        let (from, to) = entry.map(|entry| (entry.path(), to.join(entry.file_name())))?;
        match fs::read_link(&from) {
            #[cfg(unix)]
            Ok(target) => std::os::unix::fs::symlink(target, to)?,
            _ => copy_all(&from, &to)?,
        }
    }
    Ok(())
}
