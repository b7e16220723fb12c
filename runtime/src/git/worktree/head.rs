//! Undoes what a member's own git commands must not lead to. Its files stay as they are.

use super::Worktree;
use super::status::Status;
use super::strays::Strays;
use crate::git::command::Call;
use crate::git::fault::Result;
use crate::git::site::WORKTREE_LIST;

impl Worktree<'_> {
    /// For a call that needs no files, which may be gone.
    pub(super) fn git_without_files(&self, args: &[&str]) -> Call {
        self.site.repository.git(args).with(|command| command.envs([("GIT_DIR", &self.record.git_dir)]))
    }

    /// If the run's branch is checked out here, it goes back to `tip`, since nothing may reach it unchecked.
    /// The worktree keeps any commits that were made on it. This is safe during a turn.
    pub fn let_go_of_branch(&self, tip: &str) -> Result<()> {
        let (_list, branch) = (WORKTREE_LIST.lock(), format!("refs/heads/{}", self.site.branch));
        let ask = |args| self.git_without_files(args).answer();
        if ask(&["symbolic-ref", "--quiet", "HEAD"])?.as_ref() != Some(&branch) {
            return Ok(());
        }
        let Some(head) = ask(&["rev-parse", "--quiet", "--verify", "HEAD"])? else { return Ok(()) };
        let name = self.record.git_dir.file_name().unwrap_or_default().display();
        // In one call, since a second try could not tell whose commits those were.
        let changes = format!("update worktrees/{name}/HEAD {head}\nupdate {branch} {tip} {head}\n");
        self.site
            .repository
            .git(&["update-ref", "-m", "troupe", "--no-deref", "--stdin"])
            .input(changes)
            .run()
    }

    /// Its status, once HEAD is detached and has a history that may be merged.
    pub(super) fn status_when_detached(&self, tip: &str) -> Result<Status> {
        let status = self.status()?;
        let head = status.head.as_deref().unwrap_or(&self.record.cut_from);
        if status.branch.is_some() {
            self.let_go_of_branch(tip)?;
            let _list = WORKTREE_LIST.lock();
            self.git(&["update-ref", "--no-deref", "HEAD", head]).run()?;
        }
        match self.sound_part_of(head, tip)? {
            Some(commit) => self.git(&["reset", "--quiet", "--mixed", &commit, "--"]).run()?,
            None if status.head.is_some() => return Ok(status),
            None => {}
        }
        self.status()
    }

    /// The commit to start again from, if the commits after it must not be kept.
    fn sound_part_of(&self, head: &str, tip: &str) -> Result<Option<String>> {
        if head == tip || head == self.record.cut_from {
            return Ok(None);
        }
        let Some(fork) = self.git(&["merge-base", head, tip]).answer()? else {
            return Ok(Some(self.record.cut_from.clone()));
        };
        // A later commit that deleted a stray file would still leave it in the history.
        let added = ["log", "-z", "-c", "--format=", "--name-only", "--no-renames", "--diff-filter=A"];
        let paths = self.git(&added).args([head, "--not", tip, "--"]).entries()?;
        let mut strays = Strays::of(self);
        let has_stray = paths.iter().any(|path| strays.judge(path.trim_start_matches('\n')).is_some());
        Ok((has_stray || self.has_committed_setups_changes(&fork, head)?).then_some(fork))
    }

    fn has_committed_setups_changes(&self, fork: &str, head: &str) -> Result<bool> {
        if self.record.from_setup.values().all(Option::is_none) {
            return Ok(false);
        }
        let changed = self.git(&["diff-tree", "-r", "-z", "--name-only", fork, head]).entries()?;
        Ok(changed.iter().any(|path| self.is_as_setup_left_it(path)))
    }

    /// During a rebase, HEAD lacks the commits that are still to be applied. This one has them.
    pub fn head_before_rebase(&self) -> Option<String> {
        REBASES.iter().find_map(|name| self.commit_named_in(&format!("{name}/orig-head")))
    }
}

pub(super) const REBASES: [&str; 2] = ["rebase-merge", "rebase-apply"];
