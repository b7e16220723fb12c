//! Each schedule's next time, and what has come of its earlier ones.

use serde::{Deserialize, Serialize};

use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::base::text::Text;
use crate::base::time::{Timestamp, Uptime};
use crate::protocol::Origin;
use crate::protocol::view::ScheduleOutcome;
use crate::store::alarms::{Alarm, Alarms};
use crate::store::table::{Groups, Row, Table, read_only};
use crate::teams::config::Schedule;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub name: Name,
    /// That of the config which it was last fitted to.
    pub version: u64,
    /// Who is told if its config breaks.
    pub team: Name,
    pub to: Origin,
    /// No time up to this one starts a run any more.
    pub done_until: Timestamp,
    /// None while it is paused.
    pub next: Option<Timestamp>,
    pub alarm: Option<Alarm>,
    /// The times that have come, and have yet to start their run. Oldest first.
    pub due: Vec<Timestamp>,
    /// Its `only_if`, while that runs for the first of those.
    pub poll: Option<Poll>,
    /// The restarts in a row that have cut that off.
    #[serde(default)]
    pub restarts: u32,
    pub pause: Option<Pause>,
    /// Its config has an error, and its chat has been told.
    pub is_broken: bool,
    /// The times in a row at which its `only_if` or its start has failed.
    pub failed_starts: u32,
    /// Its runs in a row that have failed. A poll that finds nothing says nothing about them.
    pub failed_runs: u32,
    pub skips: u64,
    /// The run that its chat has been told is in the way.
    pub known_blocker: Option<RunId>,
    pub last: Option<Happening>,
    pub last_run: Option<RunId>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Poll {
    pub serial: u64,
    pub deadline: Uptime,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Pause {
    ByPerson,
    AfterFailures,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Happening {
    pub at: Timestamp,
    pub outcome: ScheduleOutcome,
    /// The same in words.
    pub text: Text,
}

impl Entry {
    pub fn new(schedule: &Schedule, now: Timestamp) -> Self {
        Self {
            name: schedule.name.clone(),
            version: schedule.version,
            team: schedule.team.clone(),
            to: schedule.to.clone(),
            done_until: now,
            next: schedule.times.first_after(now),
            alarm: None,
            due: Vec::new(),
            poll: None,
            restarts: 0,
            pause: None,
            is_broken: false,
            failed_starts: 0,
            failed_runs: 0,
            skips: 0,
            known_blocker: None,
            last: None,
            last_run: None,
        }
    }

    pub fn failures_in_a_row(&self) -> u32 {
        self.failed_starts + self.failed_runs
    }

    /// Leaves all times up to now behind. Those that it has been past stay so, though the clock be set back.
    pub fn move_on(&mut self, schedule: &Schedule, now: Timestamp) {
        self.done_until = self.done_until.max(now);
        self.next = schedule.times.first_after(self.done_until).filter(|_| self.pause.is_none());
    }
}

#[derive(Default)]
pub(crate) struct EntryIndex {
    pub alarms: Alarms<Name>,
    pub poll_deadline: Groups<Uptime, Name>,
    pub poll: Groups<u64, Name>,
}

impl Row for Entry {
    const KIND: &'static str = "schedule";
    type Key = Name;
    type Index = EntryIndex;

    fn key(&self) -> Name {
        self.name.clone()
    }

    fn storage_key(&self) -> String {
        self.name.folded().to_owned()
    }

    fn index(&self, index: &mut EntryIndex, present: bool) {
        index.alarms.set(self.alarm, self.key(), present);
        if let Some(Poll { serial, deadline }) = self.poll {
            index.poll_deadline.set(deadline, self.key(), present);
            index.poll.set(serial, self.key(), present);
        }
    }
}

#[derive(Default)]
pub(crate) struct Timetable(Table<Entry>);

read_only!(Timetable, Entry);

impl Timetable {
    pub fn add(&mut self, entry: Entry) {
        self.0.put(entry);
    }

    pub fn edit(&mut self, name: &Name, edit: impl FnOnce(&mut Entry)) {
        self.0.update(name, edit);
    }

    pub fn remove(&mut self, name: &Name) {
        self.0.remove(name);
    }
}
