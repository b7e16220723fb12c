//! A run's work in a repository: looking at its files and changes, and shipping it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::protocol::git::FileQuery;

topic! {
    Project;
    ProjectCommand: LookAtFiles, ReadDiff, ShowDiff, ShipRun;
    ProjectReply: FileQuery, DiffPage, ProjectText
}

/// Lists the files of a member's worktree, or searches them for a text.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct LookAtFiles {
    pub path: Option<String>,
    pub text: Option<String>,
}

/// The diff of a member's run, or of one of its tasks.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ReadDiff {
    pub cursor: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct DiffPage(pub Value);

/// The same for a person.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShowDiff {
    /// From 1.
    pub page: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShipRun {
    /// Even if that publishes commits of the base.
    pub anyway: bool,
}

#[derive(Serialize)]
pub(crate) struct ProjectText {
    pub text: String,
}
