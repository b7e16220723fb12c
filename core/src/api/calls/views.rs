//! Read-only [views](crate::protocol::view), and pruning.

use super::Call;
use crate::base::time::Timestamp;
use crate::protocol::view::{self, Query, RunStatus};
use crate::protocol::{Pruned, Request};

fn view<R>(query: Query) -> Call<R> {
    Call::new(Request::View { query })
}

/// The configured teams.
pub fn teams() -> Call<view::Teams> {
    view(Query::Teams {})
}

/// The newest 50 runs, with their texts cut to a line.
pub fn runs() -> Call<view::RunPage> {
    view(Query::Runs { team: None, status: None, needs_you: None, search: None, before: None, limit: None })
}

/// Makes a method that sets an optional field of a query.
macro_rules! narrow {
    ($(#[$doc:meta])* $query:ident . $field:ident : $type:ty) => {
        $(#[$doc])*
        pub fn $field(mut self, value: $type) -> Self {
            if let Request::View { query: Query::$query { $field, .. } } = &mut self.request {
                *$field = Some(value.into());
            }
            self
        }
    };
}

impl Call<view::RunPage> {
    narrow! {
        /// Only this team's.
        Runs.team: &str
    }
    narrow! {
        /// Only those with this status.
        Runs.status: RunStatus
    }
    narrow! {
        /// Only those that wait for a person.
        Runs.needs_you: bool
    }
    narrow! {
        /// Only those with these words in their goal or in a task.
        Runs.search: &str
    }
    narrow! {
        /// Only those older than this run.
        Runs.before: &str
    }
    narrow! {
        /// How many to give.
        Runs.limit: usize
    }
}

/// One run.
pub fn run(run: &str) -> Call<view::Run> {
    view(Query::Run { run: run.to_owned() })
}

/// All of a run's tasks.
pub fn tasks(run: &str) -> Call<view::Tasks> {
    view(Query::Tasks { run: run.to_owned(), max_chars: None })
}

impl Call<view::Tasks> {
    narrow! {
        /// Cuts each text to this many characters.
        Tasks.max_chars: usize
    }
}

/// What members were told and did for a task. A run's id gives the turns that belong to no task.
pub fn attempts(id: &str) -> Call<view::Attempts> {
    view(Query::Attempts { id: id.to_owned() })
}

/// What a team has learned.
pub fn learnings(team: &str) -> Call<view::Learnings> {
    view(Query::Learnings { team: team.to_owned() })
}

/// One task.
pub fn task(task: &str) -> Call<view::Task> {
    view(Query::Task { task: task.to_owned() })
}

/// All of a run's turns.
pub fn turns(run: &str) -> Call<view::Turns> {
    view(Query::Turns { run: run.to_owned() })
}

/// The newest 200 entries of a run's log.
pub fn activity(run: &str) -> Call<view::ActivityPage> {
    view(Query::Activity { run: run.to_owned(), after: None, limit: None })
}

impl Call<view::ActivityPage> {
    narrow! {
        /// Gives the first entries after the one with this id instead.
        Activity.after: u64
    }
    narrow! {
        /// How many to give.
        Activity.limit: usize
    }
}

/// What a run has put on its branch, or what a task's latest hand-in changes.
pub fn diff(run_or_task: &str) -> Call<view::Diff> {
    view(Query::Diff { id: run_or_task.to_owned() })
}

/// The files and documents that a run's completed tasks handed in.
pub fn files(run: &str) -> Call<view::Files> {
    view(Query::Files { run: run.to_owned() })
}

/// The switches and hand-offs in force.
pub fn chats() -> Call<view::Chats> {
    view(Query::Chats {})
}

/// The configured schedules, and how each stands.
pub fn schedules() -> Call<view::Schedules> {
    view(Query::Schedules {})
}

/// What the teams have cost this month.
pub fn costs() -> Call<view::Costs> {
    view(Query::Costs { month: None, now: None })
}

impl Call<view::Costs> {
    narrow! {
        /// Another month, such as `2027-01`.
        Costs.month: &str
    }
}

/// Deletes some of the runs and chains that are older than a time. Call again with each reply's cursor.
pub fn prune(before: Timestamp, cursor: Option<u64>) -> Call<Pruned> {
    Call::new(Request::Prune { before, dry_run: false, cursor })
}

impl Call<Pruned> {
    /// Only counts them.
    pub fn dry_run(mut self) -> Self {
        if let Request::Prune { dry_run, .. } = &mut self.request {
            *dry_run = true;
        }
        self
    }
}
