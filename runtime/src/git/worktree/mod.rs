//! One of Troupe's worktrees. Its HEAD is always detached, so a commit in it moves no branch.

mod files;
mod furnishing;
mod head;
mod making;
mod snapshot;
mod stash;
mod status;
mod strays;
mod submodules;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

pub(super) use self::files::{locate, move_into, remove_all};
pub(super) use self::furnishing::Setup;
pub(super) use self::making::Start;
pub(super) use self::snapshot::{is_own_message, own_message};
use super::command::Call;
use super::fault::{Fault, Result};
use super::site::{Site, read_record, write_record};

pub(super) struct Worktree<'s> {
    site: &'s Site,
    name: String,
    pub folder: PathBuf,
    record: Record,
}

/// What Troupe knows of a worktree. It is kept beside the folder, so it outlasts whatever happens in there.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    phase: Phase,
    /// Git's own folder for it, inside the repository's.
    git_dir: PathBuf,
    /// While it is being made: the commit that it is to go on from.
    from: Option<String>,
    /// The commit of the run's branch that it was last given.
    cut_from: String,
    /// It was made again, and its member has had no turn since.
    is_remade: bool,
    /// The project's `copy`, but for what git tracks.
    copied: Vec<String>,
    /// What `setup` made or changed, and git does not ignore. A tracked file has its size and time.
    from_setup: BTreeMap<String, Option<String>>,
    /// What git ignored once `setup` had ended, and when that was. A member may change the rules later.
    ignored_after_setup: Vec<String>,
    furnished_at: Option<SystemTime>,
    /// The entries that the repository's stash had before the latest turn.
    stash: Vec<String>,
    /// The files that may still have conflict markers.
    conflicts: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    /// There is no record.
    #[default]
    Unknown,
    /// Files may be missing, so nothing is ever committed from it.
    Making,
    /// The same, but all of its work is in its HEAD.
    Updating,
    Ready,
}

impl<'s> Worktree<'s> {
    /// It may not exist.
    pub fn named(site: &'s Site, name: &str) -> Result<Self> {
        let record = read_record(&site.root.join(format!("{name}.json")))?.unwrap_or_default();
        Ok(Self { site, name: name.to_owned(), folder: site.root.join(name), record })
    }

    /// The `.git` file in the folder is not trusted, since a member can point it anywhere.
    pub fn git(&self, args: &[&str]) -> Call {
        let places = [("GIT_DIR", &self.record.git_dir), ("GIT_WORK_TREE", &self.folder)];
        self.site.repository.runner.git(&self.folder, args).with(|command| command.envs(places))
    }

    pub fn head(&self) -> Result<String> {
        let written = self.commit_named_in("HEAD");
        written.map_or_else(|| self.git(&["rev-parse", "--verify", "HEAD"]).text(), Ok)
    }

