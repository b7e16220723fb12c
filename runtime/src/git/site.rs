//! Where one run works: its repository, its branch and its folder.

use std::fs::{self, DirBuilder, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::command::Runner;
use super::fault::{At, Fault, Result};
use super::repository::Repository;

pub(super) const WORKTREES: &str = "worktrees";
pub(super) const CLAIM_FILE: &str = "run.json";

/// Git fails when it reads the list of a repository's worktrees while one is being added or removed.
pub(super) static WORKTREE_LIST: Mutex<()> = Mutex::new(());

pub(super) struct Site {
    pub repository: Repository,
    pub branch: String,
    pub root: PathBuf,
    /// For deliverables that no commit has.
    pub saved: PathBuf,
}

/// Written before the branch is made, so that a second try knows the branch for its own.
#[derive(Serialize, Deserialize)]
pub(super) struct Claim {
    pub repository: String,
    pub branch: String,
    pub head: troupe_core::git::Head,
}

impl Site {
    pub fn new(
        state: &Path,
        (repository, folder, branch): (&str, &str, &str),
        runner: Runner,
    ) -> Result<Self> {
        let runner = runner.without_hooks_of(repository.as_ref())?;
        Ok(Self {
            repository: Repository { path: repository.into(), runner },
            branch: branch.to_owned(),
            root: state.join(WORKTREES).join(folder),
            saved: state.join("deliverables").join(folder),
        })
    }

    /// The branch as it stands. If someone has deleted it, it is made again at `known`.
    pub fn tip(&self, known: &str) -> Result<String> {
        match self.repository.branch_tip(&self.branch)? {
            Some(tip) => Ok(tip),
            None => self.create_branch(&self.branch, known).map(|()| known.to_owned()),
        }
    }

    /// It has no upstream, and replaces no branch.
    pub fn create_branch(&self, name: &str, commit: &str) -> Result<()> {
        self.repository.git(&["update-ref", "-m", "troupe", &format!("refs/heads/{name}"), commit, ""]).run()
    }
}

/// None if the file is missing or damaged.
pub(super) fn read_record<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => Ok(serde_json::from_slice(&read.at(path)?).ok()),
    }
}

/// Replaces the file whole, or not at all.
pub(super) fn write_record(path: &Path, record: &impl Serialize) -> Result<()> {
    let draft = path.with_extension("new");
    let body = serde_json::to_vec(record).map_err(|error| Fault::Lasting(error.to_string()))?;
    make_folder(path.parent().unwrap_or(path))?;
    let mut file = File::create(&draft).at(&draft)?;
    file.write_all(&body).and_then(|()| file.sync_all()).and_then(|()| fs::rename(&draft, path)).at(path)
}

/// Private, since worktrees hold copies of files such as `.env`.
pub(super) fn make_folder(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).at(path)
}

/// In order. Empty if there is no such folder.
pub(super) fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names = Vec::from_iter(entries.map(|entry| entry.file_name().to_string_lossy().into_owned()));
    names.sort();
    names
}
