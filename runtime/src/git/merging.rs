//! Takes handed-in work as far as a commit that the branch can move to, and checks that out for `verify`.

use troupe_core::git::{Furnishing, GitOutcome};

use super::diff::diff;
use super::fault::Result;
use super::site::Site;
use super::worktree::{Setup, Start, Worktree, is_own_message, own_message};

pub(super) const VERIFY_WORKTREE: &str = "verify";

const REMADE: &str = "Your folder, or the .git in it, was deleted. It has been made again from its last commit, with \
    any files that were left. See that your work is whole, and hand in again.";

pub(super) fn commit(site: &Site, name: &str, start: &Start<'_>, message: &str) -> Result<GitOutcome> {
    let mut worktree = Worktree::named(site, name)?;
    if !worktree.is_whole() {
        worktree.set_remade(true)?;
    }
    worktree.ensure(start)?;
    if worktree.is_remade() {
        return Ok(GitOutcome::Returned { cause: REMADE.to_owned() });
    }
    let snapshot = worktree.snapshot(start.tip)?;
    let objection = match snapshot.objection() {
        Some(cause) => Some(cause.clone()),
        None => worktree.objection_to_stash()?,
    };
    if let Some(cause) = objection {
        return Ok(GitOutcome::Returned { cause });
    }
    let commit = worktree.commit(&snapshot, message)?;
    Ok(GitOutcome::Committed { commit, left_out: snapshot.left_out.into_iter().collect() })
}

/// A task adds one commit to the branch, so versions that were sent back are not in its history. Only if a
/// member has made commits of its own is the worktree's history kept, as a second parent.
pub(super) fn merge(site: &Site, work: &str, onto: &str, message: &str) -> Result<GitOutcome> {
    let repository = &site.repository;
    let merged =
        |commit: &str, diff| GitOutcome::Merged { onto: onto.to_owned(), commit: commit.to_owned(), diff };
    let log = repository.git(&["log", "-z", "--format=%P%n%B", work, "--not", onto, "--"]).entries()?;
    let commits = Vec::from_iter(log.iter().filter_map(|entry| entry.split_once('\n')));
    if commits.is_empty() {
        return Ok(merged(onto, diff(repository, onto, onto)?));
    }
    let tree = if commits.iter().any(|(parents, _)| parents.contains(onto)) {
        format!("{work}^{{tree}}")
    } else {
        let mut worktree = Worktree::named(site, VERIFY_WORKTREE)?;
        worktree.check_out_clean(onto)?;
        let files = worktree.merge_into_clean(work, &["--no-ff"])?;
        if !files.is_empty() {
            return Ok(GitOutcome::Conflicted { files });
        }
        worktree.git(&["write-tree"]).text()?
    };
    let second = commits.iter().any(|(_, message)| !is_own_message(message)).then_some(["-p", work]);
    let commit = repository.git(&["commit-tree", &tree, "-p", onto]).args(second.into_iter().flatten());
    let commit = commit.input(own_message(message)).text()?;
    let diff = diff(repository, onto, &commit)?;
    Ok(merged(if diff.files_changed == 0 { onto } else { &commit }, diff))
}

/// `verify` sees what a fresh clone would: nothing that a member or an earlier check has left.
pub(super) fn stage(site: &Site, commit: &str, furnishing: &Furnishing) -> Result<GitOutcome> {
    let mut worktree = Worktree::named(site, VERIFY_WORKTREE)?;
    worktree.check_out_clean(commit)?;
    Ok(match worktree.furnish_for_check(furnishing)? {
        Setup::Done => GitOutcome::Staged { folder: worktree.folder.display().to_string() },
        Setup::Failed(output) => GitOutcome::SetupFailed { output },
    })
}
