//! Work that a member has put in the stash, and left there.

use std::fs;

use super::{Phase, Worktree};
use crate::git::fault::Result;

impl Worktree<'_> {
    pub fn note_stash(&mut self) -> Result<()> {
        let now = self.site.repository.stash()?;
        if std::mem::replace(&mut self.record.stash, now) == self.record.stash {
            Ok(())
        } else {
            self.save(Phase::Ready)
        }
    }

    /// All worktrees share the stash. An entry is this one's if it is new, and was made on the commit that this
    /// worktree was last reset from, which stashing does.
    pub fn objection_to_stash(&self) -> Result<Option<String>> {
        let Ok(reset_from) = fs::read_to_string(self.record.git_dir.join("ORIG_HEAD")) else {
            return Ok(None);
        };
        let entries = self.site.repository.stash_as("%H %P %s")?;
        let is_own = |(commit, rest): &(&str, &str)| {
            rest.starts_with(reset_from.trim())
                && rest.contains("(no branch)")
                && !self.record.stash.iter().any(|known| known == commit)
        };
        Ok(entries.iter().filter_map(|entry| entry.split_once(' ')).find(is_own).map(|(commit, _)| {
            format!(
                "You seem to have left work in git's stash, where it would not be merged. If it belongs to your task, \
                 run git stash apply {commit}. Then hand in again."
            )
        }))
    }
}
