//! What is kept of a play.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use troupe_core::rehearsal::{Limit, LimitKind};

/// How a run ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::rehearse) enum Ending {
    Completed,
    Failed,
    OutOfRounds,
    OverBudget,
    TimedOut,
    Canceled,
    /// It was still going round, or waiting, when the play was broken off.
    #[default]
    Unfinished,
}

impl Ending {
    /// The ending that an entry of the activity log stands for, by its kind.
    pub fn logged_as(kind: &str) -> Option<Self> {
        Some(match kind {
            "run_completed" => Self::Completed,
            "run_failed" => Self::Failed,
            "run_max_rounds_exceeded" => Self::OutOfRounds,
            "run_budget_exceeded" => Self::OverBudget,
            "run_timeout" => Self::TimedOut,
            "run_canceled" => Self::Canceled,
            _ => return None,
        })
    }
}

/// What a person is needed for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::rehearse) enum Errand {
    Approval,
    Answer,
    Resume,
}

/// How much a play used of each thing that a limit can bound.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(in crate::rehearse) struct Usage {
    pub turns: u64,
    pub tokens: u64,
    pub usd: f64,
    /// The time in which a turn, a command or git was at work.
    pub working_ms: u64,
    /// The longest that a turn went without a sign of life that counts.
    pub turn_ms: u64,
    pub reply_ms: u64,
    pub command_ms: u64,
}

impl Usage {
    /// In the unit of such a limit.
    pub fn of(&self, kind: LimitKind) -> f64 {
        let seconds = |ms: u64| ms as f64 / 1000.0;
        match kind {
            LimitKind::Turns => self.turns as f64,
            LimitKind::Tokens => self.tokens as f64,
            // The engine counts in billionths, and a sum of floats is a little off.
            LimitKind::Dollars => (self.usd * 1e9).round() / 1e9,
            LimitKind::RunTime => seconds(self.working_ms),
            LimitKind::TurnTime => seconds(self.turn_ms),
            LimitKind::ReplyTime => seconds(self.reply_ms),
            LimitKind::CommandTime => seconds(self.command_ms),
        }
    }

    pub fn reaches(&self, limit: &Limit) -> bool {
        limit.value.is_some_and(|most| self.of(limit.kind) >= most)
    }
}

/// A turn, a command, or a wait for a person.
#[derive(Debug, Clone)]
pub(in crate::rehearse) struct Span {
    pub from_ms: u64,
    pub to_ms: u64,
    pub who: String,
    pub what: String,
}

/// A line of a timeline.
#[derive(Debug, Clone, Serialize)]
pub(in crate::rehearse) struct Moment {
    pub seconds: u64,
    pub who: String,
    pub what: String,
}

/// Members and stages are given by their places in the config.
#[derive(Debug, Clone, Default)]
pub(in crate::rehearse) struct Record {
    pub seed: u64,
    pub ending: Ending,
    pub elapsed_ms: u64,
    pub usage: Usage,
    pub errands: Vec<Errand>,
    /// In how many places its one rework or question could have come.
    pub chances: u64,
    /// How often work was sent back.
    pub rounds: u32,
    /// Those who got a turn for work of their own, or in whose workspace a stage's command ran.
    pub members: BTreeSet<usize>,
    /// Those that were worked on.
    pub stages: BTreeSet<usize>,
    /// Only a calm play has these.
    pub skipped: BTreeSet<usize>,
    /// The engine's words for each stage's first failure.
    pub failures: BTreeMap<usize, String>,
    /// The member that each stage was routed to at the start. Only a calm play has these.
    pub routes: BTreeMap<usize, usize>,
    /// Empty unless the play is watched. The same holds for the next.
    pub spans: Vec<Span>,
    pub moments: Vec<Moment>,
}

impl Record {
    pub fn went_as(&self, other: &Self) -> bool {
        (self.ending, self.elapsed_ms, self.usage, &self.errands)
            == (other.ending, other.elapsed_ms, other.usage, &other.errands)
    }
}
