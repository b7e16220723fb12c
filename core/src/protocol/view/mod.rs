//! Read-only views of the engine's state, for operators and programs. Unlike a tool's reply, a view is
//! not cut to a model's size, and it shows every team to whoever asks.

mod attempts;
mod chats;
mod costs;
mod files;
mod learnings;
mod projects;
mod schedules;
mod teams;

use serde::{Deserialize, Serialize};

pub use super::diff::{Diff, FileChange};
pub use attempts::{Attempt, Attempts, Briefing, GateKind, GateVerdict, TurnDetail};
pub use chats::{Chain, Chats, Handoff, HandoffStatus, Switch, Unposted};
pub use costs::{Cost, Costs, MemberCost, Spending, TeamCosts};
pub use files::{File, Files};
pub use learnings::{Learning, Learnings};
pub use projects::{Branch, Shipment};
pub use schedules::{Schedule, ScheduleOutcome, Schedules};
pub use teams::{
    ActivityPage, DelayKind, Deliverable, Member, MemberUsage, Need, Part, PauseKind, Run, RunPage, Task,
    Tasks, Team, Teams, TurnEnd, TurnRecord, Turns,
};

use crate::base::time::Timestamp;

pub use super::{DeliverableKind, RunStatus, TaskStatus};

/// What to show. [`calls`](crate::api::calls) has a function for each, which also knows the reply's type.
/// Where a run's id is asked for, that of one of its tasks will do.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(tag = "of", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Query {
    /// The configured teams, as [`Teams`].
    #[non_exhaustive]
    Teams {},
    /// Runs, newest first, as a [`RunPage`]. Their texts are cut to a line.
    #[non_exhaustive]
    Runs {
        /// Only this team's.
        team: Option<String>,
        /// Only those with this status.
        status: Option<RunStatus>,
        /// If true, only those that wait for a person.
        needs_you: Option<bool>,
        /// Only those that have each of these words in their id or goal, or in one task's id, name or description.
        search: Option<String>,
        /// Only those older than this run.
        before: Option<String>,
        /// How many to give. The default is 50.
        limit: Option<usize>,
    },
    /// One [`Run`].
    #[non_exhaustive]
    Run {
        /// Its id.
        run: String,
    },
    /// A run's [`Tasks`].
    #[non_exhaustive]
    Tasks {
        /// The run's id.
        run: String,
        /// Cuts each text to this many characters.
        max_chars: Option<usize>,
    },
    /// One [`Task`].
    #[non_exhaustive]
    Task {
        /// Its id.
        task: String,
    },
    /// The [`Attempts`] at a task, or a run's own.
    #[non_exhaustive]
    Attempts {
        /// The id of the task or the run.
        id: String,
    },
    /// The same as a text for a person, in [`Words`](crate::protocol::Words).
    #[doc(hidden)]
    #[non_exhaustive]
    AttemptsInWords {
        /// The id of the task or the run.
        id: String,
    },
    /// A team's [`Learnings`].
    #[non_exhaustive]
    Learnings {
        /// The team.
        team: String,
    },
    /// The [`Diff`] of a run's branch, or of a task's latest hand-in.
    #[non_exhaustive]
    Diff {
        /// The id of the run or the task.
        id: String,
    },
    /// The [`Files`] that a run has made.
    #[non_exhaustive]
    Files {
        /// The run's id.
        run: String,
    },
    /// A run's [`Turns`].
    #[non_exhaustive]
    Turns {
        /// The run's id.
        run: String,
    },
    /// A run's log, as an [`ActivityPage`].
    #[non_exhaustive]
    Activity {
        /// The run's id.
        run: String,
        /// Gives the first entries after the one with this id. Without it, the newest are given.
        after: Option<u64>,
        /// How many to give. The default is 200.
        limit: Option<usize>,
    },
    /// The switches and hand-offs in force, as [`Chats`].
    #[non_exhaustive]
    Chats {},
    /// The configured [`Schedules`].
    #[non_exhaustive]
    Schedules {},
    /// What the teams have cost in a month, as [`Costs`].
    #[non_exhaustive]
    Costs {
        /// Such as `2027-01`. The default is this month.
        month: Option<String>,
        /// The time that says which day it is. The default is the engine's, which stands still while it is down.
        now: Option<Timestamp>,
    },
}
