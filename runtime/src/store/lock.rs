//! The lock that gives a state folder one owner.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::path::Path;
use std::time::Duration;

use crate::Error;

const LOCK_FILE: &str = "troupe.lock";
/// A file of its own, since on Windows a locked one cannot be read.
const PID_FILE: &str = "troupe.pid";
/// A command has the lock for a moment, to look or to prune, which must not keep a gateway from starting.
const TRIES: u32 = 50;
const PAUSE: Duration = Duration::from_millis(20);

pub(crate) struct Lock {
    _file: File,
    _folder: Option<File>,
}

/// Somebody else has the lock.
struct Held;

type TryLock = fn(&File) -> Result<(), TryLockError>;

impl Lock {
    /// Makes the folder if need be.
    pub fn take(folder: &Path) -> Result<Self, Error> {
        make_private_folder(folder)?;
        let path = folder.join(LOCK_FILE);
        let file = File::options().append(true).read(true).create(true).open(&path);
        let file = file.map_err(|error| Error::on_disk(&path, &error))?;
        for _ in 0..TRIES {
            // People delete lock files, so the folder is locked too, where the system allows that.
            match file.try_lock().map(|()| lock_if_possible(folder, File::try_lock)) {
                Ok(Ok(locked)) => {
                    // It only helps a person find the owner, so a full disk is no reason to fail.
                    fs::write(folder.join(PID_FILE), std::process::id().to_string()).ok();
                    return Ok(Self { _file: file, _folder: locked });
                }
                Ok(Err(Held)) | Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
                Err(TryLockError::Error(error)) => return Err(Error::file(path, error)),
            }
        }
        Err(Error::Locked(folder.into()))
    }
}

/// Does `work` unless the folder has an owner, and keeps anyone from becoming that meanwhile.
pub(crate) fn while_unowned<T>(folder: &Path, work: impl FnOnce() -> T) -> Option<T> {
    let _file = lock_if_possible(&folder.join(LOCK_FILE), File::try_lock_shared).ok()?;
    let _folder = lock_if_possible(folder, File::try_lock_shared).ok()?;
    Some(work())
}

pub(crate) fn is_held(folder: &Path) -> bool {
    while_unowned(folder, || ()).is_none()
}

fn lock_if_possible(path: &Path, try_lock: TryLock) -> Result<Option<File>, Held> {
    let Ok(file) = File::open(path) else { return Ok(None) };
    match try_lock(&file) {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Err(Held),
        Err(TryLockError::Error(_)) => Ok(None),
    }
}

pub(crate) fn last_owner(folder: &Path) -> Option<u32> {
    fs::read_to_string(folder.join(PID_FILE)).ok()?.trim().parse().ok()
}

/// Goals, results and messages are nobody else's business.
fn make_private_folder(folder: &Path) -> Result<(), Error> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(|error| Error::on_disk(folder, &error))
}
