//! Makes a worktree, mends one that was damaged, and removes one.

use std::fs;
use std::path::{Path, PathBuf};

use troupe_core::git::Furnishing;

use super::files::{move_into, remove_all};
use super::{Phase, Setup, Worktree, submodules};
use crate::files::real_path;
use crate::git::fault::{At, Fault, Result, fail};
use crate::git::site::{WORKTREE_LIST, names_in};

/// What a worktree is made from, if it has to be made.
pub(in crate::git) struct Start<'a> {
    /// Where the run's branch is. `setup` runs on this, since unfinished work may break it.
    pub tip: &'a str,
    /// The commit with its own work so far.
    pub from: Option<&'a str>,
    pub furnishing: &'a Furnishing,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::git) enum Found {
    Whole,
    Nothing,
    /// It has been made again, with its last commit and any files that were left.
    Damaged,
}

impl Worktree<'_> {
    /// Sees to it that the worktree is there and whole. No member's turn may be running in it.
    pub fn ensure(&mut self, start: &Start<'_>) -> Result<Found> {
        let is_damaged = !self.is_whole() && self.may_hold_work();
        let found = match (self.is_whole(), is_damaged) {
            (true, _) => self.tidy(start.furnishing).map(|()| Found::Whole)?,
            (false, false) => self.make(start).map(|()| Found::Nothing)?,
            (false, true) => self.set_aside().and_then(|()| self.make(start)).map(|()| Found::Damaged)?,
        };
        if self.aside().exists() {
            remove_all(&self.aside().join(".git"))?;
            move_into(&self.aside(), &self.folder)?;
        }
        Ok(found)
    }

    /// A checkout of just this commit, with no file that git ignores. Anything that was in it is lost.
    pub fn check_out_clean(&mut self, commit: &str) -> Result<()> {
        if !self.is_whole() {
            return self.add(commit).and_then(|()| self.save(Phase::Ready));
        }
        self.tidy_git_dir()?;
        self.force_checkout(commit)?;
        if self.git(&["clean", "--quiet", "-ffdx"]).run().is_err() {
            // As when a build has left folders that cannot be written.
            return self.remove().and_then(|()| self.check_out_clean(commit));
        }
        submodules::empty(self)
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
        self.aside().exists() || (self.record.phase == Phase::Making && self.record.from.is_some())
    }

    pub fn remove(&mut self) -> Result<()> {
        // If this is cut off, what is left must not pass for a member's deletions.
        if self.may_hold_work() {
            self.record.from = None;
            self.save(Phase::Making)?;
        }
        self.discard()?;
        self.record.phase = Phase::Unknown;
        remove_all(&self.record_file())
    }

    fn is_whole(&self) -> bool {
        matches!(self.record.phase, Phase::Ready | Phase::Updating)
            && self.is_ours(&self.record.git_dir)
            && self.folder.symlink_metadata().is_ok_and(|folder| folder.is_dir())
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

    fn aside(&self) -> PathBuf {
        self.site.root.join(format!("{}.aside", self.name))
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
    fn set_aside(&mut self) -> Result<()> {
        if self.folder.symlink_metadata().is_ok_and(|folder| folder.is_dir()) {
            let git_dir = self.linked_git_dir().filter(|_| self.record.phase == Phase::Unknown);
            self.record.git_dir = git_dir.unwrap_or_else(|| self.record.git_dir.clone());
            move_into(&self.folder, &self.aside())?;
        }
        if self.is_ours(&self.record.git_dir) {
            let head = self.site.repository.git(&["rev-parse", "--quiet", "--verify", "HEAD"]);
            self.record.from =
                head.with(|command| command.envs([("GIT_DIR", &self.record.git_dir)])).answer()?;
        }
        self.save(Phase::Making)
    }

    fn make(&mut self, start: &Start<'_>) -> Result<()> {
        let from = self.record.from.clone().or(start.from.map(str::to_owned));
        let made = self.add(start.tip).and_then(|()| match self.furnish(start.furnishing)? {
            Setup::Done => from.iter().try_for_each(|commit| {
                self.force_checkout(commit)?;
                submodules::check_out(self)
            }),
            Setup::Failed(output) => {
                fail!(
                    "the project's setup command fails in a new worktree. Its output ended with: {}",
                    end_of(&output)
                )
            }
        });
        if let Err(fault) = made {
            return self.discard().and(Err(fault));
        }
        self.record.from = None;
        self.save(Phase::Ready)
    }

    fn add(&mut self, commit: &str) -> Result<()> {
        self.discard()?;
        self.save(Phase::Making)?;
        {
            let _list = WORKTREE_LIST.lock();
            let add = ["worktree", "add", "--quiet", "--force", "--detach", "--no-checkout"];
            self.site.repository.git(&add).args([self.folder.as_os_str(), commit.as_ref()]).run()?;
        }
        let unlinked = || Fault::Lasting(format!("git made no worktree in {}", self.folder.display()));
        self.record.git_dir = self.linked_git_dir().ok_or_else(unlinked)?;
        let checked_out = self.git(&["read-tree", "--reset", "-u", "HEAD"]).run();
        checked_out.or_else(|fault| self.discard().and(Err(fault)))
    }

    /// `git worktree prune` is no way to do this: it would also forget the owner's worktrees on a disk that is
    /// not mounted.
    fn discard(&self) -> Result<()> {
        let git_dirs = [self.linked_git_dir(), Some(self.record.git_dir.clone())];
        for git_dir in git_dirs.iter().flatten().filter(|git_dir| self.is_ours(git_dir)) {
            let _list = WORKTREE_LIST.lock();
            remove_all(git_dir)?;
        }
        remove_all(&self.folder)
    }
}

fn end_of(output: &str) -> &str {
    &output[output.char_indices().nth_back(700).map_or(0, |(at, _)| at)..]
}
