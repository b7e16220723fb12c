//! What goes into the engine and what comes out. The wrapper's types are generated from these.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::chat::{HistoryPost, Message, SaidOutcome, Turn};
use crate::teams::Launch;
use crate::time::Timestamp;
use crate::view::Query;

/// Who is calling and from where, as the host reports it. None of it comes from a model.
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

    /// The same agent in a session, such as that of an [`Effect::Wake`].
    #[must_use]
    pub fn in_session(self, session: impl Into<String>) -> Self {
        Self { session: Some(session.into()), ..self }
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

/// One input to the engine. Make one with [`calls`](crate::calls), or read it from JSON.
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
    /// The turn that an [`Effect::Wake`] started is over.
    #[non_exhaustive]
    TurnEnded {
        /// The wake's id.
        id: String,
        /// How it ended.
        outcome: TurnOutcome,
        /// The model's last words, or the cause of the error.
        text: String,
        /// The tokens that the turn used.
        tokens: u64,
        /// The folder that a command-line member worked in, from which `verify` starts.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        folder: Option<String>,
    },
    /// The command of an [`Effect::Check`] is over.
    #[non_exhaustive]
    CheckEnded {
        /// The check's id.
        id: String,
        /// How it ended.
        outcome: CheckOutcome,
        /// What it printed, or why it could not start.
        output: String,
    },
    /// An [`Effect::Notify`] was carried out, or failed.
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
    },
    /// An [`Effect::Post`] was carried out, or failed.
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
    /// The host has words for a chat that must not be lost. They come back as an [`Effect::Notify`].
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
        memory: crate::import::Memory,
    },
    /// Shows part of the state, and changes nothing.
    #[non_exhaustive]
    View {
        /// What to show.
        query: Query,
    },
    /// Deletes some old runs and chains of hand-offs, if they have ended. The reply is [`Pruned`].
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

/// How a turn ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TurnOutcome {
    /// The model finished.
    Ok,
    /// The host or the model's provider failed.
    Error,
    /// The member's program is missing or not logged in, which no retry can mend.
    NotStarted,
    /// The model stopped at its limit of output tokens, so its last words are only the start of an answer.
    CutOff,
}

/// How a `verify` command ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CheckOutcome {
    /// It exited with 0.
    Passed,
    /// It exited with another code, or ran out of time.
    Failed,
    /// It could not be started, which no revision can mend.
    NotStarted,
}

/// What became of a post.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PostOutcome {
    /// It was posted.
    Sent,
    /// It was certainly not posted, and trying again may help.
    Failed,
    /// This bot cannot post in that chat, so another has to.
    Refused,
    /// Trying again would not help, or might post it twice. It is kept, and shown to the operator.
    Abandoned,
}