    /// Reading one of git's own files saves a call. None if it has anything but a commit's id.
    fn commit_named_in(&self, file: &str) -> Option<String> {
        let id = std::fs::read_to_string(self.record.git_dir.join(file)).ok()?.trim().to_owned();
        (id.len() >= 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(id)
    }

    pub fn is_merging(&self) -> bool {
        self.record.git_dir.join("MERGE_HEAD").exists()
    }

    /// Whether it has this commit, or is in the middle of merging it.
    pub fn has_taken_in(&self, commit: &str) -> Result<bool> {
        Ok(["HEAD", "MERGE_HEAD"].iter().any(|file| self.commit_named_in(file).as_deref() == Some(commit))
            || self.git(&["merge-base", "--is-ancestor", commit, "HEAD"]).attempt()?.code == 0)
    }

    pub fn is_remade(&self) -> bool {
        self.record.is_remade
    }

    pub fn set_remade(&mut self, is_remade: bool) -> Result<()> {
        let was_remade = std::mem::replace(&mut self.record.is_remade, is_remade);
        if was_remade == is_remade { Ok(()) } else { self.save(self.record.phase) }
    }

    pub fn conflicts(&self) -> &[String] {
        &self.record.conflicts
    }

    /// Throws away any change to a tracked file.
    pub fn force_checkout(&self, commit: &str) -> Result<()> {
        self.git(&["checkout", "--quiet", "--force", "--detach", commit, "--"]).run()
    }

    /// Merges a commit into the files, and commits nothing. Gives the files that conflict.
    fn merge(&self, commit: &str, options: &[&str]) -> Result<Vec<String>> {
        let merged = self
            .git(&["merge", "--quiet", "--no-commit", "--no-verify"])
            .args(options)
            .args([commit])
            .attempt()?;
        if merged.code != 1 || !self.is_merging() {
            return merged.succeeded().map(|_| Vec::new());
        }
        let files = self.git(&["diff-files", "-z", "--name-only", "--diff-filter=U"]).entries()?;
        if files.is_empty() || matches!(merged.fault(), Fault::Passing(_)) {
            Err(merged.fault())
        } else {
            Ok(files)
        }
    }

    /// The same, where no tracked file has a change to keep. One that was committed with other line endings than
    /// its attributes ask for looks changed all the same, and git merges into it only if it is missing.
    pub fn merge_into_clean(&self, commit: &str, options: &[&str]) -> Result<Vec<String>> {
        let changed = self.git(&["diff-files", "-z", "--name-only", "--ignore-submodules=all"]).entries()?;
        changed.iter().try_for_each(|path| remove_all(&self.folder.join(path)))?;
        let conflicts = self.merge(commit, options)?;
        if !changed.is_empty() {
            // It writes the missing files, and exits with 1 for those that are there.
            self.git(&["checkout-index", "--all", "--quiet"]).answer()?;
        }
        Ok(conflicts)
    }

    /// Brings the run's branch in. All of the worktree's own work must be committed.
    pub fn catch_up(&mut self, has_landed: bool, start: &Start<'_>) -> Result<()> {
        let tip = start.tip;
        self.save(Phase::Updating)?;
        // The branch has its work as another commit, so a merge could find conflicts where there are none.
        let merged =
            if has_landed { self.force_checkout(tip).map(|()| Vec::new()) } else { self.merge(tip, &[]) };
        let conflicts = match merged {
            Ok(conflicts) => conflicts,
            Err(fault @ Fault::Passing(_)) => return Err(fault),
            // What `setup` left was in the way.
            Err(_) => {
                self.reset()?;
                let conflicts = self.merge_into_clean(tip, &[])?;
                // It may fail for the conflicts that the member is about to resolve.
                self.furnish(start.furnishing)?;
                conflicts
            }
        };
        if conflicts.is_empty() && self.is_merging() {
            self.commit_index(&format!("Merge {}", self.site.branch))?;
        }
        (self.record.conflicts, self.record.cut_from) = (conflicts, tip.to_owned());
        submodules::check_out(self)?;
        self.save(Phase::Ready)
    }

    /// Leaves only what HEAD has, and what git ignores.
    fn reset(&self) -> Result<()> {
        self.force_checkout("HEAD")?;
        self.git(&["clean", "--quiet", "-fd"]).run()
    }

    fn save(&mut self, phase: Phase) -> Result<()> {
        self.record.phase = phase;
        write_record(&self.record_file(), &self.record)
    }

    fn record_file(&self) -> PathBuf {
        self.site.root.join(format!("{}.json", self.name))
    }
}

/// Git's own folder for the worktree at this path.
pub(super) fn git_dir_of(folder: &Path) -> Result<PathBuf> {
    let record = read_record::<Record>(&folder.with_extension("json"))?;
    let gone = || Fault::Lasting("Your folder is gone. Hand in, and it is made again.".to_owned());
    record.map(|record| record.git_dir).ok_or_else(gone)
}
