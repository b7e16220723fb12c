//! A chat message on its way in, and what the engine decides about it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::time::Timestamp;

/// A message that a bot has received. Its [`Origin`](crate::Origin) says where, and from whom.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(default)]
#[non_exhaustive]
pub struct Message {
    /// The platform's id for this account's copy, by which a second delivery is recognised.
    pub id: Option<String>,
    /// The sender's own words.
    pub text: String,
    /// Whether the chat is a group.
    pub group: bool,
    /// Whether the host authorises this sender to run commands.
    pub authorized: bool,
    /// Whether it is a command that the host carries out, such as `/new`.
    pub command: bool,
    /// The names and ids that the receiving bot has on the platform.
    pub handles: Vec<String>,
    /// Whether the platform says that a bot wrote it.
    #[cfg_attr(test, ts(as = "Option<bool>"))]
    pub from_bot: bool,
    /// Whether it mentions or replies to the receiving bot.
    pub mentioned: bool,
    /// The handles or agent ids that it mentions.
    pub mentions: Vec<String>,
    /// The handle or agent id of the author whom it replies to.
    pub reply_to: Option<String>,
    /// By agent id, the words in the text that the host takes for that agent's name.
    #[cfg_attr(test, ts(as = "Option<BTreeMap<String, Vec<String>>>"))]
    pub nicknames: BTreeMap<String, Vec<String>>,
    /// The handle or agent id of the author of the first message in its thread.
    pub thread_author: Option<String>,
}

impl Message {
    /// A direct message from a sender who is not authorised.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Who answers a [`Message`], and when.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Verdict {
    /// The agent that answers.
    pub agent: String,
    /// Whether it may begin.
    pub turn: Turn,
    /// The turn's id, in a room that takes turns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// How long a hold can last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_hold_ms: Option<u64>,
    /// A line for the agent's prompt, when it takes over from another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Something to tell the person in the chat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    /// If true, the host's own agent has more rights than the sender's, and must not stand in for `agent`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confined: Option<bool>,
    /// What to read from Discord for the briefing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<HistoryQuery>,
}

impl Verdict {
    pub(crate) fn go(agent: &str) -> Self {
        let (id, max_hold_ms, note, notice, confined, history) = Default::default();
        Self { agent: agent.to_owned(), turn: Turn::Go, id, max_hold_ms, note, notice, confined, history }
    }
}

/// What a bot does with a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Turn {
    /// Answer now.
    Go,
    /// Wait for an [`Effect::Release`](crate::Effect::Release).
    Hold,
    /// Drop the message, with no model call.
    Skip,
}

/// The latest posts of a channel, which show what bots on other gateways have said.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct HistoryQuery {
    /// The same for every bot's copy of one message, so that one read can serve them all.
    pub round: String,
    /// The channel's or thread's id.
    pub chat: String,
    /// How many posts to read.
    pub limit: usize,
}

/// One post that a [`HistoryQuery`] found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct HistoryPost {
    /// The platform's id of its author.
    pub author: String,
    /// What it says.
    pub text: String,
    /// When it was posted.
    pub at: Timestamp,
}

impl HistoryPost {
    /// A post by this author at this time.
    pub fn new(author: impl Into<String>, text: impl Into<String>, at: Timestamp) -> Self {
        Self { author: author.into(), text: text.into(), at }
    }
}

/// How an agent's turn in a room ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SaidOutcome {
    /// It answered, or with no text or `NO_REPLY`, passed.
    Ok,
    /// The host or the model's provider failed.
    Error,
    /// A person stopped it, so nobody takes over.
    Stopped,
}
