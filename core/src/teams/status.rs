//! The task state machine: the states, and who may make each move.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where a task stands. `docs/runs.md` has the moves between these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "TaskStatus"))]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schemars(description = "")]
#[expect(missing_docs, reason = "words here would go into the tool's schema, and be paid for in every turn")]
#[non_exhaustive]
pub enum Status {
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

/// What a caller is to a task.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Party {
    Assignee,
    /// The orchestrator, the requester, or the task's creator.
    Manager,
    /// The member whose approval the task waits for.
    Approver,
    /// The gate's reviewer; else the orchestrator and the requester; else anyone.
    Reviewer,
}

use Party::{Approver, Assignee, Manager, Reviewer};
use Status::{
    Blocked, Canceled, Completed, Failed, InReview, InputRequired, Pending, RevisionRequested, Working,
};

/// Every move there is, and who may ask for it. One with no party is the engine's alone.
const MOVES: &[(Status, Status, &[Party])] = &[
    (Blocked, Pending, &[]), // Its dependencies completed.
    (Blocked, Canceled, &[Manager]),
    (Pending, Working, &[Assignee]),
    (Pending, Blocked, &[]), // A dependency was reopened.
    (Pending, Canceled, &[Manager]),
    (Working, Completed, &[Assignee]),
    (Working, InReview, &[]), // Completed, but a gate has yet to pass it.
    (Working, Failed, &[Assignee]),
    (Working, InputRequired, &[Assignee]),
    (Working, Pending, &[]), // Another attempt.
    (Working, Canceled, &[Manager]),
    (InputRequired, Working, &[Assignee, Manager]),
    (InputRequired, Failed, &[Assignee, Manager]),
    (InputRequired, Canceled, &[Manager]),
    (InReview, Completed, &[Approver]),
    (InReview, RevisionRequested, &[Approver]),
    (InReview, Canceled, &[Manager]),
    (RevisionRequested, Working, &[Assignee]),
    (RevisionRequested, Blocked, &[]), // A dependency was reopened.
    (RevisionRequested, Canceled, &[Manager]),
    (Completed, RevisionRequested, &[Reviewer]),
    (Completed, Blocked, &[]), // An earlier stage is being redone.
    (Failed, Pending, &[Manager]),
    (Failed, Blocked, &[]),  // An earlier stage is being redone.
    (Failed, Canceled, &[]), // Given up.
];

impl Status {
    pub(crate) const ALL: [Self; 9] =
        [Blocked, Pending, Working, InputRequired, InReview, RevisionRequested, Completed, Failed, Canceled];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Blocked => "BLOCKED",
            Pending => "PENDING",
            Working => "WORKING",
            InputRequired => "INPUT_REQUIRED",
            InReview => "IN_REVIEW",
            RevisionRequested => "REVISION_REQUESTED",
            Completed => "COMPLETED",
            Failed => "FAILED",
            Canceled => "CANCELED",
        }
    }

    /// Whether it is completed, failed or canceled.
    pub fn has_ended(self) -> bool {
        matches!(self, Completed | Failed | Canceled)
    }

    /// Whether its next turn starts work, which its dependencies must be complete for.
    pub(crate) fn is_about_to_start(self) -> bool {
        matches!(self, Pending | RevisionRequested)
    }

    /// Who may ask for the move, or None if there is no such move.
    pub(crate) fn parties_for(self, to: Self) -> Option<&'static [Party]> {
        MOVES.iter().find(|entry| (entry.0, entry.1) == (self, to)).map(|entry| entry.2)
    }

    /// The states that some caller may ask for from this one.
    pub(crate) fn next(self) -> impl Iterator<Item = Self> {
        MOVES.iter().filter(move |entry| entry.0 == self && !entry.2.is_empty()).map(|entry| entry.1)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// The moves as a Mermaid diagram, for the docs.
#[cfg(test)]
pub(crate) fn diagram() -> String {
    let arrow = |(from, to, parties): &(Status, Status, &[Party])| {
        let names: Vec<_> = parties.iter().map(|party| format!("{party:?}").to_lowercase()).collect();
        format!(
            "    {from} --> {to}: {}\n",
            if names.is_empty() { "Troupe".into() } else { names.join(", ") }
        )
    };
    format!("stateDiagram-v2\n{}", MOVES.iter().map(arrow).collect::<String>())
}
