//! What the engine asks its host to do.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::git::GitJob;
use super::kept_files::FileJob;
use super::{Attached, Button, CliLaunch, Launch, Origin, OutFile, Turn};

/// Something for the host to do, once the changes that came with it are stored.
///
/// Effects come at least once. After a restart, those that were not reported come again, or are replaced.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// Run one turn of a member or of a hand-off, then send [`Request::TurnEnded`](super::Request::TurnEnded).
    ///
    /// Give the model `system`, `message` and the session's tools. Make its tool calls with this `agent` and
    /// `session` as their origin, and end the turn after a reply that has `ends_turn`. If you cannot do what
    /// `launch` asks, report the outcome `not_started`.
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
    /// Stop a turn. The engine already counts it as over, so report its end only to have its tokens and cost
    /// counted.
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
    /// Post in a chat, such as the one that started a run, then send [`Request::NoticeEnded`](super::Request::NoticeEnded).
    ///
    /// The next post of the same run waits for your report. If you split the text, leave out the first
    /// `parts_sent` parts. `buttons`, `files` and `edits` come only on a platform for which the config has
    /// `platforms`.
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
        /// What goes under the text. When one is pressed, send a `press` request with its value. The text also
        /// gives the commands that do the same.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[cfg_attr(test, ts(as = "Option<_>", optional))]
        buttons: Vec<Button>,
        /// The files to send after the text, each as a further part.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[cfg_attr(test, ts(as = "Option<_>", optional))]
        files: Vec<OutFile>,
        /// A message to edit instead, as the host reported it. The text replaces its text and its buttons. If
        /// it cannot be edited, report the outcome `refused`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        edits: Option<String>,
        /// How often it has been reported as failed, if ever. A try that a restart repeats has the same count.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        failures: Option<u32>,
        /// How many of its parts an earlier try has posted, as the host reported.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        parts_sent: Option<u32>,
    },
    /// Post a line of a hand-off chain, then send [`Request::PostEnded`](super::Request::PostEnded).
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
    /// Run the operator's `verify` command, a stage's `run` or a schedule's `only_if`, with no shell, then send [`Request::CheckEnded`](super::Request::CheckEnded).
    ///
    /// `Service::carry_out_check`, or in C `troupe_carry_out_check`, does all of that for you.
    #[non_exhaustive]
    Check {
        /// The check's id.
        id: String,
        /// The task under review, or the stage's. For an `only_if`, `schedule:<name>`.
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
        /// What a stage's command or an `only_if` is given. Absent for `verify`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        given: Option<Given>,
        /// The command-line member whose own folder takes the place of the workspace, before its first hand-in.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        cli: Option<Box<CliLaunch>>,
    },
    /// Kill a command whose verdict is no longer wanted. It needs no report.
    #[non_exhaustive]
    CancelCheck {
        /// The check's id.
        id: String,
    },
    /// Do a job in a project's repository. Pass it to `Service::carry_out_git`, or in C to
    /// `troupe_carry_out_git`, which also reports how it ended.
    #[non_exhaustive]
    Git {
        /// The id of this try.
        id: String,
        /// The run.
        run: String,
        /// What to do. Its fields may change in any release.
        #[cfg_attr(test, ts(type = "JsonValue"))]
        job: Box<GitJob>,
    },
    /// Stop a git job that is no longer wanted. Pass it on in the same way, since its end must still be
    /// reported.
    #[non_exhaustive]
    CancelGit {
        /// The id of the [`Effect::Git`].
        id: String,
    },
    /// End the hold on a message: let the agent answer it, or drop it.
    #[non_exhaustive]
    Release {
        /// The verdict's id.
        id: String,
        /// The agent that was held.
        agent: String,
        /// Whether it answers or drops the message. Never [`Turn::Hold`].
        turn: Turn,
    },
    /// Only for an archive that has a state folder. `troupe-runtime` carries it out, and no host sees it.
    #[doc(hidden)]
    #[serde(skip)]
    #[non_exhaustive]
    Files { job: Box<FileJob> },
}

impl Effect {
    pub(crate) fn files(job: FileJob) -> Self {
        Self::Files { job: Box::new(job) }
    }
}

/// The values for the command of a stage, or for a schedule's `only_if`. If you run the command yourself:
///
/// - Make the workspace if it is missing, since the command may come before its member's first turn.
/// - Never put a value into a command line. Keep the files private, and remove them when it ends.
/// - If it exits with 0, report all that it wrote to stdout, and nothing else.
/// - Report the outcome `unclear` if that is over 256 KiB or is not UTF-8, or if it timed out or was killed.
///   Its stage then fails, and a person is asked before it runs again.
/// - After a failure, report the end of its stdout and stderr, and how it ended.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Given {
    /// Variables to add to its environment.
    pub env: BTreeMap<String, String>,
    /// Texts to write to files that last as long as the command. Each key is a variable, to be set to the path.
    pub files: BTreeMap<String, String>,
    /// The files that it must be able to read. Their folder is in `TROUPE_ATTACHMENTS`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub attached: Option<Attached>,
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
    /// To go on with a task, after the wait that it asked for.
    WaitOver,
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
    /// It belongs to no run. It is about a schedule, a budget, or a chat's message that nobody answered.
    Chat,
}
