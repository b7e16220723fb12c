//! The work in a repository that the engine asks for, and how it ended. `troupe-runtime` carries it out.
//!
//! A job that was cut off is asked for again as it was, so each must be safe to repeat. Jobs under way are
//! stored, which makes these types part of the stored format.
#![expect(missing_docs, reason = "hosts pass these on unread")]

use serde::{Deserialize, Serialize};

use super::diff::Diff;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitJob {
    /// The full path of the owner's checkout.
    pub repository: String,
    /// The name of the folder that holds the run's worktrees.
    pub folder: String,
    pub branch: String,
    #[serde(flatten)]
    pub step: GitStep,
}

/// `worktree` is a task's id, or [`SHARED_WORKTREE`]. `tip` is where Troupe last left the run's branch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum GitStep {
    /// Makes the run's branch. Ends as `Opened`.
    Open { base: Option<String>, resumes: Option<EarlierBranch> },
    /// Makes a worktree, or merges the branch into one that is there. Ends as `Prepared`.
    Prepare {
        worktree: String,
        tip: String,
        /// The commit to go on from, if the worktree has to be made.
        from: Option<String>,
        /// Its last commit that reached the branch.
        landed: Option<String>,
        /// It is to have just `tip`, and nothing that an earlier try changed.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        afresh: bool,
        furnishing: Furnishing,
    },
    /// Commits what is in a worktree. Ends as `Committed` or `Returned`.
    Commit { worktree: String, tip: String, from: Option<String>, message: String, furnishing: Furnishing },
    /// Makes the commit that the branch would move to. Ends as `Merged` or `Conflicted`.
    Merge { commit: String, tip: String, message: String },
    /// Checks a commit out by itself, for `verify`. Ends as `Staged` or `SetupFailed`.
    Stage { commit: String, furnishing: Furnishing },
    /// Moves the branch to `commit`, if it is still at `onto`. Ends as `Advanced` or `Moved`.
    Advance { onto: String, commit: String, base_commit: String },
    /// Keeps unmerged work on branches, and removes the worktrees. Ends as `Closed`.
    /// `tip` is None if the branch was never made.
    Close { tip: Option<String>, worktrees: Vec<Leaving> },
    /// Pushes the branch and opens a pull request. Ends as `Shipped` or `BaseUnpublished`. `body` is about
    /// the commit `described`.
    Ship {
        base: String,
        base_commit: String,
        described: String,
        title: String,
        body: String,
        may_publish_base: bool,
    },
}

/// The worktree of the turns that have no task: planning, answering and reading mail.
pub const SHARED_WORKTREE: &str = "shared";

/// What a new worktree gets besides the tracked files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Furnishing {
    pub copy: Vec<String>,
    /// Empty if there is no such command.
    pub setup: Vec<String>,
    pub timeout_ms: u64,
}

/// Where a run's branch stands.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub base: String,
    pub base_commit: String,
    pub tip: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EarlierBranch {
    pub branch: String,
    pub head: Head,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Leaving {
    pub worktree: String,
    pub landed: Option<String>,
    /// Paths in it that its task handed in. Those that no commit has are saved.
    pub deliverables: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitReport {
    #[serde(flatten)]
    pub outcome: GitOutcome,
    /// The commits in the repository's stash, if the job looked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stash: Option<Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum GitOutcome {
    /// `diff` is what a resumed run starts with.
    Opened {
        head: Head,
        diff: Diff,
    },
    Prepared {
        folder: String,
        guide: Option<Guide>,
        #[serde(default)]
        listing: Vec<String>,
        /// The files that have conflicts for the member to resolve.
        #[serde(default)]
        conflicts: Vec<String>,
    },
    Committed {
        commit: String,
        #[serde(default)]
        left_out: Vec<String>,
    },
    /// The author has something to mend first. `cause` is in words for them.
    Returned {
        cause: String,
    },
    /// `commit` is `onto` if the work changes nothing.
    Merged {
        onto: String,
        commit: String,
        diff: Diff,
    },
    Conflicted {
        files: Vec<String>,
    },
    Staged {
        folder: String,
    },
    SetupFailed {
        output: String,
    },
    /// `diff` is the whole run's.
    Advanced {
        diff: Diff,
    },
    /// Someone else has moved the branch.
    Moved,
    Closed(Closed),
    Shipped {
        remote: String,
        request: PullRequest,
    },
    /// Pushing would also publish this many of the owner's commits.
    BaseUnpublished {
        remote: String,
        commits: usize,
    },
    /// It may work later, as when the disk is full or the branch is checked out.
    Blocked {
        cause: String,
    },
    Failed {
        cause: String,
    },
}

/// The repository's instructions for agents.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Guide {
    pub file: String,
    pub text: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Closed {
    /// None if the branch is not there.
    pub tip: Option<String>,
    pub kept: Vec<Kept>,
    /// The folder with the deliverables that no commit has, if there were any.
    pub saved_in: Option<String>,
    /// What could not be removed, and why.
    pub left: Vec<String>,
}

/// Work that was not merged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    pub worktree: String,
    pub branch: String,
    pub commit: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum PullRequest {
    Opened { url: String },
    Found { url: String },
    NotOpened { cause: String },
}

/// A member's `team_files` call, which the engine has allowed. The runtime answers it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileQuery {
    pub worktree: String,
    pub path: Option<String>,
    /// What to search for. With none, the files are listed.
    pub text: Option<String>,
}

/// A project as the config has it, for checking against the machine.
#[derive(Debug, Clone, PartialEq)]
pub struct ProjectSettings {
    pub name: String,
    pub path: String,
    pub base: Option<String>,
    /// Empty if there is no such command.
    pub verify: Vec<String>,
    pub furnishing: Furnishing,
}
