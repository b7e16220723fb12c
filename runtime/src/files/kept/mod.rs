//! Troupe's own copies of the files that runs hand in. A host uploads whatever path it is given, so it is only
//! ever given one of these.

mod beneath;
mod jobs;
mod saving;
mod survey;

use std::path::{Path, PathBuf};

pub(crate) use saving::save;
pub use saving::{Saved, SavedFile};
pub(crate) use survey::survey;
use troupe_core::kept_files::FILES_FOLDER;
use troupe_core::{Effect, OutFile};

/// Does the file jobs among these effects, and gives the rest as a host is to get them.
pub(crate) fn carry_out(state: &Path, mut effects: Vec<Effect>) -> Vec<Effect> {
    let mut work = jobs::Work::new(state);
    effects.retain(|effect| {
        let Effect::Files { job, .. } = effect else { return true };
        work.carry_out(job);
        false
    });
    work.sync();
    for effect in &mut effects {
        if let Effect::Notify { files, .. } = effect {
            files.iter_mut().for_each(|file| release(state, file, &work));
        }
    }
    effects
}

/// Gives a file its full path, if its copy is still there and whole.
fn release(state: &Path, file: &mut OutFile, work: &jobs::Work<'_>) {
    let Some(path) = file.path.take() else { return };
    let found = open_copy(state, Path::new(&path)).and_then(|copy| copy.metadata());
    if found.is_ok_and(|found| found.len() == file.bytes) {
        file.path = Some(state.join(path).display().to_string());
    } else {
        let cause = work.failure_of(&path).unwrap_or("it is gone, or has been changed");
        file.instead = Some(format!("{} cannot be sent, since Troupe has no copy: {cause}.", file.name));
    }
}

/// `path` starts from the state folder.
fn open_copy(state: &Path, path: &Path) -> std::io::Result<std::fs::File> {
    let within = path.strip_prefix(FILES_FOLDER).map_err(std::io::Error::other)?;
    beneath::open(&state.join(FILES_FOLDER), within)
}

/// A file that names the run that first handed this version in.
fn claim_of(state: &Path, version: &str) -> PathBuf {
    state.join(FILES_FOLDER).join("claims").join(version)
}
