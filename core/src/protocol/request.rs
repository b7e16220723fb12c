//! What goes into the engine.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::git::GitReport;
use super::view::Query;
use super::{
    Attachment, BuiltCommand, CheckOutcome, HistoryPost, Message, Origin, PostOutcome, SaidOutcome,
    TurnOutcome,
};
use crate::base::time::Timestamp;

/// One input to the engine. Make one with [`calls`](crate::api::calls), or read it from JSON.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Request {
    /// A model called a tool. The reply is the tool's result.
    #[non_exhaustive]
    Tool {
        /// The caller.
        origin: Origin,
        /// The tool's name.
        tool: String,
        /// The arguments, as the model wrote them.
        args: Value,
        /// The files that came with the caller's message. Only a call that passes work on takes them.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[cfg_attr(test, ts(as = "Option<_>", optional))]
        attachments: Vec<Attachment>,
    },
    /// A program asks for what a tool call could. The reply is the same.
    #[doc(hidden)]
    #[cfg_attr(test, ts(skip))]
    #[non_exhaustive]
    Built {
        /// The caller.
        origin: Origin,
        /// What it asks for.
        command: BuiltCommand,
    },
    /// A person wrote one of Troupe's slash commands. The reply is `{"text": …}`. That of `/team` may
    /// also have `processes`: the command-line members whose processes or logs the host is to describe.
    #[non_exhaustive]
    Command {
        /// The command, without its slash: `team`, `agent`, `agents`, or `stop` for the chat's hand-offs.
        name: String,
        /// The person and the chat.
        origin: Origin,
        /// Whether the host authorises this sender to run commands.
        authorized: bool,
        /// What follows the name.
        args: String,
        /// The files that came with it.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[cfg_attr(test, ts(as = "Option<_>", optional))]
        attachments: Vec<Attachment>,
    },
    /// A person pressed a [`Button`](crate::Button). The reply is [`Pressed`](crate::Pressed). Show the `text`
    /// of a refusal to that person.
    #[non_exhaustive]
    Press {
        /// The person and the chat, as for a command.
        origin: Origin,
        /// Whether the host authorises this sender to run commands.
        authorized: bool,
        /// The button's value.
        value: String,
        /// What the person is called in the chat.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        name: Option<String>,
    },
    /// A person replied to a bot's message, which may be a team's question. The reply is
    /// [`Heard`](crate::Heard).
    #[non_exhaustive]
    Replied {
        /// The person and the chat, as for a command.
        origin: Origin,
        /// Whether the host authorises this sender to run commands.
        authorized: bool,
        /// The platform's id of the message that they replied to.
        to: String,
        /// Their own words.
        text: String,
        /// The platform's id of the reply, where that is the same for each bot.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        id: Option<String>,
        /// True if it mentions this bot, and false if it opens with a mention of someone else.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        mentioned: Option<bool>,
        /// The files that came with it.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[cfg_attr(test, ts(as = "Option<_>", optional))]
        attachments: Vec<Attachment>,
        /// What the person is called in the chat.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        name: Option<String>,
    },
    /// The host is building an agent's prompt. The reply has `text` if there is something to add.
    #[non_exhaustive]
    Context {
        /// The agent and its session.
        origin: Origin,
    },
    /// A bot has received a message. The reply is a [`Verdict`](crate::Verdict).
    #[non_exhaustive]
    Chat {
        /// The chat, the sender, and the agent that the host would have answer.
        origin: Origin,
        /// The message.
        message: Message,
    },
    /// A turn in a room is about to reach the model. The reply's `text` goes before its prompt.
    #[non_exhaustive]
    Briefing {
        /// The verdict's id.
        id: String,
        /// What the verdict's `history` query found.
        history: Vec<HistoryPost>,
    },
    /// An agent's turn in a room is over.
    #[non_exhaustive]
    Said {
        /// The agent and the room.
        origin: Origin,
        /// The ids of the verdicts that the turn dealt with. With none, the agent's oldest open turn.
        ids: Vec<String>,
        /// How it ended.
        outcome: SaidOutcome,
        /// What the agent posted.
        text: String,
    },
    /// The turn that an [`Effect::Wake`](super::Effect::Wake) started is over.
    #[non_exhaustive]
    TurnEnded {
        /// The wake's id.
        id: String,
        /// How it ended.
        outcome: TurnOutcome,
        /// The model's last words, whole. For an error, the provider's status and words, by which an outage is
        /// recognised.
        text: String,
        /// The tokens that the turn used.
        tokens: u64,
        /// How many of those were read from the provider's cache.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        cached_tokens: Option<u64>,
        /// What it cost, in US dollars. Leave it out if the price is unknown: 0 means free.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        usd: Option<f64>,
        /// If true, `usd` is for a part of the turn, and what the rest cost is unknown.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        is_partial: Option<bool>,
        /// The folder that a command-line member worked in, from which `verify` starts.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        folder: Option<String>,
        /// The tools that it called, in their order, for people to see. Leave secrets out of them, and leave
        /// this out if they are unknown.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        calls: Option<Vec<super::ToolCall>>,
    },
    /// The command of an [`Effect::Check`](super::Effect::Check) is over.
    #[non_exhaustive]
    CheckEnded {
        /// The check's id.
        id: String,
        /// How it ended.
        outcome: CheckOutcome,
        /// What it printed, or why it could not start.
        output: String,
    },
    /// The job of an [`Effect::Git`](super::Effect::Git) is over.
    #[doc(hidden)]
    #[non_exhaustive]
    GitEnded {
        /// The effect's id.
        id: String,
        /// How it ended.
        #[cfg_attr(test, ts(type = "JsonValue"))]
        report: Box<GitReport>,
    },
    /// An [`Effect::Notify`](super::Effect::Notify) was carried out, or failed.
    #[non_exhaustive]
    NoticeEnded {
        /// The notice's id.
        id: String,
        /// Why it was not delivered, if it was not.
        error: Option<String>,
        /// What became of it. Unsaid, it was sent, or with an `error`, is to be tried again.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        outcome: Option<PostOutcome>,
        /// If the host split it, how many of its parts have arrived. The next try is told.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        parts_sent: Option<u32>,
        /// The platform's ids of the messages that this try posted with its text, in order.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[cfg_attr(test, ts(as = "Option<_>", optional))]
        messages: Vec<String>,
    },
    /// An [`Effect::Post`](super::Effect::Post) was carried out, or failed.
    #[non_exhaustive]
    PostEnded {
        /// The post's id.
        id: String,
        /// What became of it.
        outcome: PostOutcome,
        /// Why it was not delivered, if it was not.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        error: Option<String>,
        /// If the host split it, how many of its parts have arrived. The next try is told.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        parts_sent: Option<u32>,
    },
    /// The host has words for a chat that must not be lost. They come back as an [`Effect::Notify`](super::Effect::Notify).
    #[doc(hidden)]
    #[non_exhaustive]
    Notice {
        /// The chat.
        origin: Origin,
        /// The host's key for the message that they are about.
        about: String,
        /// The words.
        text: String,
    },
    /// The host knows what a bot is called on its platform.
    #[non_exhaustive]
    Bot {
        /// The platform.
        channel: String,
        /// The bot's account.
        account: String,
        /// Its names and ids there, as in [`Message::handles`].
        handles: Vec<String>,
    },
    /// A model is about to call the host's `sessions_send`. If the reply has `text`, Troupe has
    /// made a hand-off of it: the call must not run, and the model is told that text. Nor must it
    /// run after a refusal. If the reply is empty, the call is left to the host.
    #[non_exhaustive]
    Relay {
        /// The caller.
        origin: Origin,
        /// The call's arguments.
        args: Value,
        /// The files that came with the caller's message.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[cfg_attr(test, ts(as = "Option<_>", optional))]
        attachments: Vec<Attachment>,
    },
    /// An agent's reply is about to be posted in a group. The reply's `text`, if any, replaces it.
    #[non_exhaustive]
    Outgoing {
        /// The agent and the room.
        origin: Origin,
        /// The whole reply.
        text: String,
    },
    /// Adds memory from another plugin to a team's.
    #[doc(hidden)]
    #[non_exhaustive]
    Import {
        /// What to add.
        memory: super::imported::Memory,
    },
    /// Shows part of the state, and changes nothing. It checks no rights.
    #[non_exhaustive]
    View {
        /// What to show.
        query: Query,
    },
    /// Deletes some old runs and chains of hand-offs, if they have ended. It checks no rights. The reply is
    /// [`Pruned`].
    #[non_exhaustive]
    Prune {
        /// A run must have ended before this, and a chain begun.
        before: Timestamp,
        /// Only says what would go.
        dry_run: bool,
        /// The last reply's `cursor`.
        cursor: Option<u64>,
    },
    /// Time has passed.
    Tick,
}

/// What one [`Request::Prune`] deleted. It does a little at a time, so that other calls need not wait.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Pruned {
    /// How many runs, each with its tasks, turns and activity.
    pub runs: usize,
    /// How many chains.
    pub chains: usize,
    /// Where the next request goes on, unless all is done.
    pub cursor: Option<u64>,
}
