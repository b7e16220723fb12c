//! Work on a state folder from outside its [`Service`](crate::Service). It is safe while the folder has an owner.
//!
//! Under OpenClaw, the state folder is `plugins/troupe` in the host's own. It holds:
//!
//! | Path | What it is |
//! |---|---|
//! | `troupe.sqlite` | The database. In 0.1.0 it was `troupe.db`, which the first start renames. If both are there, Troupe uses neither until you move one away. |
//! | `troupe.sqlite-wal`, `troupe.sqlite-shm` | The latest changes and their index. They are part of the database, so move or copy all three together. |
//! | `troupe.sqlite-journal` | It takes their place on a file system that is not known to be local, such as NFS, SMB or a folder that Docker Desktop shares. Writes are slower there, and wait up to a minute for a command that is reading. |
//! | `troupe.lock`, `troupe.pid` | They give the folder one owner, and name its process. The lock ends with the process, so there is never a stale one to delete. |
//! | `setup.json` | What setup wrote. Without it, `--remove` has nothing to undo. |
//! | `broadcast.jsonl` | A copy of the activity log. |
//! | `workspaces/`, `worktrees/` | The members' workspaces, and the worktrees of the runs that are under way. |
//! | `files/` | Troupe's copies of each run's and each chain's files. They are deleted with it. |
//! | `deliverables/` | Files from sandboxes on other machines, and deliverables from worktrees that git ignores. They stay until you delete them. |
//! | `given/` | The values of the stages' commands that are running. It is emptied at each start. |
//! | `logs/`, `turns/` | Command-line members' logs, and the sockets of their running turns. |

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use troupe_core::calls::{self, Call};
use troupe_core::view::Query;
use troupe_core::{Config, Engine, Refusal, Request};

use crate::files::kept;
pub use crate::files::kept::{Saved, SavedFile};
use crate::git::{Git, Leftover};
use crate::store::lock;
use crate::store::{Database, FILE_NAME};
use crate::{Error, Runtime};

/// The process that has a state folder open.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Owner {
    /// Its id, if it could write that down.
    pub pid: Option<u32>,
}

/// Who owns the folder now.
pub fn owner(folder: &Path) -> Option<Owner> {
    lock::is_held(folder).then(|| Owner { pid: lock::last_owner(folder) })
}

fn restore(database: &Database, config: Arc<Config>) -> Result<Engine, Error> {
    Engine::restore(config, "", database.live_records()?)
        .map_err(|cause| Error::Damaged { path: database.path.clone(), cause: cause.to_string() })
}

/// Answers a query from what is stored. A folder with no database counts as empty.
///
/// # Errors
/// The database is damaged or too new.
#[doc(hidden)]
pub fn view(folder: &Path, config: Arc<Config>, query: Query) -> Result<Result<Value, Refusal>, Error> {
    let database = Database::snapshot(folder)?.map_or_else(Database::in_memory, Ok)?;
    let mut engine = restore(&database, config)?;
    Ok(engine.view(query, &database))
}

/// Saves a run's result, and the files and documents of its completed tasks, in the folder `out`, which is made
/// if need be. Nothing there is replaced: a file whose name is taken gets a number.
///
/// # Errors
/// There is no such run, or the database is damaged or too new. A file that cannot be saved is in the answer.
pub fn save_files(folder: &Path, config: Arc<Config>, run: &str, out: &Path) -> Result<Saved, Error> {
    let folder = &std::path::absolute(folder).map_err(|error| Error::file(folder, error))?;
    let database = Database::snapshot(folder)?.map_or_else(Database::in_memory, Ok)?;
    let mut engine = restore(&database, config)?;
    let mut look = |request| match request {
        Request::View { query, .. } => engine.view(query, &database),
        _ => unreachable!("only views are asked for"),
    };
    let files = Call::read(look(calls::files(run).into())?)?;
    let run = Call::read(look(calls::run(run).into())?)?;
    Ok(kept::save(folder, &run, files, out))
}

/// Checks the whole database, if there is one.
///
/// # Errors
/// It is damaged or too new.
pub fn verify(folder: &Path) -> Result<(), Error> {
    let Some(database) = Database::snapshot(folder)? else { return Ok(()) };
    database.verify()?;
    restore(&database, Arc::default()).map(drop)
}

/// The live records as they are stored. A folder with no database has none.
///
/// # Errors
/// The database is damaged or too new.
#[doc(hidden)]
pub fn live_records(folder: &Path) -> Result<Vec<troupe_core::storage::Record>, Error> {
    Database::snapshot(folder)?.map_or(Ok(Vec::new()), |database| database.live_records())
}

/// Removes the worktrees that no live run has, such as those that could not be removed at a run's end. Work
/// that is nowhere else is first put on a branch.
///
/// # Errors
/// The database is damaged or too new.
#[doc(hidden)]
pub fn prune_worktrees(folder: &Path, dry_run: bool) -> Result<Vec<Leftover>, Error> {
    let git = Git::new(folder);
    // A run is stored before its folder is made, so one that starts between these two lines is in neither.
    let mut names = git.run_folders();
    let live = Vec::from_iter(live_records(folder)?.into_iter().filter(|record| record.kind == "branch"));
    let folder_of = |body: &str| serde_json::from_str::<Value>(body).unwrap_or_default()["folder"].take();
    names.retain(|name| !live.iter().any(|branch| folder_of(&branch.body) == **name));
    Ok(names.iter().map(|name| git.clear_leftover(name, dry_run)).collect())
}

/// Copies the database, as it is at one moment, to a new file.
///
/// # Errors
/// There is no database or a damaged one, or the file exists or cannot be written.
pub fn back_up(folder: &Path, file: &Path) -> Result<(), Error> {
    let missing = || Error::file(folder.join(FILE_NAME), "there is no database yet, so nothing to back up");
    let database = Database::snapshot(folder)?.ok_or_else(missing)?;
    if file.symlink_metadata().is_ok() {
        return Err(Error::file(file, "it exists, and a backup replaces nothing. Name a new file."));
    }
    database.verify()?;
    // A copy that is cut short must not pass for a backup. Nor must SQLite take its name for a URI.
    let mut draft = std::path::absolute(file).map_err(|error| Error::file(file, error))?;
    draft.as_mut_os_string().push(format!(".{}.partial", std::process::id()));
    let copy = create_private(&draft).map_err(|error| Error::file(file, error))?;
    let keep = || copy.sync_all().and_then(|()| fs::rename(&draft, file));
    let copied = database.copy_to(&draft).and_then(|()| keep().map_err(|error| Error::file(file, error)));
    copied.inspect_err(|_| drop(fs::remove_file(&draft)))
}

fn create_private(file: &Path) -> std::io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(file)
}

/// Owns the folder for one [`Request::Prune`], [`Request::Import`] or `/team schedules pause`. Interrupted work is
/// left for the next start, and no deadline comes nearer or is acted on.
///
/// # Errors
/// As for [`Runtime::open`], or the change could not be stored.
#[doc(hidden)]
pub fn call_at_rest(
    folder: &Path,
    config: Arc<Config>,
    request: Request,
) -> Result<Result<Value, Refusal>, Error> {
    let needs_no_clock = match &request {
        Request::Command { name, args, .. } => name == "team" && args.starts_with("schedules pause "),
        other => matches!(other, Request::Prune { .. } | Request::Import { .. }),
    };
    if !needs_no_clock {
        return Err(Error::Misuse(
            "This request may have effects, so it needs a running service.".to_owned(),
        ));
    }
    Runtime::open(folder, config)?.handle_at_rest(request)
}
