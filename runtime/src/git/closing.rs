//! Removes a run's worktrees. Whatever exists nowhere else is first put on a branch of its own.

use std::collections::BTreeSet;
use std::fs;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use serde::Serialize;
use troupe_core::git::{Closed, Furnishing, Kept, Leaving};

use super::branch::keep;
use super::command::Runner;
use super::fault::{Fault, Result, fail};
use super::merging::VERIFY_WORKTREE;
use super::site::{CLAIM_FILE, Claim, Site, WORKTREES, make_folder, names_in, read_record};
use super::worktree::{Start, Worktree, move_into, remove_all};
use crate::files::real_path;

const DELETED_AT_ONCE: usize = 8;

/// What `prune` did with the worktrees that a run left behind.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Leftover {
    /// The folder that held them.
    pub folder: String,
    /// The branches with that run's unmerged work.
    pub kept: Vec<String>,
    /// What could not be removed, and why.
    pub left: Vec<String>,
}

/// `tip` is where Troupe last left the branch, if it ever made one.
pub(super) fn close(site: &Site, tip: Option<&str>, leaving: &[Leaving]) -> Result<Closed> {
    let mut closed = Closed { left: remove_worktrees(site, tip, leaving)?, ..Closed::default() };
    if closed.left.is_empty() {
        remove_all(&site.root)?;
    }
    // A run that never made its branch has no claim to one of that name.
    if tip.is_none() {
        return Ok(closed);
    }
    let own = format!("refs/heads/{}", site.branch);
    let branches = match site.repository.branches(&[&own, &format!("{own}-*")]) {
        Err(Fault::Lasting(_)) => Vec::new(),
        listed => listed?,
    };
    for (branch, commit) in branches {
        // A second branch for one worktree has a longer name, and so comes later.
        match branch[site.branch.len()..].split('-').nth(1).map(str::to_owned) {
            Some(worktree) => closed.kept.push(Kept { worktree, branch, commit }),
            None => closed.tip = Some(commit),
        }
    }
    closed.saved_in = site.saved.exists().then(|| site.saved.display().to_string());
    Ok(closed)
}

/// Names those that have to stay, each with its cause.
fn remove_worktrees(site: &Site, tip: Option<&str>, leaving: &[Leaving]) -> Result<Vec<String>> {
    let files = names_in(&site.root);
    let names =
        files.iter().filter(|name| !name.starts_with("run.")).filter_map(|name| name.split('.').next());
    let names = Vec::from_iter(BTreeSet::from_iter(names.filter(|name| !name.is_empty())));
    // All are tried before any fault counts: if it is a full disk, removing the others may make the room.
    let removals = Vec::from_iter(
        names.chunks(DELETED_AT_ONCE).flat_map(|batch| remove_batch(site, batch, tip, leaving)),
    );
    let mut left = Vec::new();
    for (name, removal) in names.iter().zip(removals) {
        match removal {
            Err(fault @ Fault::Passing(_)) => return Err(fault),
            Err(fault) => left.push(format!("{}, because {fault}", site.root.join(name).display())),
            Ok(()) => {}
        }
    }
    Ok(left)
}

/// Deleting files is most of the time, and needs no git, so it goes on beside the next worktree.
fn remove_batch(site: &Site, names: &[&str], tip: Option<&str>, leaving: &[Leaving]) -> Vec<Result<()>> {
    thread::scope(|scope| {
        let deletions = Vec::from_iter(names.iter().map(|name| {
            let retired = put_away(site, name, tip, leaving.iter().find(|it| it.worktree == *name));
            scope.spawn(|| remove_all(&retired?))
        }));
        deletions
            .into_iter()
            .map(|deletion| deletion.join().unwrap_or_else(|panic| resume_unwind(panic)))
            .collect()
    })
}

/// Gives the folder that is left to delete.
fn put_away(site: &Site, name: &str, known_tip: Option<&str>, leaving: Option<&Leaving>) -> Result<PathBuf> {
    let mut worktree = Worktree::named(site, name)?;
    if name == VERIFY_WORKTREE || !(worktree.may_hold_work() || worktree.was_being_mended()) {
        return worktree.retire();
    }
    let Some(tip) = known_tip else { fail!("the run has no branch to compare it with") };
    worktree.ensure(&Start { tip, from: None, furnishing: &Furnishing::default() })?;
    let snapshot = worktree.snapshot(tip)?;
    let commit = worktree.commit(&snapshot, &format!("Work of {name} that was not merged"))?;
    if leaving.and_then(|it| it.landed.as_ref()) != Some(&commit) {
        keep(site, name, &commit)?;
    }
    worktree.head_before_rebase().iter().try_for_each(|commit| keep(site, name, commit))?;
    for path in leaving.iter().flat_map(|it| &it.deliverables) {
        save_if_uncommitted(site, &worktree, name, path)?;
    }
    if snapshot.outside_commit.is_some() {
        fail!(
            "it has work inside a submodule or a nested repository, which no branch can hold. Take that, and delete the folder"
        );
    }
    worktree.retire()
}

fn save_if_uncommitted(site: &Site, worktree: &Worktree<'_>, name: &str, path: &str) -> Result<()> {
    let file = real_path(&worktree.folder.join(path));
    let Ok(relative) = file.strip_prefix(&worktree.folder) else { return Ok(()) };
    // The path is a model's, so it is matched here, and is no argument of git's.
    let uncommitted = worktree.git(&["ls-files", "-z", "--others", "--directory"]).entries()?;
    for found in uncommitted.iter().map(Path::new) {
        let part = if relative.starts_with(found) { relative } else { found };
        if part.starts_with(relative)
            && !relative.as_os_str().is_empty()
            && worktree.folder.join(part).exists()
        {
            let to = site.saved.join(name).join(part);
            make_folder(to.parent().unwrap_or(&to))?;
            move_into(&worktree.folder.join(part), &to)?;
        }
    }
    Ok(())
}

pub(super) fn clear_leftover(state: &Path, folder: &str, runner: Runner, dry_run: bool) -> Leftover {
    let root = state.join(WORKTREES).join(folder);
    let mut leftover = Leftover { folder: root.display().to_string(), ..Leftover::default() };
    let clear = || match read_record::<Claim>(&root.join(CLAIM_FILE))? {
        _ if dry_run => Ok(Closed::default()),
        Some(claim) => {
            let site = Site::new(state, (&claim.repository, folder, &claim.branch), runner)?;
            site.repository.require_top_folder()?;
            close(&site, Some(&site.repository.branch_tip(&site.branch)?.unwrap_or(claim.head.tip)), &[])
        }
        None if fs::remove_dir(&root).is_ok() => Ok(Closed::default()),
        None => {
            fail!("it has no {CLAIM_FILE}, so its repository is not known. Take what you need, and delete it")
        }
    };
    match clear() {
        Ok(Closed { kept, left, .. }) => {
            (leftover.kept, leftover.left) = (kept.into_iter().map(|kept| kept.branch).collect(), left);
        }
        Err(fault) => leftover.left.push(format!("{}, because {fault}", root.display())),
    }
    leftover
}
