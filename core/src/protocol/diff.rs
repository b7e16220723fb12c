//! Changes in a repository, as git reports them and as views show them.

use serde::{Deserialize, Serialize};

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
