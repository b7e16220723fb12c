//! What members were told and did.

use serde::{Deserialize, Serialize};

use super::TurnRecord;
use crate::base::time::Timestamp;
use crate::protocol::ToolCall;

/// All that was done for a task. For a run: the turns that belong to no task, such as its planning.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "AttemptsView"))]
#[non_exhaustive]
pub struct Attempts {
    /// Oldest first, with those in the runs that its own goes on from.
    pub attempts: Vec<Attempt>,
    /// The verdicts that follow no turn of the task's, such as those on a command.
    pub verdicts: Vec<GateVerdict>,
}

/// One session of a member. A nudge or a revision continues it, and a retry starts another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "AttemptView"))]
#[non_exhaustive]
pub struct Attempt {
    /// The member.
    pub member: String,
    /// The run that it was in.
    pub run: String,
    /// Its turns, oldest first.
    pub turns: Vec<TurnDetail>,
}

/// One turn of an [`Attempt`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct TurnDetail {
    /// Its cause, times and cost.
    pub turn: TurnRecord,
    /// What the member was told. None for a turn from a release that did not keep it.
    pub briefing: Option<Briefing>,
    /// Its tool calls in short. None while it runs, and if the host did not report them.
    pub calls: Option<Vec<ToolCall>>,
    /// How many calls from the middle of a long turn are not in `calls`.
    pub calls_left_out: usize,
    /// The model's last words, or the cause of the error. Long ones are cut.
    pub last_words: Option<String>,
    /// What the gates said of the work that it handed in.
    pub verdicts: Vec<GateVerdict>,
}

/// The prompt of a turn, as Troupe gave it to the host.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "BriefingView"))]
#[non_exhaustive]
pub struct Briefing {
    /// The part for the system prompt: role, team, rules and goal.
    pub system: String,
    /// The part that is new in each turn.
    pub message: String,
}

/// What a gate said of a task's work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GateVerdict {
    /// What judged it.
    pub gate: GateKind,
    /// For an approver: the member, "a person" or "the requester".
    pub by: Option<String>,
    /// Whether the work passed.
    pub passed: bool,
    /// The feedback, the note, or the end of a command's output. Long ones are cut.
    pub words: String,
    /// When.
    pub at: Timestamp,
}

/// What gave a [`GateVerdict`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GateKind {
    /// A member or a person.
    Approver,
    /// A `verify` command.
    Verify,
    /// The merge with the run's branch.
    Merge,
    /// The stage's `fail_if`.
    FailIf,
    /// The exit of the stage's own command.
    Command,
}