/// Something for the host to do, once the changes that came with it are stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// Run one turn of a member or of a hand-off, then send [`Request::TurnEnded`].
    #[non_exhaustive]
    Wake {
        /// The turn's id and idempotency key.
        id: String,
        /// `team/member`, or `agent:<id>` in a hand-off.
        to: String,
        /// Why the member is woken.
        reason: WakeReason,
        /// The run, or the chain of hand-offs.
        run: String,
        /// The task to work on or to review, or the hand-off.
        task: Option<String>,
        /// The attempt that the turn belongs to.
        attempt: String,
        /// The host's id of the member's agent.
        agent: String,
        /// The attempt's session key.
        session: String,
        /// The turn's message.
        message: String,
        /// An addition to the system prompt, which outlasts compaction of the conversation.
        system: String,
        /// How to run it, if it is not a plain turn of `agent`.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        launch: Option<Launch>,
    },
    /// Stop a turn. The engine already counts it as over.
    #[non_exhaustive]
    Abort {
        /// The turn's id.
        id: String,
        /// `team/member`, or `agent:<id>` in a hand-off.
        to: String,
        /// The attempt that the turn belonged to.
        attempt: String,
        /// The attempt's session key.
        session: String,
    },
    /// Post in a chat, such as the one that started a run, then send [`Request::NoticeEnded`].
    #[non_exhaustive]
    Notify {
        /// The notice's id and idempotency key.
        id: String,
        /// What sort of notice it is.
        kind: NoticeKind,
        /// The run, or for [`NoticeKind::Chat`], a key for the message.
        run: String,
        /// What to post.
        text: String,
        /// Where to post it.
        to: Origin,
        /// How often it has been reported as failed, if ever. A try that a restart repeats has the same count.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        failures: Option<u32>,
        /// How many of its parts an earlier try has posted, as the host reported.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        parts_sent: Option<u32>,
    },
    /// Post a line of a hand-off chain, then send [`Request::PostEnded`].
    #[non_exhaustive]
    Post {
        /// The post's id and idempotency key.
        id: String,
        /// The chain.
        chain: String,
        /// What to post, with mentions in the platform's own form.
        text: String,
        /// The agent that it is from, the account to post with, and the chat. The session is
        /// always the initiator's, which shows the post where there is no chat.
        to: Origin,
        /// The initiator, if it should know of this post in later turns. It is not woken.
        inform: Option<Origin>,
        /// How often it has been reported as failed, if ever. A try that a restart repeats has the same count.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        failures: Option<u32>,
        /// How many of its parts an earlier try has posted, as the host reported.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        parts_sent: Option<u32>,
    },
    /// Run the operator's `verify` command, with no shell, then send [`Request::CheckEnded`].
    #[non_exhaustive]
    Check {
        /// The check's id.
        id: String,
        /// The task under review.
        task: String,
        /// The program and its arguments.
        command: Vec<String>,
        /// The folder to run in. Absent or relative, it starts from the agent's workspace.
        cwd: Option<String>,
        /// The host's id of the assignee's agent.
        agent: String,
        /// The session that handed the work in. If the host keeps that in a sandbox, the command runs there.
        /// Absent for a command-line member.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        session: Option<String>,
        /// If true, the operator has asked for it to run outside any sandbox.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        on_host: Option<bool>,
        /// When to kill the command.
        timeout_ms: u64,
    },
    /// Kill a `verify` command whose verdict is no longer wanted.
    #[non_exhaustive]
    CancelCheck {
        /// The check's id.
        id: String,
    },
    /// End the hold on a message.
    #[non_exhaustive]
    Release {
        /// The verdict's id.
        id: String,
        /// The agent that was held.
        agent: String,
        /// Whether it answers or drops the message. Never [`Turn::Hold`].
        turn: Turn,
    },
}

/// Why a member is woken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WakeReason {
    /// To break the goal into tasks.
    Plan,
    /// To decide on failures and questions.
    Decide,
    /// To sum up, once all tasks have ended.
    WrapUp,
    /// To do a task.
    Task,
    /// To redo a task with feedback.
    Revision,
    /// To go on with the answer to a question.
    Answer,
    /// To go on without an answer, since the member that it asked gave none.
    Unanswered,
    /// To approve or send back another member's work.
    Review,
    /// To report what its last turn left open.
    Nudge,
    /// To read a direct message.
    Message,
    /// To take on what another bot has handed over.
    Handoff,
    /// To answer a teammate's question, or one about a hand-off.
    Question,
}

/// What a notice to the requester is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NoticeKind {
    /// The run moved on.
    Progress,
    /// The run needs an answer or an approval.
    Question,
    /// The run ended.
    Result,
    /// It is about a chat's message, such as one that nobody answered, and belongs to no run.
    Chat,
}

/// A tool, as a model is to see it.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ToolDefinition {
    /// The name to call it by.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
}

/// A member's session in a live run. Harnesses use it to play that member.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Attempt {
    /// The attempt's id, as in [`Effect::Wake`].
    pub id: String,
    /// The origin of the calls made in it.
    pub origin: Origin,
    /// The id of its latest turn.
    pub turn: String,
    /// Whether that turn is still running.
    pub running: bool,
    /// The tasks that it works on or reviews.
    pub tasks: Vec<String>,
}
