//! Where tasks and runs stand, and what a task hands in.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where a task stands:
///
/// - `BLOCKED`: it waits for the tasks that it depends on.
/// - `PENDING`: it is ready, and waits for its member to be free.
/// - `WORKING`: its member is at work on it, or in a wait that it asked for.
/// - `INPUT_REQUIRED`: it waits for the answer to a question.
/// - `IN_REVIEW`: it is handed in, and a gate has yet to pass it.
/// - `REVISION_REQUESTED`: it was sent back, and waits for its member.
/// - `COMPLETED`: it is done, or was skipped.
/// - `FAILED`: its member or its command failed it, or its attempts are used up.
/// - `CANCELED`: it is no longer wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schemars(description = "")]
#[expect(missing_docs, reason = "words here would go into the tool's schema, and be paid for in every turn")]
#[non_exhaustive]
pub enum TaskStatus {
    Blocked,
    Pending,
    Working,
    InputRequired,
    InReview,
    RevisionRequested,
    Completed,
    Failed,
    Canceled,
}

impl TaskStatus {
    pub(crate) const ALL: [Self; 9] = [
        Self::Blocked,
        Self::Pending,
        Self::Working,
        Self::InputRequired,
        Self::InReview,
        Self::RevisionRequested,
        Self::Completed,
        Self::Failed,
        Self::Canceled,
    ];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Blocked => "BLOCKED",
            Self::Pending => "PENDING",
            Self::Working => "WORKING",
            Self::InputRequired => "INPUT_REQUIRED",
            Self::InReview => "IN_REVIEW",
            Self::RevisionRequested => "REVISION_REQUESTED",
            Self::Completed => "COMPLETED",
            Self::Failed => "FAILED",
            Self::Canceled => "CANCELED",
        }
    }

    /// Whether it is completed, failed or canceled.
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Canceled)
    }

    /// Whether its next turn starts work, which its dependencies must be complete for.
    pub(crate) fn is_about_to_start(self) -> bool {
        matches!(self, Self::Pending | Self::RevisionRequested)
    }
}

impl fmt::Display for TaskStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Whether and how a run has ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum RunStatus {
    /// It is under way, is queued, or waits for something.
    Working,
    /// Its tasks have ended and none has failed, but for items within a stage's `max_failures`.
    Completed,
    /// A failure in it was never repaired, whatever the orchestrator's summary says.
    Failed,
    /// It was stopped, timed out or ran out of budget. Or a stage, every task, or the last work that came to a
    /// gate was canceled.
    Canceled,
}

impl fmt::Display for RunStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Working => "WORKING",
            Self::Completed => "COMPLETED",
            Self::Failed => "FAILED",
            Self::Canceled => "CANCELED",
        })
    }
}

/// What sort of thing a task hands in besides its result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[schemars(description = "")]
#[expect(missing_docs, reason = "words here would go into the tool's schema, and be paid for in every turn")]
#[non_exhaustive]
pub enum DeliverableKind {
    File,
    Url,
    Artifact,
    Doc,
}
