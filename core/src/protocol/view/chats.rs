//! Views of what goes on in chats.

use serde::{Deserialize, Serialize};

use crate::base::time::Timestamp;

/// What holds in chats now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ChatsView"))]
#[non_exhaustive]
pub struct Chats {
    /// The conversations that have been switched to an agent.
    pub switches: Vec<Switch>,
    /// The chains of hand-offs that have not ended.
    pub chains: Vec<Chain>,
    /// The posts that have failed to reach their chat, oldest first.
    #[serde(default)]
    pub unposted: Vec<Unposted>,
}

/// A notice, or a line of a hand-off, that has failed to reach its chat.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "UnpostedView"))]
#[non_exhaustive]
pub struct Unposted {
    /// Its run or chain, if it has one.
    pub of: Option<String>,
    /// The chat, in the form of [`Switch::room`], or else the session.
    pub room: String,
    /// The start of its text.
    pub opening: String,
    /// When it first failed.
    pub since: Timestamp,
    /// How often it has.
    pub failures: u32,
    /// The last error.
    pub cause: String,
    /// Whether it is no longer tried.
    pub given_up: bool,
}

/// A conversation's sticky choice of agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "SwitchView"))]
#[non_exhaustive]
pub struct Switch {
    /// The chat, such as `telegram:-1002:topic:7`.
    pub room: String,
    /// The bot account in it.
    pub account: String,
    /// Who answers.
    pub agent: String,
    /// The person who switched.
    pub sender: Option<String>,
    /// The rule that switched, unless a command did.
    pub rule: Option<String>,
    /// When that was.
    pub since: Timestamp,
}

/// Hand-offs that stem from one bot's send.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ChainView"))]
#[non_exhaustive]
pub struct Chain {
    /// Such as `h0007`.
    pub id: String,
    /// The chat, in the form of [`Switch::room`].
    pub room: String,
    /// The agent that began it.
    pub initiator: String,
    /// When that was.
    pub started_at: Timestamp,
    /// Its hand-offs, oldest first.
    pub handoffs: Vec<Handoff>,
}

/// Work that one agent gave to another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "HandoffView"))]
#[non_exhaustive]
pub struct Handoff {
    /// Such as `h0007-2`.
    pub id: String,
    /// The sender.
    pub from: String,
    /// The receiver.
    pub to: String,
    /// What was asked for.
    pub task: String,
    /// How far it has got.
    pub status: HandoffStatus,
    /// Its question, its result, or why it failed.
    pub text: Option<String>,
}

/// How far a [`Handoff`] has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HandoffStatus {
    /// The receiver is at work.
    Working,
    /// It waits for an answer.
    Asking,
    /// The receiver gave it to another.
    HandedOn,
    /// It has a result.
    Finished,
    /// It ended without one.
    Failed,
}
