//! What members do to each other: messages, and in a dynamic team, spawning.

use serde::Deserialize;
use serde_json::json;

use super::{Call, Done, texts};
use crate::protocol::Origin;

/// The reply of [`read_inbox`].
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Inbox {
    /// Oldest first.
    #[serde(alias = "events")]
    pub messages: Vec<Mail>,
    /// Where the rest starts, if there is more. One long message comes in pieces.
    pub cursor: Option<String>,
}

/// A message or an event from a teammate.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Mail {
    /// Who sent it.
    pub from: String,
    /// What it says.
    #[serde(rename = "message")]
    pub text: String,
}

/// The reply of [`spawn_member`].
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Spawned {
    /// The new member's name.
    pub name: String,
    /// How many more the run has room for.
    pub places_left: usize,
}

/// Sends a message to a teammate, or to `all`.
pub fn send_message(member: &Origin, to: &str, text: &str) -> Call<Done> {
    Call::tool(member, "team_send", json!({ "to": to, "message": text }))
}

/// Asks a teammate, and parks the caller's task until the answer comes.
pub fn ask_member(member: &Origin, to: &str, question: &str) -> Call<Done> {
    send_message(member, to, question).with("expect_reply", true)
}

/// Publishes an event on a topic.
pub fn publish(member: &Origin, topic: &str, text: &str) -> Call<Done> {
    Call::tool(member, "team_send", json!({ "topic": topic, "message": text }))
}

/// Takes the caller's unread messages.
pub fn read_inbox(member: &Origin) -> Call<Inbox> {
    Call::tool(member, "team_inbox", json!({ "limit": 0 }))
}

impl Call<Inbox> {
    /// Reads this topic's events instead, or with `*` those of every topic.
    pub fn topic(self, topic: &str) -> Self {
        self.with("source", "events").with("topic", topic)
    }

    /// Goes on from the last reply's cursor.
    pub fn cursor(self, cursor: &str) -> Self {
        self.with("cursor", cursor)
    }
}

fn manage<R>(orchestrator: &Origin, action: &str, name: &str) -> Call<R> {
    Call::tool(orchestrator, "team_member", json!({ "action": action, "name": name }))
}

/// Adds a member to the run of a dynamic team.
pub fn spawn_member(orchestrator: &Origin, name: &str, role: &str) -> Call<Spawned> {
    manage(orchestrator, "spawn_agent", name).with("system_prompt", role)
}

impl Call<Spawned> {
    /// The skill to route tasks to it by.
    pub fn skill(self, skill: &str) -> Self {
        self.with("type", skill)
    }

    /// Those of the orchestrator's tools that it gets.
    pub fn tools(self, tools: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with("tools", texts(tools))
    }

    /// Its model. The default is the orchestrator's.
    pub fn model(self, model: &str) -> Self {
        self.with("model_id", model)
    }
}

/// Removes a spawned member, and routes its tasks again.
pub fn destroy_member(orchestrator: &Origin, name: &str) -> Call<Done> {
    manage(orchestrator, "destroy_agent", name)
}

/// Stops a member's turn. Its work starts again when the orchestrator's turn ends.
pub fn interrupt_member(orchestrator: &Origin, name: &str) -> Call<Done> {
    manage(orchestrator, "interrupt_agent", name)
}
