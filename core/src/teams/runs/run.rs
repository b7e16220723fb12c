//! A run: one goal, from its start to its result.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::proposal::Proposal;
use crate::base::ids::{AttemptId, RunId, TaskId};
use crate::base::money::Money;
use crate::base::name::Name;
use crate::base::text::Text;
use crate::base::time::{Timestamp, Uptime};
use crate::chat::rights::Home;
use crate::feature::attachments::Attachments;
use crate::protocol::{Origin, RunStatus};
use crate::store::alarms::{Alarm, Alarms};
use crate::store::table::{Groups, Row};
use crate::teams::config::Inputs;
use crate::teams::members::Spawned;
use crate::teams::tasks::{Status, TaskSet};
use crate::teams::terms::{Limit, Usage, is_zero};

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
    /// How many of those came from the run that it goes on from.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub inherited_instructions: usize,
    /// The requester's files. A run that goes on from this one shares them.
    #[serde(default, skip_serializing_if = "Attachments::is_empty")]
    pub attachments: Attachments,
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
    /// Only its orchestrator has turns, until a person has approved its plan.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub plan_needs_approval: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Proposal>,
    /// What its orchestrator said when its plan was last sent back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer_to_feedback: Option<Text>,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub has_proposed_result: bool,
    /// Why it takes no turns, besides its allowance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pause: Option<Pause>,
    /// What it had cost when a person last let it past `max_usd`.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub forgiven: Money,
    /// The limits that the owner has let it past, each with its day or month.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub waivers: Vec<(Limit, String)>,
    /// How often the gateway has restarted under it since anything in it ended.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub restarts: u32,
    /// It waits for a place under `max_runs`.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub is_queued: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occasion: Option<Occasion>,
    /// The archive's key for the `key` that it was started with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_key: Option<String>,
    /// It has ended, and its result is posted by then, or once its last turn is over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result_due: Option<Uptime>,
    /// An ended run stays in memory until its last turn is over.
    pub end: Option<RunEnd>,
}

/// What a schedule gives the run that it starts.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Occasion {
    pub schedule: Name,
    pub due: Timestamp,
    pub due_in_words: String,
    pub last_result: Option<(RunId, Text)>,
    /// The output of its `only_if`.
    pub printed: Option<Text>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pause {
    pub cause: PauseCause,
    pub since: Timestamp,
    /// The end of the day or the month whose budget is spent.
    pub recheck: Option<Alarm>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PauseCause {
    Money(Limit),
    Restarts,
    Person,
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
    /// Someone canceled it, so it did not go wrong.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub was_stopped: bool,
    pub result: Option<Text>,
    pub tasks: BTreeMap<Status, TaskSet>,
    /// How many of its canceled tasks had failed.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub given_up: usize,
    /// The tasks that a person has skipped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waived: Vec<TaskId>,
    /// The members that a resumed run starts with, besides its team's.
    pub spawned: Vec<Spawned>,
}

impl RunEnd {
    pub fn is_all_skipped(&self) -> bool {
        !self.waived.is_empty() && self.counts().values().sum::<usize>() == self.waived.len()
    }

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

    pub fn may_crash_gateway(&self) -> bool {
        self.pause.is_some_and(|pause| pause.cause == PauseCause::Restarts)
    }

    /// Since when it has waited for a person to let it go on.
    pub fn paused_since(&self) -> Option<Timestamp> {
        self.pause
            .map(|pause| pause.since)
            .or_else(|| self.allowance?.asked_at)
            .filter(|_| self.end.is_none())
    }

    pub fn total_usage(&self) -> Usage {
        self.usage.values().fold(Usage::default(), |sum, usage| sum.plus(*usage))
    }

    pub fn add_usage(&mut self, member: &Name, used: Usage) {
        let own = self.usage.entry(member.clone()).or_default();
        *own = own.plus(used);
    }
}

#[derive(Default)]
pub(crate) struct RunIndex {
    /// The runs that have not ended.
    pub working: Groups<Name, RunId>,
    pub queued: Groups<Name, RunId>,
    /// Those of them that a schedule started, by its name.
    pub scheduled: Groups<Name, RunId>,
    pub deadline: Groups<Uptime, RunId>,
    pub result_due: Groups<Uptime, RunId>,
    pub recheck: Alarms<RunId>,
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
            if self.is_queued {
                index.queued.set(self.team.clone(), self.id, present);
            }
            if let Some(occasion) = &self.occasion {
                index.scheduled.set(occasion.schedule.clone(), self.id, present);
            }
            let pause = self.pause.filter(|_| !self.awaits_config);
            index.recheck.set(pause.and_then(|pause| pause.recheck), self.id, present);
        }
        if let Some(at) = self.result_due {
            index.result_due.set(at, self.id, present);
        }
    }
}
