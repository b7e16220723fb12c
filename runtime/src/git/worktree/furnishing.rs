//! What a worktree gets besides its tracked files: submodules, the project's `copy`, and its `setup`.

use std::fs;
use std::time::{Duration, SystemTime};

use troupe_core::CheckOutcome;
use troupe_core::git::Furnishing;

use super::files::copy_all;
use super::status::{Change, Kind};
use super::{Worktree, submodules};
use crate::exec::Check;
use crate::files::real_path;
use crate::git::fault::{At, Fault, Result, fail};

/// These tools install git hooks along with a project's packages, and a worktree's hooks are the owner's.
const NO_HOOKS: [(&str, &str); 2] = [("HUSKY", "0"), ("SKIP_INSTALL_SIMPLE_GIT_HOOKS", "1")];

pub(in crate::git) enum Setup {
    Done,
    /// With the end of its output.
    Failed(String),
}

impl Worktree<'_> {
    /// Furnishes it for a member, and notes what `setup` left, which is never to be committed.
    pub(super) fn furnish(&mut self, furnishing: &Furnishing) -> Result<Setup> {
        let setup = self.furnish_for_check(furnishing)?;
        if !furnishing.setup.is_empty() {
            let ignored = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
            self.record.ignored_after_setup = self.git(&ignored).entries()?;
            self.record.furnished_at = Some(SystemTime::now());
        }
        // Attributes for line endings can make a file look changed as soon as it is checked out.
        if !furnishing.setup.is_empty() || self.folder.join(".gitattributes").exists() {
            let changes = self.status()?.changes.into_iter().filter(Change::is_unstaged);
            let noted = |change: Change| {
                let stamp = (change.kind != Kind::Untracked).then(|| self.stamp(&change.name()));
                (change.name().into_owned(), stamp)
            };
            let noted = Vec::from_iter(changes.map(noted));
            self.record.from_setup.extend(noted);
        }
        Ok(setup)
    }

    pub fn furnish_for_check(&mut self, furnishing: &Furnishing) -> Result<Setup> {
        submodules::check_out(self)?;
        furnishing.copy.iter().try_for_each(|path| self.copy(path))?;
        if furnishing.setup.is_empty() {
            return Ok(Setup::Done);
        }
        let (runner, timeout) = (&self.site.repository.runner, Duration::from_millis(furnishing.timeout_ms));
        let env = runner
            .plain_environment()
            .into_iter()
            .chain(NO_HOOKS.map(|(name, value)| (name.into(), value.into())));
        let hooks = self.owners_hooks()?;
        let verdict = Check::new(&furnishing.setup, &self.folder, env, timeout).run(&runner.cancel);
        self.restore_hooks(hooks.as_deref())?;
        match verdict.outcome {
            CheckOutcome::Passed => Ok(Setup::Done),
            CheckOutcome::Failed => {
                Fault::full_disk_in(&verdict.output).map_or(Ok(Setup::Failed(verdict.output)), Err)
            }
            _ => fail!(
                "the project's setup command could not start ({}). Fix it in the config",
                verdict.output
            ),
        }
    }

    fn owners_hooks(&self) -> Result<Option<String>> {
        self.site.repository.git(&["config", "--local", "--get", "core.hooksPath"]).answer()
    }

    fn restore_hooks(&self, before: Option<&str>) -> Result<()> {
        if self.owners_hooks()?.as_deref() == before {
            return Ok(());
        }
        let config = self.site.repository.git(&["config", "--local"]);
        config.args(before.map_or(["--unset", "core.hooksPath"], |folder| ["core.hooksPath", folder])).run()
    }

    /// Whether it was there when `setup` ended, and has not been written since.
    pub(super) fn is_older_than_setup(&self, path: &str) -> bool {
        let written = self.folder.join(path).symlink_metadata().and_then(|found| found.modified()).ok();
        self.record.furnished_at.is_some_and(|ended| written.is_none_or(|written| written <= ended))
    }

    /// One that is there already is tracked, or was copied before.
    fn copy(&mut self, path: &str) -> Result<()> {
        let (from, to) = (self.site.repository.path.join(path), self.folder.join(path));
        if to.symlink_metadata().is_ok() || !real_path(&to).starts_with(&self.folder) {
            return Ok(());
        }
        if !self.record.copied.iter().any(|known| known == path) {
            self.record.copied.push(path.to_owned());
        }
        if !from.exists() {
            return Ok(());
        }
        fs::create_dir_all(to.parent().unwrap_or(&to)).and_then(|()| copy_all(&from, &to)).at(&from)
    }

    /// For a tracked file that has changed.
    pub(super) fn is_as_setup_left_it(&self, path: &str) -> bool {
        self.record.from_setup.get(path).is_some_and(|stamp| *stamp == Some(self.stamp(path)))
    }

    /// It changes when the file does.
    fn stamp(&self, path: &str) -> String {
        let found = self.folder.join(path).symlink_metadata().ok();
        format!("{:?}", found.map(|found| (found.len(), found.modified().ok())))
    }
}
