//! What members write to each other, and the activity log.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::base::ids::{RunId, TaskId};
use crate::base::name::Name;
use crate::base::time::Timestamp;

topic! {
    Mail;
    MailCommand: SendMail, ReadMail, ReadEvents, ReadActivity, ListTopics;
    MailReply: Sent, MailRead, EventsRead, ActivityRead, TopicsListed
}

/// It writes to a member, publishes an event on a topic, or does both. A direct message wakes an idle member,
/// unless that is the orchestrator or the message only says thanks. A message to `all` or on a topic waits for
/// each member's next turn. Messages never keep a run from ending.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct SendMail {
    /// What to say.
    pub message: String,
    /// A member, or `all`.
    pub to: Option<String>,
    /// Asks the one member in `to` a question. The sender's task waits as `INPUT_REQUIRED`, and the reply has
    /// `parked_task`. Until the teammate answers, each of its team tool replies has the `question`. Its next
    /// direct message to the sender is the answer, and that reply has `answered_task`. A question is refused if
    /// the teammate already waits for the sender.
    pub expect_reply: bool,
    /// The topic to publish on.
    pub topic: Option<String>,
    /// JSON that goes with the event.
    pub data: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Sent {
    pub from: Name,
    pub team: Name,
    pub direct: Option<Delivery>,
    pub event: Option<Published>,
    pub ends_turn: Option<bool>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Delivery {
    Message {
        sent: bool,
        to: Name,
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<String>,
    },
    Question {
        sent: bool,
        to: Name,
        parked_task: TaskId,
        note: &'static str,
    },
    Answer {
        sent: bool,
        to: Name,
        answered_task: TaskId,
        question: String,
        note: &'static str,
    },
    Broadcast {
        sent: bool,
        broadcast: bool,
        recipients: Vec<Name>,
        count: usize,
    },
}

#[derive(Serialize)]
pub(crate) struct Published {
    pub published: bool,
    pub topic: String,
    pub event_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<&'static str>,
}

/// Which part of a source to read.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Window {
    /// A reply that has more to give has a `cursor`. Repeat the call with it. An item that is too long for one
    /// reply comes in pieces marked `partial`, whose long fields are texts to be joined. If the text has
    /// changed since its first piece, the call is refused.
    pub cursor: Option<String>,
    /// How many to give. The default is 10, and 0 is all.
    pub limit: usize,
    /// Only events or activity since this time, such as `2026-01-31T09:00:00Z`.
    pub since: Option<Timestamp>,
}

/// With the `source` `inbox`, which is the default, it gives the oldest unread messages. One that a briefing
/// showed whole counts as read once that turn ends without an error. A briefing has only the messages of its
/// own run, and of the runs that it was resumed from. What other runs left unread is only here, marked
/// `from_other_run`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ReadMail {
    pub window: Window,
    /// Whether the messages that are given count as read. The default is true.
    pub ack: bool,
}

#[derive(Serialize)]
#[serde(tag = "source", rename = "inbox")]
pub(crate) struct MailRead {
    pub member: Name,
    pub count: usize,
    /// A page of [`Mail`].
    pub messages: Vec<Value>,
    pub cursor: Option<String>,
    pub team: Name,
}

/// A message or an event from a teammate.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mail {
    #[serde(skip_deserializing)]
    pub(crate) from_other_run: Option<RunId>,
    /// Who sent it.
    pub from: String,
    /// What it says.
    #[serde(rename = "message")]
    pub text: String,
    #[serde(skip_deserializing)]
    pub(crate) time: String,
}

/// With `events`, it gives the newest events of this chat's runs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ReadEvents {
    pub window: Window,
    /// Only events on this topic. `*` is all of them.
    pub topic: String,
}

#[derive(Serialize)]
#[serde(tag = "source", rename = "event_queue")]
pub(crate) struct EventsRead {
    pub topic: String,
    pub count: usize,
    /// A page of [`ListedEvent`]s.
    pub events: Vec<Value>,
    pub cursor: Option<String>,
    pub warning: Option<String>,
    pub team: Name,
}

#[derive(Serialize)]
pub(crate) struct ListedEvent<'a> {
    pub id: String,
    pub from_other_run: Option<RunId>,
    pub topic: &'a Name,
    pub from: &'a Name,
    pub message: &'a str,
    pub data: Option<Value>,
    pub timestamp: String,
}

/// With `activity`, it gives this chat's newest entries in the activity log.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ReadActivity {
    pub window: Window,
    /// Only activity of this kind, such as `task_completed`.
    pub kind: Option<String>,
    /// Only this member's activity.
    pub agent: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "source", rename = "activity")]
pub(crate) struct ActivityRead {
    pub count: usize,
    /// A page of [`ListedActivity`].
    pub entries: Vec<Value>,
    pub cursor: Option<String>,
    pub team: Name,
}

#[derive(Serialize)]
pub(crate) struct ListedActivity<'a> {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub agent: &'a str,
    pub description: &'a str,
    pub target_id: Option<&'a str>,
    pub metadata: &'a Map<String, Value>,
    pub timestamp: String,
}

/// Lists the topics that have events.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ListTopics {
    pub cursor: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct TopicsListed {
    pub count: usize,
    /// A page of names.
    pub topics: Vec<Value>,
    pub cursor: Option<String>,
    pub hint: &'static str,
    pub team: Name,
}
