//! What can be asked about hand-offs, and the replies. A reply's fields are in the order of its JSON, and those
//! at its top that are `None` are left out.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Attachment;
use super::view::HandoffStatus;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum HandoffCommand {
    /// Hands `task` to the agent in `to`, which is named by its id, name or handle. From a chat this opens a
    /// chain, and the sender is its initiator. From a receiver it continues the chain, or branches it. When all
    /// branches have ended, one post has their results.
    Send(HandOff),
    /// A receiver asks the initiator, who is woken to answer. An initiator that asks puts the question to the
    /// person in the chat.
    Ask(Statement),
    /// The initiator answers a question, and the receiver goes on. It needs `id` if several questions are open.
    Answer(Statement),
    /// Ends the caller's hand-off with its result. A receiver that ends its turn with no other action has
    /// finished too, and its last words are the result.
    Finish(Statement),
    /// Ends the caller's hand-off with an error, which is posted. Other branches go on.
    Fail(Statement),
    /// With `file`, it gives a text file of up to 4 MiB from the shared folder. A path that leaves the folder,
    /// by `..` or by a link, is refused. A file that Troupe saved can be read from the chats that its chain was
    /// in, and any other needs a bot that can read files.
    ReadFile { file: String, cursor: Option<String> },
    /// Otherwise it gives a hand-off's content.
    ReadContent { cursor: Option<String> },
    /// Gives the chain's tasks and results in full. A receiver also gets its sender's latest history, if the
    /// host's `tools.sessions.visibility` allows that.
    Context { cursor: Option<String> },
    /// Lists one chain, or the chat's live chains and its last five.
    Status { cursor: Option<String> },
    /// Ends the chains of a chat.
    Stop,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct HandOff {
    /// With `send`, the agent that is to do the work.
    pub to: Option<String>,
    /// With `send`, what it is to do.
    pub task: Option<String>,
    /// With `send`, the material to work on, however long.
    pub content: Option<String>,
    /// With `send` or `read`, a file in the shared folder.
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
}

/// A question, an answer, a result or a cause: words, a file in the shared folder, or both.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Statement {
    pub text: Option<String>,
    pub file: Option<String>,
    /// Only an answer has any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum HandoffReply {
    Sending(Sending),
    Moved(Moved),
    /// A [`Material`], or as much of it as a reply holds.
    Piece(Value),
    Context(ChainContext),
    Status(ChainStatus),
    Stopped {
        chains: usize,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Sending {
    Sent(HandedOff),
    /// It is turned down, but not undone: the chat has been told.
    AtHopLimit {
        error: String,
    },
}

/// The reply of [`hand_off`](crate::calls::hand_off).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HandedOff {
    /// The hand-off's id.
    pub id: String,
    /// The receiver's agent id.
    pub to: String,
    #[serde(skip_deserializing)]
    pub(crate) status: Cow<'static, str>,
    /// The file that long content went into.
    pub file: Option<String>,
    /// The names that the receiver knows the chain's attachments by.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attached: Vec<String>,
    #[serde(skip_deserializing)]
    pub(crate) next: Cow<'static, str>,
}

/// Where a hand-off stands after a question, an answer or its end.
#[derive(Serialize)]
pub(crate) struct Moved {
    pub id: String,
    pub status: HandoffStatus,
    pub attached: Option<Vec<String>>,
    pub next: &'static str,
    pub ends_turn: Option<bool>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Material<'a> {
    File { file: Cow<'a, str>, content: String },
    Content { id: String, content: String },
}

#[derive(Serialize)]
pub(crate) struct ChainContext {
    pub chain: String,
    pub initiator: String,
    /// A page of [`ListedHandoff`]s.
    pub handoffs: Vec<Value>,
    pub cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upstream: Option<Upstream>,
}

/// Whose history the host is to add, if it allows that.
#[derive(Serialize)]
pub(crate) struct Upstream {
    pub agent: String,
    pub session: String,
    pub max_chars: usize,
}

#[derive(Serialize)]
pub(crate) struct ChainStatus {
    /// A page of [`ListedHandoff`]s.
    pub handoffs: Vec<Value>,
    pub cursor: Option<String>,
    pub hops: Option<usize>,
    pub max_hops: Option<usize>,
}

#[derive(Serialize)]
pub(crate) struct ListedHandoff<'a> {
    pub id: String,
    pub from: &'a str,
    pub to: &'a str,
    pub status: HandoffStatus,
    pub task: Cow<'a, str>,
    pub file: Option<&'a str>,
    #[serde(flatten)]
    pub latest: Option<Latest<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Latest<'a> {
    Question(Cow<'a, str>),
    Result(Cow<'a, str>),
    Cause(Cow<'a, str>),
}
