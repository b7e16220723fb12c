//! What a member can owe a turn for.

use serde::{Deserialize, Serialize};

use crate::base::ids::{RunId, TaskId};
use crate::base::name::Name;

/// In the order in which a member's queued duties in one run are served.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Job {
    Lead(RunId),
    /// To answer the question that this task waits on.
    Reply(TaskId),
    Review(TaskId),
    Work(TaskId),
    Mail(RunId, Name),
}

impl Job {
    pub fn task(&self) -> Option<TaskId> {
        match self {
            Self::Review(task) | Self::Work(task) => Some(*task),
            Self::Lead(_) | Self::Reply(_) | Self::Mail(..) => None,
        }
    }

    pub fn urgency(&self) -> Urgency {
        match self {
            Self::Lead(_) | Self::Reply(_) => Urgency::Unblocks,
            Self::Review(_) | Self::Work(_) => Urgency::Work,
            Self::Mail(..) => Urgency::Mail,
        }
    }

    pub fn is_mail(&self) -> bool {
        matches!(self, Self::Mail(..))
    }
}

/// In the order in which a member's queued duties are served, whichever run they are in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Urgency {
    Unblocks,
    Work,
    Mail,
}

/// A member, among all teams.
pub(crate) type Seat = (Name, Name);
