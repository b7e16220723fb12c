//! Listing and steering schedules.

use serde::{Deserialize, Serialize};

topic! {
    Schedule;
    ScheduleCommand: ListSchedules, SteerSchedule;
    ScheduleReply: ScheduleText
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ListSchedules {
    /// Only this one.
    pub name: Option<String>,
}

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
