//! A schedule as the operator writes it. The doc comments become the manifest's descriptions.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ScheduleSpec {
    /// When to start, as in a crontab: minute, hour, day, month and weekday, such as `0 9 * * 1-5`. Sunday is 0
    /// or 7. If both the day and the weekday are given, either is enough. `@hourly`, `@daily`, `@weekly` and
    /// `@monthly` work too. After downtime one run catches up, however many times have passed. Required.
    pub cron: Option<String>,
    /// The time zone of `cron`, such as `Europe/Berlin`. A time that daylight saving skips fires at the moment
    /// of the change, and one that it repeats fires the first time. The zones' rules are built into Troupe.
    /// Default: the host's `agents.defaults.userTimezone`, or UTC.
    pub timezone: Option<String>,
    /// The team that does the work. Required.
    pub team: Option<String>,
    /// What each run should achieve. A run is also shown the last result that the schedule posted. If its
    /// result is `NOTHING_TO_REPORT`, nothing is posted, unless it changed files in a project, has a failed
    /// item or was given an instruction. Required.
    pub goal: Option<String>,
    /// Values for the team's inputs, by name.
    #[schemars(extend("additionalProperties" = { "description": "Its value.", "x-keep-empty": true }))]
    pub inputs: IndexMap<String, Value>,
    /// Which of the team's projects the runs work in. It is needed only if the team has several.
    pub project: Option<String>,
    /// The conversation that gets the results and the questions, such as `telegram:-1001`,
    /// `telegram:-1001:topic:7`, `discord:channel:123` or `irc:#room`. It gets no progress. What the runs store
    /// belongs to this chat. Default: nobody is told.
    pub to: Option<String>,
    /// The bot account that posts there. Default: the platform's only account, or the one called `default`.
    pub account: Option<String>,
    /// What happens when a time comes while the last run is still under way or waiting. With `skip` the time is
    /// skipped, and the chat is told once. With `queue` its run starts when the last has ended.
    /// Default: `skip`.
    pub overlap: Overlap,
    /// A program and its arguments, which says whether to start. If it exits with 0, a run starts and is shown
    /// what it printed. With another code nothing happens. It runs with no shell, outside any sandbox, and gets
    /// the variables of a gate's `verify`, `TROUPE_SCHEDULE` and `TROUPE_LAST_RESULT_FILE`. It runs again if a
    /// restart cuts it off, so it should only look and change nothing.
    pub only_if: Option<Vec<String>>,
    /// The seconds that `only_if` may take. Default: 60.
    #[schemars(range(min = 1, max = 86400))]
    pub only_if_timeout: Option<u64>,
    /// The folder that `only_if` runs in. Default: the host's state folder.
    pub only_if_cwd: Option<String>,
    /// After this many failures in a row, the schedule pauses. 0 is never. A failure is a run that fails, times
    /// out or runs out of turns, a start that is refused, or an `only_if` that cannot start, times out, is
    /// killed or prints too much. A run that someone stops is no failure. Default: 3.
    pub max_failures: Option<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Overlap {
    #[default]
    Skip,
    Queue,
}
