//! Who is calling, and from where.

use serde::{Deserialize, Serialize};

/// The agent of a call from the operator's terminal. No host gives an agent such an id.
const OPERATOR: &str = "@operator";

/// Who is calling and from where, as the host reports it. None of it comes from a model.
///
/// The session alone makes a caller a member. `sender`, `group`, `owner` and `authorized` decide what a call
/// may reach, and a call with none of them sees everything.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Origin {
    /// The host's id of the agent.
    pub agent: String,
    /// The host's session key. It alone makes the caller a member of a team.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// The chat platform, such as `telegram`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<String>,
    /// The bot account on that platform.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    /// The chat, as the platform addresses it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    /// The thread or topic in that chat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    /// The chat that it is a thread of, where a thread has an address of its own, as on Discord.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// Whether the chat is a group. Unsaid, any chat but webchat is taken for one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<bool>,
    /// The platform's id of the person who wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sender: Option<String>,
    /// Whether the host takes that person for the gateway's owner. Unsaid, `commands.ownerAllowFrom` tells.
    /// `false` with no sender means that someone caused the call, and that the host does not say who.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<bool>,
    /// Whether the host authorises that person to run commands. Unsaid, its config tells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub authorized: Option<bool>,
    /// The folder against which the agent's relative paths resolve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
}

impl Origin {
    /// An agent outside any session or chat.
    pub fn agent(id: impl Into<String>) -> Self {
        Self { agent: id.into(), ..Self::default() }
    }

    /// The same agent in a session, such as that of an [`Effect::Wake`](super::Effect::Wake).
    #[must_use]
    pub fn in_session(self, session: impl Into<String>) -> Self {
        Self { session: Some(session.into()), ..self }
    }

    pub(crate) fn operator() -> Self {
        Self::agent(OPERATOR)
    }

    pub(crate) fn is_operator(&self) -> bool {
        self.agent == OPERATOR && self.session.is_none() && self.channel.is_none()
    }

    /// The host gives a command a Slack id in lower case, and a tool call the same id in upper case.
    pub(crate) fn is_from(&self, sender: Option<&str>) -> bool {
        self.sender.as_deref().map(str::to_ascii_lowercase) == sender.map(str::to_ascii_lowercase)
    }

    pub(crate) fn without_sender(&self) -> Self {
        Self { sender: None, owner: None, authorized: None, ..self.clone() }
    }

    /// The same agent in a chat.
    #[must_use]
    pub fn in_chat(self, channel: impl Into<String>, conversation: impl Into<String>) -> Self {
        Self { channel: Some(channel.into()), conversation: Some(conversation.into()), ..self }
    }
}
