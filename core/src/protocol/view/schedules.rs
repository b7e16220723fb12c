//! Views of schedules.

use serde::{Deserialize, Serialize};

use crate::base::time::Timestamp;

/// The configured schedules.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "SchedulesView"))]
#[non_exhaustive]
pub struct Schedules {
    /// The valid ones by name, then the disabled ones.
    pub schedules: Vec<Schedule>,
}

/// A schedule. A disabled one has only its name and its explanation.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ScheduleView"))]
#[non_exhaustive]
pub struct Schedule {
    /// Its name.
    pub name: String,
    /// Whether its config has an error.
    pub disabled: bool,
    /// The team that does it.
    pub team: String,
    /// Its cron expression.
    pub cron: String,
    /// The time zone of that.
    pub timezone: String,
    /// The conversation that hears of it.
    pub to: Option<String>,
    /// Whether a person or its failures have paused it.
    pub paused: bool,
    /// Its next time, which is past if the gateway was down then.
    pub next: Option<Timestamp>,
    /// The same in words, in its time zone.
    pub next_text: Option<String>,
    /// The id of its run that is under way.
    pub working: Option<String>,
    /// The id of the last run that it started.
    pub last_run: Option<String>,
    /// What last came of it.
    pub last: Option<ScheduleOutcome>,
    /// How many times it has skipped, since a run was in the way.
    pub skips: u64,
    /// How often it has failed in a row.
    pub failures: u32,
    /// How it stands, in a few sentences.
    pub explanation: String,
}

/// What came of one of a [`Schedule`]'s times.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ScheduleOutcome {
    /// A run began.
    Started,
    /// Its `only_if` exited with another code than 0.
    NothingToDo,
    /// An earlier run was in the way.
    Skipped,
    /// Its run was completed.
    Completed,
    /// Its run, its `only_if` or its start failed.
    Failed,
    /// Someone stopped its run.
    Stopped,
}
