//! What `/team` answers.

use serde::Serialize;

use super::{Button, CliLaunch};

/// The reply to `/team`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub(crate) struct CommandReply {
    pub text: String,
    /// What the host is to add below the text, since only it knows of processes and their logs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<_>"))]
    pub processes: Vec<ProcessQuery>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<_>"))]
    pub buttons: Vec<Button>,
    /// The attachments of the run, if the command passed any on to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<_>"))]
    pub attached: Vec<String>,
}

impl From<String> for CommandReply {
    fn from(text: String) -> Self {
        Self { text, processes: Vec::new(), buttons: Vec::new(), attached: Vec::new() }
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct ProcessQuery {
    /// `team/member`, as in its wakes.
    pub member: String,
    pub cli: CliLaunch,
    pub show: ProcessFact,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub(crate) enum ProcessFact {
    Status,
    LogPath,
    LogTail,
}
