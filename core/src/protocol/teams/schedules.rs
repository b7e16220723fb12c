//! Listing and steering schedules.

use serde::{Deserialize, Serialize};

topic! {
    Schedule;
    ScheduleCommand: ListSchedules, SteerSchedule;
    ScheduleReply: ScheduleText
}

/// Lists each schedule's next time, and what last came of it. An authorised sender who is not the owner sees
/// only those of their own chat.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ListSchedules {
    /// Only this one.
    pub name: Option<String>,
}

/// Only the owner may pause, resume or run one. Pausing leaves a live run alone. `run` starts one now, even
/// while the schedule is paused, and still asks `only_if`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SteerSchedule {
    pub name: String,
    pub action: ScheduleAction,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ScheduleAction {
    Pause,
    Resume,
    Run,
}

#[derive(Serialize)]
pub(crate) struct ScheduleText {
    pub text: String,
}
