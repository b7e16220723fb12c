//! A schedule as the operator writes it. The doc comments become the manifest's descriptions.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ScheduleSpec {
    /// When, as in a crontab: minute, hour, day, month and weekday, such as "0 9 * * 1-5". Required.
    pub cron: Option<String>,
    /// The time zone of cron, such as "Europe/Berlin". Default: the host's userTimezone, or UTC.
    pub timezone: Option<String>,
    /// The team that does it. Required.
    pub team: Option<String>,
    /// What each run should achieve. Required.
    pub goal: Option<String>,
    /// Values for the team's inputs, by name.
    #[schemars(extend("additionalProperties" = { "description": "Its value.", "x-keep-empty": true }))]
    pub inputs: IndexMap<String, Value>,
    /// Which of the team's projects the runs work in. Needed only if it has several.
    pub project: Option<String>,
    /// The conversation that hears of it, such as "telegram:-1001".
    pub to: Option<String>,
    /// The bot account that posts there. Needed only if the platform has several, and none is "default".
    pub account: Option<String>,
    /// What a time does that comes while the last run is live: "skip" (default), or "queue" to start after it.
    pub overlap: Overlap,
    /// A program and its arguments, run with no shell. A run starts only if it exits with 0, and gets its output.
    pub only_if: Option<Vec<String>>,
    /// Seconds that only_if may take. Default: 60.
    #[schemars(range(min = 1, max = 86400))]
    pub only_if_timeout: Option<u64>,
    /// The folder that only_if runs in. Default: the host's state folder.
    pub only_if_cwd: Option<String>,
    /// After how many failures in a row it pauses. Default: 3. 0 is never.
    pub max_failures: Option<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Overlap {
    #[default]
    Skip,
    Queue,
}
