//! Submodules are cloned from the owner's checkouts of them. `git submodule` would use the network, and write
//! to the config that all worktrees share. One that the owner has not checked out stays empty.

use std::fs;
use std::path::Path;

use super::Worktree;
use super::files::remove_all;
use super::status::Change;
use crate::files::real_path;
use crate::git::command::{Call, Runner};
use crate::git::fault::{At, Result, fail};
use crate::git::repository::Repository;
use crate::git::site::names_in;

const LIST: [&str; 3] = ["ls-files", "-z", "--stage"];

/// The paths and commits of the submodules in a folder, given the call that lists its index.
fn submodules_in(folder: &Path, list: impl FnOnce() -> Call) -> Result<Vec<(String, String)>> {
    if !folder.join(".gitmodules").exists() {
        return Ok(Vec::new());
    }
    let read = |entry: &String| {
        let (commit, path) = entry.strip_prefix("160000 ")?.split_once(" 0\t")?;
        real_path(&folder.join(path)).starts_with(folder).then(|| (path.to_owned(), commit.to_owned()))
    };
    Ok(list().entries()?.iter().filter_map(read).collect())
}

fn submodules_of(worktree: &Worktree<'_>) -> Result<Vec<(String, String)>> {
    submodules_in(&worktree.folder, || worktree.git(&LIST))
}

/// Puts each submodule at the commit that the worktree's index has for it.
pub(super) fn check_out(worktree: &Worktree<'_>) -> Result<()> {
    let Repository { path: owners, runner } = &worktree.site.repository;
    let submodules = submodules_of(worktree)?;
    submodules
        .iter()
        .try_for_each(|(path, commit)| clone(runner, &owners.join(path), &worktree.folder.join(path), commit))
}

fn clone(runner: &Runner, owners: &Path, folder: &Path, commit: &str) -> Result<()> {
    if !owners.join(".git").exists() {
        return Ok(());
    }
    if !folder.join(".git").exists() {
        runner
            .git(owners, &["clone", "--quiet", "--shared", "--no-checkout", "--template=", "."])
            .args([folder])
            .run()?;
    }
    if !(Repository { path: folder.to_owned(), runner: runner.clone() }).has_commit(commit)? {
        fail!(
            "the submodule in {} lacks the commit {commit}. Run git submodule update --recursive",
            owners.display()
        );
    }
    runner.git(folder, &["checkout", "--quiet", "--force", "--detach", commit, "--"]).run()?;
    let nested = submodules_in(folder, || runner.git(folder, &LIST))?;
    nested.iter().try_for_each(|(path, commit)| clone(runner, &owners.join(path), &folder.join(path), commit))
}

/// `git clean` does not reach into them.
pub(super) fn empty(worktree: &Worktree<'_>) -> Result<()> {
    for (path, _) in submodules_of(worktree)? {
        let folder = worktree.folder.join(path);
        remove_all(&folder)?;
        fs::create_dir_all(&folder).at(&folder)?;
    }
    Ok(())
}

/// Git does not see files in a submodule that is not checked out, so they would be lost without a word.
pub(super) fn objection_to_hidden_files(worktree: &Worktree<'_>) -> Result<Option<String>> {
    let hides_files = |(path, _): &(String, String)| {
        let names = names_in(&worktree.folder.join(path));
        !names.is_empty() && !names.iter().any(|name| name == ".git")
    };
    let submodules = submodules_of(worktree)?;
    Ok(submodules.into_iter().find(hides_files).map(|(path, _)| objection_to(&path)))
}

/// Why this change cannot be committed, if it is in a submodule.
pub(super) fn objection(worktree: &Worktree<'_>, change: &Change) -> Result<Option<String>> {
    let Some(submodule) = change.submodule.filter(|_| !change.is_deleted()) else { return Ok(None) };
    let (name, runner) = (change.name(), &worktree.site.repository.runner);
    let (own, owners) = (worktree.folder.join(&*name), worktree.site.repository.path.join(&*name));
    let is_moved = (submodule.is_moved || change.is_staged()) && own.join(".git").exists();
    let is_known = || {
        let commit = runner.git(&own, &["rev-parse", "--verify", "HEAD"]).text()?;
        Ok(owners.join(".git").exists()
            && (Repository { path: owners.clone(), runner: runner.clone() }).has_commit(&commit)?)
    };
    Ok((submodule.is_edited || (is_moved && !is_known()?)).then(|| objection_to(&name)))
}

fn objection_to(name: &str) -> String {
    format!(
        "You changed the submodule {name}, which is another repository, and Troupe cannot commit to that. Undo \
         those changes, say in your result what it needs, and hand in again."
    )
}
