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

/// Writes to a member, publishes on a topic, or both.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct SendMail {
    pub message: String,
    /// A member, or "all".
    pub to: Option<String>,
    pub expect_reply: bool,
    pub topic: Option<String>,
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
    pub cursor: Option<String>,
    /// 0 is no limit.
    pub limit: usize,
    pub since: Option<Timestamp>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ReadMail {
    pub window: Window,
    /// Whether what is read leaves the inbox.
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

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ReadEvents {
    pub window: Window,
    /// "*" is all of them.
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

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ReadActivity {
    pub window: Window,
    pub kind: Option<String>,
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
