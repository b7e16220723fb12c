//! What has happened to a task.

use super::status::Status;
use super::task::Waiting;
use crate::base::ids::TaskId;
use crate::protocol::WakeReason;

pub(crate) enum TaskEvent {
    Created {
        id: TaskId,
        status: Status,
    },
    /// `why` is for the activity log.
    Moved {
        id: TaskId,
        from: Status,
        to: Status,
        why: String,
    },
    /// Its assignee was woken for it.
    Started(TaskId),
    /// It goes on after its question, with an answer or without one.
    Resumed {
        id: TaskId,
        cue: WakeReason,
    },
    /// Its work has been handed in, and has yet to meet the gates.
    HandedIn(TaskId),
    /// It failed for a cause that later work can learn from.
    TaughtByFailure(TaskId),
    /// It was completed with no result, which has now come.
    ResultArrived(TaskId),
    /// It was taken from its assignee.
    Withdrawn(TaskId),
    /// It has a new assignee, and the same status.
    Reassigned {
        id: TaskId,
        status: Status,
        why: String,
    },
    WaitBegan {
        id: TaskId,
        waiting: Waiting,
    },
    /// `instead_of` says why a member who should have approved it did not.
    PersonAsked {
        id: TaskId,
        instead_of: Option<String>,
    },
    WaitEnded {
        id: TaskId,
        waiting: Waiting,
    },
}

impl TaskEvent {
    /// The task and its status, if that status begins now, or begins again for a new assignee.
    pub fn entered(&self) -> Option<(TaskId, Status)> {
        match *self {
            Self::Created { id, status } | Self::Moved { id, to: status, .. } => Some((id, status)),
            Self::Reassigned { id, status, .. } if status.is_about_to_start() => Some((id, status)),
            _ => None,
        }
    }
}
