//! A run's work in a repository: looking at its files and changes, and shipping it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::protocol::git::FileQuery;

topic! {
    Project;
    ProjectCommand: LookAtFiles, ReadDiff, ShowDiff, ShipRun;
    ProjectReply: FileQuery, DiffPage, ProjectText
}

/// Looks in the member's worktree: `list` at the names of its files, and `search` for a text in them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct LookAtFiles {
    /// Only this folder or file.
    pub path: Option<String>,
    /// What to search for: plain text, in any letter case.
    pub text: Option<String>,
}

/// Gives the diff of the member's run, or of the task that `task_id` names.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ReadDiff {
    pub cursor: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct DiffPage(pub Value);

/// Shows what a run has changed in its project, or what a task changed in its latest hand-in. With no id, it
/// takes this chat's latest run in a project.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShowDiff {
    /// From 1.
    pub page: usize,
}

/// Pushes the branch of a run that has ended, never with force, and opens a pull request with `gh`. Without
/// `gh` it only pushes. If the base has commits that the remote lacks, pushing would publish them too, so it
/// asks you to push the base first or to add the word `anyway`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShipRun {
    /// Even if that publishes commits of the base.
    pub anyway: bool,
}

#[derive(Serialize)]
pub(crate) struct ProjectText {
    pub text: String,
}
