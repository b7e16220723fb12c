//! Makes a worktree, mends one that was damaged, and removes one.

use std::fs;
use std::path::{Path, PathBuf};

use troupe_core::git::Furnishing;
use troupe_core::tail;

use super::files::{is_folder, move_into, remove_all};
use super::{Phase, Setup, Worktree, submodules};
use crate::files::real_path;
use crate::git::fault::{At, Fault, Result, fail};
use crate::git::site::{WORKTREE_LIST, names_in};

const QUOTED_CHARS: usize = 700;

/// What a worktree is made from, if it has to be made.
pub(in crate::git) struct Start<'a> {
    /// Where the run's branch is. `setup` runs on this, since unfinished work may break it.
    pub tip: &'a str,
    /// The commit with its own work so far.
    pub from: Option<&'a str>,
    pub furnishing: &'a Furnishing,
}

impl Worktree<'_> {
    /// Sees to it that the worktree is there and whole. No member's turn may be running in it.
    pub fn ensure(&mut self, start: &Start<'_>) -> Result<()> {
        if self.is_whole() {
            self.tidy(start.furnishing)?;
        } else {
            if self.may_hold_work() {
                self.set_aside(start.tip)?;
            }
            self.make(start)?;
        }
        if self.beside("aside").exists() {
            remove_all(&self.beside("aside").join(".git"))?;
            move_into(&self.beside("aside"), &self.folder)?;
        }
        Ok(())
    }

    /// A checkout of just this commit, with no file that git ignores. Anything that was in it is lost.
    pub fn check_out_clean(&mut self, commit: &str) -> Result<()> {
        let reuse = || {
            self.tidy_git_dir()?;
            self.force_checkout(commit)?;
            self.git(&["clean", "--quiet", "-ffdx"]).run()?;
            submodules::empty(self)
        };
        // That fails if a build has left folders that cannot be written, for one.
        if self.is_whole() && reuse().is_ok() {
            return Ok(());
        }
        self.add(commit).and_then(|()| self.save(Phase::Ready))
    }

    /// Whether it has been made, or has files that nothing is known of.
    pub fn may_hold_work(&self) -> bool {
        match self.record.phase {
            Phase::Unknown => names_in(&self.folder).iter().any(|name| name != ".git"),
            Phase::Making => false,
            Phase::Updating | Phase::Ready => true,
        }
    }

    /// Whether it was cut off while it was made again, and so has work that is not in its folder.
    pub fn was_being_mended(&self) -> bool {
        self.beside("aside").exists() || (self.record.phase == Phase::Making && self.record.from.is_some())
    }

    /// Makes git forget it, which needs no room on the disk. Gives the folder that is left to delete.
    pub fn retire(self) -> Result<PathBuf> {
        // If this is cut off, what is left must not pass for a member's deletions.
        let (gone, git_dirs) = (self.beside("gone"), self.git_dirs());
        remove_all(&gone)?;
        if self.folder.symlink_metadata().is_ok() {
            fs::rename(&self.folder, &gone).at(&self.folder)?;
        }
        forget(&git_dirs)?;
        remove_all(&self.record_file())?;
        Ok(gone)
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.record.phase, Phase::Ready | Phase::Updating)
            && self.is_ours(&self.record.git_dir)
            && is_folder(&self.folder)
            && self.link().symlink_metadata().is_ok_and(|link| link.is_file())
    }

    /// Whether git keeps this folder for this very worktree.
    fn is_ours(&self, git_dir: &Path) -> bool {
        git_dir.parent().is_some_and(|parent| parent.ends_with("worktrees"))
            && fs::read_to_string(git_dir.join("gitdir"))
                .is_ok_and(|link| Path::new(link.trim_end()) == self.link())
    }

    fn link(&self) -> PathBuf {
        self.folder.join(".git")
    }

    fn linked_git_dir(&self) -> Option<PathBuf> {
        Some(real_path(Path::new(fs::read_to_string(self.link()).ok()?.strip_prefix("gitdir: ")?.trim_end())))
    }

    fn beside(&self, ending: &str) -> PathBuf {
        self.folder.with_extension(ending)
    }

    fn tidy(&mut self, furnishing: &Furnishing) -> Result<()> {
        self.tidy_git_dir()?;
        if self.record.phase == Phase::Updating {
            self.reset()?;
            self.furnish(furnishing)?;
            self.save(Phase::Ready)?;
        }
        Ok(())
    }

    /// Nothing else uses this worktree now, so a lock in it is from a git that was killed.
    fn tidy_git_dir(&self) -> Result<()> {
        let git_dir = &self.record.git_dir;
        for lock in names_in(git_dir).iter().filter(|name| name.ends_with(".lock")) {
            remove_all(&git_dir.join(lock))?;
        }
        if self.linked_git_dir().as_ref() != Some(git_dir) {
            fs::write(self.link(), format!("gitdir: {}\n", git_dir.display())).at(&self.link())?;
        }
        Ok(())
    }

    /// Saves what is left of a damaged worktree: its files, and the name of its last commit.
    fn set_aside(&mut self, tip: &str) -> Result<()> {
        self.site.repository.require_top_folder()?;
        if self.record.phase == Phase::Unknown {
            self.record.git_dir = self.linked_git_dir().unwrap_or_default();
        }
        if self.is_ours(&self.record.git_dir) {
            self.let_go_of_branch(tip)?;
            self.record.from =
                self.git_without_files(&["rev-parse", "--quiet", "--verify", "HEAD"]).answer()?;
        }
        if is_folder(&self.folder) {
            move_into(&self.folder, &self.beside("aside"))?;
        }
        self.save(Phase::Making)
    }

    fn make(&mut self, start: &Start<'_>) -> Result<()> {
        if let Err(fault) = self.add(start.tip).and_then(|()| self.fill(start)) {
            return self.discard().and(Err(fault));
        }
        self.record.from = None;
        self.save(Phase::Ready)
    }

    fn fill(&mut self, start: &Start<'_>) -> Result<()> {
        self.record.cut_from = start.tip.to_owned();
        if let Setup::Failed(output) = self.furnish(start.furnishing)? {
            let end = tail(&output, QUOTED_CHARS);
            fail!("the project's setup command fails in a new worktree. Its output ended with: {end}");
        }
        let Some(from) = self.record.from.clone().or(start.from.map(str::to_owned)) else { return Ok(()) };
        if !self.site.repository.has_commit(&from)? {
            fail!(
                "the commit {from}, with a task's earlier work, is no longer in the repository. Start a new run"
            );
        }
        self.force_checkout(&from)?;
        // Kept work may have been committed in the middle of a conflict.
        let marked = ["diff", "-z", "--name-only", "--no-ext-diff", "--no-textconv", "-G^(<<<<<<<|>>>>>>>) "];
        if let Some(fork) = self.git(&["merge-base", &from, start.tip]).answer()? {
            let marked = self.git(&marked).args([&fork, &from, "--"]).entries()?;
            self.record.conflicts.extend(marked);
            self.record.cut_from = fork;
        }
        submodules::check_out(self)
    }

    fn add(&mut self, commit: &str) -> Result<()> {
        self.save(Phase::Making)?;
        self.discard()?;
        {
            let _list = WORKTREE_LIST.lock();
            // The second --force is for one that git was still making when it was killed.
            let add = ["worktree", "add", "--quiet", "--force", "--force", "--detach", "--no-checkout"];
            self.site.repository.git(&add).args([self.folder.as_os_str(), commit.as_ref()]).run()?;
        }
        let unlinked = || Fault::Lasting(format!("git made no worktree in {}", self.folder.display()));
        self.record.git_dir = self.linked_git_dir().ok_or_else(unlinked)?;
        #[cfg(unix)]
        self.share_keys()?;
        let checked_out = self.git(&["read-tree", "--reset", "-u", "HEAD"]).run();
        checked_out.or_else(|fault| self.discard().and(Err(fault)))
    }

    /// git-crypt looks for its keys in each worktree's own folder.
    #[cfg(unix)]
    fn share_keys(&self) -> Result<()> {
        let (keys, link) = ("../../git-crypt", self.record.git_dir.join("git-crypt"));
        if self.record.git_dir.join(keys).is_dir() {
            std::os::unix::fs::symlink(keys, &link).at(&link)
        } else {
            Ok(())
        }
    }

    fn discard(&self) -> Result<()> {
        forget(&self.git_dirs())?;
        remove_all(&self.folder)
    }

    fn git_dirs(&self) -> Vec<PathBuf> {
        let named = self.linked_git_dir().into_iter().chain([self.record.git_dir.clone()]);
        named.filter(|git_dir| self.is_ours(git_dir)).collect()
    }
}

/// `git worktree prune` is no way to do this: it would also forget the owner's worktrees on a disk that is not
/// mounted.
fn forget(git_dirs: &[PathBuf]) -> Result<()> {
    let _list = WORKTREE_LIST.lock();
    git_dirs.iter().try_for_each(|git_dir| remove_all(git_dir))
}
