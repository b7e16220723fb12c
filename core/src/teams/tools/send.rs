//! `team_send`.
//!
//! This tool has no `action`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::declaration::declare;
use crate::feature::tools::Tool;
use crate::protocol::teams::mail::SendMail;
use crate::protocol::teams::{Subject, TeamCommand};

pub(super) const TOOL: Tool = declare::<Args>("team_send", &[r#"{"to":"…","message":"…"}"#]);

pub(super) const ABOUT: &str = "Message a teammate, or publish on a topic.";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    message: String,
    /// A member, or "all".
    to: Option<String>,
    /// Wait for the answer.
    #[serde(default)]
    expect_reply: bool,
    topic: Option<String>,
    data: Option<String>,
    team: Option<String>,
}

pub(super) fn read(Args { message, to, expect_reply, topic, data, team }: Args) -> (Subject, TeamCommand) {
    (Subject { team, ..Subject::default() }, SendMail { message, to, expect_reply, topic, data }.into())
}
