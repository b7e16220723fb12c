//! The new files that are never committed, whether or not git ignores them.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::Worktree;
use crate::files::real_path;

/// What package managers, interpreters, systems and agents leave in the folder where they run.
const NAMES: [&str; 12] = [
    "node_modules",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".tox",
    ".venv",
    ".gradle",
    ".DS_Store",
    "Thumbs.db",
    ".openclaw",
    ".aider.chat.history.md",
];
const PATHS: [&str; 1] = [".claude/settings.local.json"];
/// A folder with one of these is a cache or a Python environment.
const MARKS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

pub(super) enum Stray {
    /// From the project's `copy` or `setup`, which every checkout gets.
    Furnished,
    /// With the file or folder to name it by.
    Left(String),
}

pub(super) struct Strays<'w> {
    worktree: &'w Worktree<'w>,
    marked_folders: HashMap<String, bool>,
}

impl<'w> Strays<'w> {
    pub fn of(worktree: &'w Worktree<'w>) -> Self {
        Self { worktree, marked_folders: HashMap::new() }
    }

    /// Such as the `.env.bak` that `sed -i.bak` leaves.
    fn is_twin_of_a_copy(&self, path: &str) -> bool {
        let Worktree { folder, record, site, .. } = self.worktree;
        let size =
            |path: &Path| path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
        let file = folder.join(path);
        let mut copies =
            record.copied.iter().flat_map(|copied| [site.repository.path.join(copied), folder.join(copied)]);
        copies.any(|copy| {
            size(&copy).is_some_and(|len| len > 0 && size(&file) == Some(len))
                && fs::read(copy).ok() == fs::read(&file).ok()
        })
    }

    /// For a path that the run's branch does not have.
    pub fn judge(&mut self, path: &str) -> Option<Stray> {
        let Worktree { folder, record, .. } = self.worktree;
        let is_copied = record.copied.iter().any(|copied| Path::new(path).starts_with(copied));
        let is_from_setup = record.from_setup.get(path) == Some(&None);
        let was_ignored =
            || record.ignored_after_setup.iter().any(|ignored| Path::new(path).starts_with(ignored));
        if is_copied || ((is_from_setup || was_ignored()) && self.worktree.is_older_than_setup(path)) {
            return Some(Stray::Furnished);
        }
        if is_from_setup || self.is_twin_of_a_copy(path) {
            return Some(Stray::Left(path.to_owned()));
        }
        for end in path.match_indices('/').map(|(at, _)| at).chain([path.len()]) {
            let part = &path[..end];
            let is_named = NAMES.contains(&part.rsplit('/').next().unwrap_or(part)) || PATHS.contains(&part);
            let has_mark = || MARKS.iter().any(|mark| folder.join(part).join(mark).exists());
            if is_named
                || (end < path.len() && *self.marked_folders.entry(part.to_owned()).or_insert_with(has_mark))
            {
                return Some(Stray::Left(part.to_owned()));
            }
        }
        // Such a link would be broken anywhere else.
        let file = folder.join(path);
        let leads_out = |target: &Path| {
            target.is_absolute() || !real_path(&file.with_file_name(target)).starts_with(folder)
        };
        fs::read_link(&file).is_ok_and(|target| leads_out(&target)).then(|| Stray::Left(path.to_owned()))
    }
}
