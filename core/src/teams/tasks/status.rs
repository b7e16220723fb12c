//! The task state machine: the states, and who may make each move.
//!
//! Each arrow says who may ask for the move. Canceling a task cancels all that depends on it. A completed task
//! can be reopened only while no unfinished task depends on it, and all that it depends on is completed. If a
//! stage is redone, the later stages that are at work are stopped. Any other task that depends on it may finish
//! its attempt, but another attempt or a revision waits for the stage.

pub(crate) use crate::protocol::TaskStatus as Status;

/// What a caller is to a task.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Party {
    /// The member who has the task.
    Assignee,
    /// The orchestrator, the requester, or the task's creator.
    Manager,
    /// The member whose approval the task waits for.
    Approver,
    /// The gate's reviewer. With none, the orchestrator or the requester, and in a peer team, anyone.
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
    (Pending, Blocked, &[]),   // A dependency was reopened.
    (Pending, Completed, &[]), // Its stage is skipped.
    (Pending, Failed, &[]),    // Its stage's condition, list or instructions cannot be worked out.
    (Pending, Canceled, &[Manager]),
    (Working, Completed, &[Assignee]),
    (Working, InReview, &[]), // Completed, but a gate has yet to pass it.
    (Working, Failed, &[Assignee]),
    (Working, InputRequired, &[Assignee]),
    (Working, Pending, &[]), // Another attempt.
    (Working, Blocked, &[]), // An earlier stage is being redone.
    (Working, Canceled, &[Manager]),
    (InputRequired, Working, &[Assignee, Manager]),
    (InputRequired, Failed, &[Assignee, Manager]),
    (InputRequired, Blocked, &[]), // An earlier stage is being redone.
    (InputRequired, Canceled, &[Manager]),
    (InReview, Completed, &[Approver]),
    (InReview, RevisionRequested, &[Approver]),
    (InReview, Failed, &[]),  // What a command did has not passed.
    (InReview, Blocked, &[]), // An earlier stage is being redone.
    (InReview, Canceled, &[Manager]),
    (RevisionRequested, Working, &[Assignee]),
    (RevisionRequested, Blocked, &[]),   // A dependency was reopened.
    (RevisionRequested, Completed, &[]), // Its stage is skipped.
    (RevisionRequested, Failed, &[]),    // As from PENDING.
    (RevisionRequested, Canceled, &[Manager]),
    (Completed, RevisionRequested, &[Reviewer]),
    (Completed, Blocked, &[]),  // An earlier stage is being redone.
    (Completed, Working, &[]),  // One of its items is being redone.
    (Completed, Canceled, &[]), // A new list has left this item out.
    (Failed, Pending, &[Manager]),
    (Failed, Blocked, &[]),   // An earlier stage is being redone.
    (Failed, Canceled, &[]),  // Given up.
    (Canceled, Blocked, &[]), // A person has it redone or skipped, or a task that it went with.
];

impl Status {
    /// Who may ask for the move, or None if there is no such move.
    pub(crate) fn parties_for(self, to: Self) -> Option<&'static [Party]> {
        MOVES.iter().find(|entry| (entry.0, entry.1) == (self, to)).map(|entry| entry.2)
    }

    /// The states that some caller may ask for from this one.
    pub(crate) fn next(self) -> impl Iterator<Item = Self> {
        MOVES.iter().filter(move |entry| entry.0 == self && !entry.2.is_empty()).map(|entry| entry.1)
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
