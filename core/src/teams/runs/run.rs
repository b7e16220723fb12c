//! A run: one goal, from its start to its result.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::ids::{AttemptId, RunId};
use crate::base::name::Name;
use crate::base::text::Text;
use crate::base::time::{Timestamp, Uptime};
use crate::chat::rights::Home;
use crate::protocol::{Origin, RunStatus};
use crate::store::table::{Groups, Row};
use crate::teams::config::Inputs;
use crate::teams::members::Spawned;
use crate::teams::tasks::{Status, TaskSet};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Run {
    pub id: RunId,
    pub team: Name,
    pub goal: Text,
    #[serde(default, skip_serializing_if = "Inputs::is_empty")]
    pub inputs: Arc<Inputs>,
    /// What the requester has added to the goal since.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instructions: Vec<Text>,
    /// Where notices and the result go.
    pub origin: Origin,
    /// The memory that its members read. They write to the first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub homes: Vec<Home>,
    pub started_at: Timestamp,
    pub resumed_as: Option<RunId>,
    /// The first of the runs that it goes on from, under whose id its documents are kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub began_as: Option<RunId>,
    /// How often work was sent back or planned again.
    pub rounds: u32,
    pub message_wakes: u32,
    /// The orchestrator has the digest, and no task has been added or reopened since.
    pub wrapping_up: bool,
    /// The orchestrator is in a turn after its plan, in which adding tasks costs one round.
    pub replanning: bool,
    /// The serial number up to which the orchestrator has been told of learnings.
    pub learnings_told: u64,
    pub usage: BTreeMap<Name, Usage>,
    pub clock: RunClock,
    /// The stopped members that it needs a turn of. The requester has been told of them.
    pub held_up_by: BTreeSet<Name>,
    /// Interrupted members, each idle until this attempt of the orchestrator's ends its turn.
    pub paused: BTreeMap<Name, AttemptId>,
    /// What it may spend before it asks. A run from before there was one gets it when it is taken up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowance: Option<Allowance>,
    /// Its team's config cannot be used, so nothing in it moves.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub awaits_config: bool,
    /// The orchestrator has added tasks in a turn that it has not finished.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub plan_is_open: bool,
    /// An ended run stays in memory until its last turn is over.
    pub end: Option<RunEnd>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub turns: u64,
    pub tokens: u64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Allowance {
    /// What the run had used when a person last let it go on.
    pub from: Usage,
    /// When it ran out, and the requester was asked.
    pub asked_at: Option<Timestamp>,
}

/// The time that counts toward the run's timeout.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunClock {
    pub spent_ms: u64,
    pub counting_since: Option<Uptime>,
    pub deadline: Option<Uptime>,
}

impl RunClock {
    pub fn stopped(self, now: Uptime) -> Self {
        let spent_ms = self.spent_ms + self.counting_since.map_or(0, |since| now.since(since));
        Self { spent_ms, ..Self::default() }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RunEnd {
    pub status: RunStatus,
    pub at: Timestamp,
    /// Why it failed or was canceled.
    pub reason: Option<Text>,
    pub result: Option<Text>,
    pub tasks: BTreeMap<Status, TaskSet>,
    /// The members that a resumed run starts with, besides its team's.
    pub spawned: Vec<Spawned>,
}

impl RunEnd {
    pub fn counts(&self) -> BTreeMap<Status, usize> {
        self.tasks.iter().map(|(status, ids)| (*status, ids.len())).collect()
    }
}

impl Run {
    /// Where its members' documents, values, messages and learnings go.
    pub fn home(&self) -> Home {
        self.homes.first().cloned().unwrap_or(Home::GATEWAY)
    }

    pub fn first_id(&self) -> RunId {
        self.began_as.unwrap_or(self.id)
    }

    pub fn readable_homes(&self) -> Vec<Home> {
        if self.homes.is_empty() { vec![self.home()] } else { self.homes.clone() }
    }

    pub fn status(&self) -> RunStatus {
        self.end.as_ref().map_or(RunStatus::Working, |end| end.status)
    }

    /// Since when it has waited for a person to let it spend more.
    pub fn paused_since(&self) -> Option<Timestamp> {
        self.allowance?.asked_at.filter(|_| self.end.is_none())
    }

    pub fn total_usage(&self) -> Usage {
        self.usage.values().fold(Usage::default(), |sum, usage| Usage {
            turns: sum.turns + usage.turns,
            tokens: sum.tokens.saturating_add(usage.tokens),
        })
    }
}

#[derive(Default)]
pub(crate) struct RunIndex {
    /// The runs that have not ended.
    pub working: Groups<Name, RunId>,
    pub deadline: Groups<Uptime, RunId>,
}

impl Row for Run {
    const KIND: &'static str = "run";
    type Key = RunId;
    type Index = RunIndex;

    fn key(&self) -> RunId {
        self.id
    }

    fn storage_key(&self) -> String {
        self.id.to_string()
    }

    fn index(&self, index: &mut RunIndex, present: bool) {
        if self.end.is_none() {
            index.working.set(self.team.clone(), self.id, present);
            if let Some(at) = self.clock.deadline {
                index.deadline.set(at, self.id, present);
            }
        }
    }
}
