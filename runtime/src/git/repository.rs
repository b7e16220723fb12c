//! Reads the owner's repository.

use std::path::PathBuf;

use super::command::{Call, Runner};
use super::fault::{Result, fail};
use super::site::WORKTREE_LIST;

/// The first with every option that is used, such as `fetch --no-write-fetch-head`.
const OLDEST_GIT: (u32, u32) = (2, 29);

pub(super) struct Repository {
    pub path: PathBuf,
    pub runner: Runner,
}

impl Repository {
    pub fn git(&self, args: &[&str]) -> Call {
        self.runner.git(&self.path, args)
    }

    pub fn require_top_folder(&self) -> Result<()> {
        let path = self.path.display();
        if !self.path.is_dir() {
            fail!("there is no folder {path}. Correct the project's path");
        }
        let found = self.git(&["rev-parse", "--show-prefix"]).attempt()?;
        if found.stderr.contains("not a git repository") {
            fail!(
                "{path} is not a git repository. Run git init there and commit, or correct the project's path"
            );
        }
        if !found.succeeded()?.stdout.text().trim().is_empty() {
            let top = self.git(&["rev-parse", "--show-toplevel"]).text()?;
            fail!("{path} is inside the repository {top}. Give that folder as the project's path");
        }
        Ok(())
    }

    pub fn require_recent_git(&self) -> Result<()> {
        let (found, (major, minor)) = (self.git(&["version"]).text()?, OLDEST_GIT);
        let mut numbers = found.split([' ', '.']).filter_map(|part| part.parse::<u32>().ok());
        if numbers.next().zip(numbers.next()).is_some_and(|version| version < OLDEST_GIT) {
            fail!("the gateway has {found}, and Troupe needs {major}.{minor} or later. Install a newer git");
        }
        Ok(())
    }

    pub fn require_identity(&self) -> Result<()> {
        for role in ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"] {
            if self.git(&["var", role]).attempt()?.code != 0 {
                fail!(
                    "git has no identity to commit with. In {}, run git config user.name and git config user.email, \
                     each with its value",
                    self.path.display()
                );
            }
        }
        Ok(())
    }

    /// The base's name and commit.
    pub fn base(&self, wanted: Option<&str>) -> Result<(String, String)> {
        let path = self.path.display();
        let name = match wanted {
            Some(name) => Some(name.to_owned()),
            None => self.git(&["symbolic-ref", "--quiet", "HEAD"]).answer()?,
        };
        let Some(name) = name.as_deref().map(|name| name.trim_start_matches("refs/heads/")) else {
            fail!("{path} has no branch checked out. Check one out, or set the project's base");
        };
        if let Some(commit) = self.branch_tip(name)? {
            return Ok((name.to_owned(), commit));
        }
        match self.branches(&["refs/heads/"])? {
            none if none.is_empty() => fail!("{path} has no commit yet. Make a first one"),
            known => {
                let names = Vec::from_iter(known.iter().take(20).map(|(name, _)| name.as_str())).join(", ");
                fail!(
                    "{path} has no local branch {name} to start from. Set the project's base to one of: {names}"
                )
            }
        }
    }

    /// A name is never read as an expression, such as `main~1`.
    pub fn branch_tip(&self, name: &str) -> Result<Option<String>> {
        let found = self.branches(&[&format!("refs/heads/{name}")])?;
        Ok(found.into_iter().find(|(known, _)| known == name).map(|(_, commit)| commit))
    }

    /// The commit of one of Troupe's branches, and the folder where it is checked out.
    pub fn branch(&self, name: &str) -> Result<Option<(String, Option<PathBuf>)>> {
        let (_list, name) = (WORKTREE_LIST.lock(), format!("refs/heads/{name}"));
        let format = "--format=%(refname)%00%(objectname)%00%(worktreepath)";
        Ok(match &self.git(&["for-each-ref", format, &name]).entries()?[..] {
            [found, commit, checkout @ ..] if *found == name => {
                Some((commit.clone(), checkout.first().map(PathBuf::from)))
            }
            _ => None,
        })
    }

    /// The names and commits of the branches that match any of these patterns.
    pub fn branches(&self, patterns: &[&str]) -> Result<Vec<(String, String)>> {
        let listed = self
            .git(&["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)"])
            .args(patterns)
            .text()?;
        let pairs = listed.lines().filter_map(|line| line.rsplit_once(' '));
        Ok(pairs.map(|(name, commit)| (name.to_owned(), commit.to_owned())).collect())
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool> {
        Ok(self.git(&["merge-base", "--is-ancestor", older, newer]).answer()?.is_some())
    }

    pub fn has_commit(&self, commit: &str) -> Result<bool> {
        Ok(self
            .git(&["rev-parse", "--quiet", "--verify", &format!("{commit}^{{commit}}")])
            .answer()?
            .is_some())
    }

    pub fn setting(&self, key: &str) -> Result<Option<String>> {
        self.git(&["config", "--get", key]).answer()
    }

    /// The commits of the stash's entries.
    pub fn stash(&self) -> Result<Vec<String>> {
        self.stash_as("%H")
    }

    /// A line for each entry, in a format of `git log`'s.
    pub fn stash_as(&self, format: &str) -> Result<Vec<String>> {
        // Most have none, and then no call is needed.
        let logs = self.path.join(".git/logs/refs");
        if logs.is_dir() && !logs.join("stash").exists() {
            return Ok(Vec::new());
        }
        let format = format!("--format={format}");
        let listed =
            self.git(&["log", "--walk-reflogs", "--ignore-missing", &format, "refs/stash", "--"]).text()?;
        Ok(listed.lines().map(str::to_owned).collect())
    }
}
