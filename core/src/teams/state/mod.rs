//! What teams keep. These types are the stored format: a change to one needs a migration.

mod duty;
mod memory;
mod run;
mod said;
mod session;
mod spawned;
mod task;
mod task_set;

pub(crate) use duty::{Duty, DutyState, Job};
pub(crate) use memory::{
    Document, Entry, Event, Learning, LearningCategory, LearningSource, Message, Slot, TeamRecord,
};
pub(crate) use run::{Allowance, Run, RunClock, RunEnd};
pub(crate) use said::Said;
#[cfg(test)]
pub(crate) use session::SPAWNED_SUFFIX;
pub(crate) use session::{Rank, Session, Turn};
pub(crate) use spawned::Spawned;
pub(crate) use task::{Author, Deliverable, Note, Placement, Task, Waiting};

use crate::base::name::Name;
pub(crate) use crate::protocol::{DeliverableKind, RunStatus};
use crate::store::table::{AnyTable, Table};

/// A member, among all teams.
pub(crate) type Seat = (Name, Name);

#[derive(Default)]
pub(crate) struct State {
    pub runs: Table<Run>,
    pub tasks: Table<Task>,
    pub duties: Table<Duty>,
    pub sessions: Table<Session>,
    pub spawned: Table<Spawned>,
    pub messages: Table<Message>,
    pub events: Table<Event>,
    pub entries: Table<Entry>,
    pub documents: Table<Document>,
    pub learnings: Table<Learning>,
    pub teams: Table<TeamRecord>,
}

impl State {
    pub fn tables(&mut self) -> [&mut dyn AnyTable; 11] {
        let Self {
            runs,
            tasks,
            duties,
            sessions,
            spawned,
            messages,
            events,
            entries,
            documents,
            learnings,
            teams,
        } = self;
        [runs, tasks, duties, sessions, spawned, messages, events, entries, documents, learnings, teams]
    }

    pub fn team_record(&self, team: &Name) -> TeamRecord {
        self.teams.get(team).cloned().unwrap_or_else(|| TeamRecord::new(team.clone()))
    }
}
