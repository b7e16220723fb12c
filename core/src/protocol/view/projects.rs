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
