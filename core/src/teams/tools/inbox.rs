//! `team_inbox`.
//!
//! A member reads its messages, the events on topics, and the activity log with this tool.

use schemars::JsonSchema;
use serde::Deserialize;

use super::declaration::declare;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::quoted;
use crate::base::time::Timestamp;
use crate::feature::tools::Tool;
use crate::protocol::teams::mail::{ListTopics, ReadActivity, ReadEvents, ReadMail, Window};
use crate::protocol::teams::{Subject, TeamCommand};

pub(super) const TOOL: Tool = declare::<Args>("team_inbox", &[r#"{"source":"inbox"}"#]);

pub(super) const ABOUT: &str = "Read your messages, events or the activity log.";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    action: Option<Action>,
    source: Option<Source>,
    topic: Option<String>,
    limit: Option<usize>,
    ack: Option<bool>,
    /// An ISO time.
    since: Option<String>,
    filter_type: Option<String>,
    filter_agent: Option<String>,
    cursor: Option<String>,
    team: Option<String>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Read,
    ListTopics,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Source {
    Inbox,
    Events,
    Activity,
}

pub(super) fn read(args: Args) -> Result<(Subject, TeamCommand)> {
    let since = args.since.as_deref().map(time).transpose()?;
    let window = Window { cursor: args.cursor, limit: args.limit.unwrap_or(10), since };
    // Beside another source, "*" is only padding.
    let topic = args.topic.filter(|topic| topic != "*" || args.source.is_none());
    let command = match (args.source, topic) {
        _ if args.action == Some(Action::ListTopics) => ListTopics { cursor: window.cursor }.into(),
        (Some(Source::Activity), Some(_)) => {
            refuse!(Invalid, "The activity log has no topics. Use filter_type or filter_agent.")
        }
        (Some(Source::Activity), None) => {
            ReadActivity { window, kind: args.filter_type, agent: args.filter_agent }.into()
        }
        (Some(Source::Events), topic) | (_, topic @ Some(_)) => {
            ReadEvents { window, topic: topic.unwrap_or_else(|| "*".to_owned()) }.into()
        }
        (Some(Source::Inbox) | None, None) => ReadMail { window, ack: args.ack.unwrap_or(true) }.into(),
    };
    Ok((Subject { team: args.team, ..Subject::default() }, command))
}

fn time(text: &str) -> Result<Timestamp> {
    let wrong = || {
        refusal!(Invalid, "\"since\" is {}. Give an ISO time, such as 2026-01-31T09:00:00Z.", quoted(text))
    };
    Timestamp::from_iso(text.trim()).ok_or_else(wrong)
}
