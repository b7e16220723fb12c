//! Makes and moves a run's branch, and those that keep its unmerged work.

use std::fmt::Display;
use std::path::PathBuf;

use troupe_core::git::{EarlierBranch, GitOutcome, Head};

use super::diff::diff;
use super::fault::{Fault, Result, fail};
use super::site::{CLAIM_FILE, Claim, Site, WORKTREE_LIST, read_record, write_record};
use super::worktree::Worktree;

pub(super) fn open(site: &Site, base: Option<&str>, resumes: Option<&EarlierBranch>) -> Result<GitOutcome> {
    let (repository, file) = (&site.repository, site.root.join(CLAIM_FILE));
    repository.require_top_folder()?;
    repository.require_recent_git()?;
    let head = match read_record::<Claim>(&file)? {
        Some(claim) => claim.head,
        None => {
            let head = starting_point(site, base, resumes)?;
            repository.require_identity()?;
            require_free_name(site)?;
            let repository = repository.path.display().to_string();
            write_record(&file, &Claim { repository, branch: site.branch.clone(), head: head.clone() })?;
            head
        }
    };
    site.tip(&head.tip)?;
    Ok(GitOutcome::Opened { diff: diff(repository, &head.base_commit, &head.tip)?, head })
}

/// If nothing reached the earlier branch, a resumed run takes the base as it is now, which may have been mended.
fn starting_point(site: &Site, base: Option<&str>, resumes: Option<&EarlierBranch>) -> Result<Head> {
    if let Some(EarlierBranch { branch, head }) = resumes {
        let tip = site.repository.branch_tip(branch)?.unwrap_or_else(|| head.tip.clone());
        if tip != head.base_commit {
            if !site.repository.has_commit(&tip)? {
                fail!("the branch {branch} is gone, and so is its last commit. Start a new run");
            }
            return Ok(Head { tip, ..head.clone() });
        }
    }
    let (base, commit) = site.repository.base(base.or(resumes.map(|earlier| earlier.head.base.as_str())))?;
    Ok(Head { base, base_commit: commit.clone(), tip: commit })
}

fn require_free_name(site: &Site) -> Result<()> {
    let (own, path) = (format!("refs/heads/{}", site.branch), site.repository.path.display());
    if site.repository.branch_tip("troupe")?.is_some() {
        fail!("{path} has a branch named troupe, so git cannot make {}. Rename that branch", site.branch);
    }
    if let Some((name, _)) = site.repository.branches(&[&own, &format!("{own}-*")])?.first() {
        fail!(
            "{path} already has a branch {name}, which this run did not make and has not touched. Resume the run, \
             which gives it a new id and so a new name"
        );
    }
    Ok(())
}

/// The branch as it stands, and where it is checked out. It is first taken from any member that has it, since
/// nobody would tell a member to let go.
pub(super) fn reclaim(site: &Site, known: &str) -> Result<(String, Option<PathBuf>)> {
    let Some((tip, checkout)) = site.repository.branch(&site.branch)? else {
        return Ok((site.tip(known)?, None));
    };
    let Some(name) = checkout.as_deref().and_then(|path| path.strip_prefix(&site.root).ok()?.to_str()) else {
        return Ok((tip, checkout));
    };
    Worktree::named(site, name)?.let_go_of_branch(known)?;
    Ok((site.tip(known)?, None))
}

pub(super) fn advance(site: &Site, onto: &str, commit: &str, base_commit: &str) -> Result<GitOutcome> {
    let (tip, checkout) = reclaim(site, onto)?;
    if tip != commit && tip != onto {
        return Ok(GitOutcome::Moved);
    }
    // Nothing may fail once the branch has moved.
    let diff = diff(&site.repository, base_commit, commit)?;
    if tip != commit {
        // Before 2.35, git itself looks only at the checkout that it runs in.
        checkout.map_or(Ok(()), |place| Err(in_use(&site.branch, place.display())))?;
        move_branch(site, &site.branch, commit)?;
    }
    Ok(GitOutcome::Advanced { diff })
}

/// Puts a worktree's commit on a branch of its own, unless the run's branch has it.
pub(super) fn keep(site: &Site, name: &str, commit: &str) -> Result<()> {
    let (repository, branch) = (&site.repository, format!("{}-{name}", site.branch));
    if repository.branch_tip(&site.branch)?.map_or(Ok(false), |tip| repository.is_ancestor(commit, &tip))? {
        return Ok(());
    }
    match repository.branch_tip(&branch)? {
        None => site.create_branch(&branch, commit),
        Some(earlier) if repository.is_ancestor(commit, &earlier)? => Ok(()),
        Some(earlier) if repository.is_ancestor(&earlier, commit)? => move_branch(site, &branch, commit),
        Some(_) => move_branch(site, &format!("{branch}-{}", &commit[..8]), commit),
    }
}

/// Unlike `update-ref`, `branch` refuses one that is checked out, or being rebased or bisected.
fn move_branch(site: &Site, name: &str, commit: &str) -> Result<()> {
    let _list = WORKTREE_LIST.lock();
    let moved = site.repository.git(&["branch", "--force", "--no-track", name, commit]).attempt()?;
    if moved.stderr.to_ascii_lowercase().contains("cannot force update") {
        return Err(in_use(
            name,
            moved.stderr.trim().split_once(" at ").map_or("the repository", |(_, place)| place),
        ));
    }
    moved.succeeded().map(drop)
}

fn in_use(branch: &str, place: impl Display) -> Fault {
    Fault::Passing(format!(
        "{branch} is checked out in {place}, and moving it would change that checkout. Switch to another branch there"
    ))
}
