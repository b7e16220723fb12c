//! Views of a run's work in a repository.

use serde::{Deserialize, Serialize};

/// The branch of a [`Run`](super::Run) that works in a project.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "BranchView"))]
#[non_exhaustive]
pub struct Branch {
    /// The project's name in the config.
    pub project: String,
    /// Such as `troupe/r0007`.
    pub name: String,
    /// The branch that it was cut from. None until it has been made.
    pub base: Option<String>,
    /// How many files it has changed so far.
    pub files_changed: usize,
    /// The files, what `verify` said and where unmerged work is, in words. It comes a moment after the run's
    /// end, once the worktrees are gone.
    pub hand_over: Option<String>,
    /// Whether it is being pushed now.
    pub is_shipping: bool,
    /// How the last `/team ship` ended.
    pub shipment: Option<Shipment>,
}

/// How a `/team ship` ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ShipmentView"))]
#[non_exhaustive]
pub struct Shipment {
    /// Whether the branch was pushed.
    pub is_pushed: bool,
    /// The address of its pull request.
    pub pull_request: Option<String>,
    /// The same in words, with the cause of any failure.
    pub text: String,
}

/// What a run or a task changed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "DiffView"))]
#[serde(default)]
#[non_exhaustive]
pub struct Diff {
    /// The commit before.
    pub from: String,
    /// The commit after.
    pub to: String,
    /// How many files differ.
    pub files_changed: usize,
    /// How many lines were added.
    pub added: u64,
    /// How many lines were removed.
    pub removed: u64,
    /// The first 500 of the files.
    pub files: Vec<FileChange>,
    /// The first 512 KiB of git's patch.
    pub patch: String,
    /// Whether the patch is longer than that.
    pub is_cut: bool,
}

/// One file of a [`Diff`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct FileChange {
    /// Its path in the repository.
    pub path: String,
    /// How many lines were added and removed. None for a binary file.
    pub lines: Option<(u64, u64)>,
}
