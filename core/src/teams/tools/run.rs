//! `team_run`.
//!
//! A requester starts, steers and cancels runs with this tool. A member only looks its run up, and the
//! orchestrator also completes it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::declaration::declare;
use crate::feature::tools::Tool;
use crate::protocol::teams::runs::{CancelRun, CompleteRun, QueryRun, StartRun, TellRun};
use crate::protocol::teams::tasks::NewTask;
use crate::protocol::teams::{Subject, TeamCommand};

pub(super) const TOOL: Tool = declare::<Args>(
    "team_run",
    &[
        r#"{"action":"status"}"#,
        r#"{"action":"start","goal":"…","tasks":[{"description":"…"}]}"#,
        r#"{"action":"complete","result":"…"}"#,
        r#"{"action":"tell","message":"…"}"#,
        r#"{"action":"cancel","reason":"…"}"#,
    ],
);

pub(super) const FOR_REQUESTERS: &str = "Have a team of agents work on a goal. After start, tell the user and end \
     your turn: the result is posted to this conversation. Do not poll. Pass on a later change of mind with tell.";
pub(super) const FOR_LEADS: &str = "End the run with its result (complete), or see its status.";
pub(super) const FOR_MEMBERS: &str = "Looks up the run. It hands nothing in.";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    action: Action,
    /// Needed only to choose among several teams.
    team: Option<String>,
    /// start: all that the team needs to know. It cannot see this conversation.
    goal: Option<String>,
    /// start: an optional ready-made plan.
    #[serde(default)]
    tasks: Vec<NewTask>,
    /// start: needed only to choose among the team's projects.
    project: Option<String>,
    /// start: values for the team's inputs, by name.
    #[serde(default)]
    #[schemars(extend("additionalProperties" = { "type": "string", "x-keep-empty": true }))]
    inputs: BTreeMap<String, String>,
    /// start: optional. A start that is repeated with the same key is one run.
    key: Option<String>,
    run_id: Option<String>,
    result: Option<String>,
    /// cancel: why.
    reason: Option<String>,
    /// tell: what the team must now also know.
    message: Option<String>,
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Start,
    Status,
    Complete,
    Cancel,
    Tell,
}

pub(super) fn read(args: Args) -> (Subject, TeamCommand) {
    let Args { action, team, goal, tasks, project, inputs, key, run_id, result, reason, message, cursor } =
        args;
    // They come from the host, and never from a model.
    let attachments = Vec::new();
    let command = match action {
        Action::Start => {
            StartRun { goal: goal.or(message).unwrap_or_default(), tasks, project, inputs, key, attachments }
                .into()
        }
        Action::Status => QueryRun { cursor }.into(),
        Action::Complete => CompleteRun { result, message }.into(),
        Action::Cancel => CancelRun { reason: reason.or(message) }.into(),
        Action::Tell => TellRun { message: message.or(goal).unwrap_or_default(), attachments }.into(),
    };
    (Subject { team, run: run_id, ..Subject::default() }, command)
}
