//! Runs that have not begun.

use std::collections::{BTreeMap, BTreeSet};

use super::proposal::{Proposal, Proposed};
use super::run::{Allowance, Run, RunClock};
use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::base::text::Text;
use crate::base::time::Timestamp;
use crate::chat::rights::Asker;
use crate::protocol::{Origin, RunStatus};
use crate::teams::config::Team;

impl Run {
    pub fn new(id: RunId, team: Name, goal: Text, asker: Asker<'_>, now: Timestamp) -> Self {
        Self {
            id,
            team,
            goal,
            inputs: Default::default(),
            instructions: Vec::new(),
            inherited_instructions: 0,
            attachments: Default::default(),
            origin: Origin { workspace: None, ..asker.origin.clone() },
            homes: asker.homes(),
            started_at: now,
            resumed_as: None,
            began_as: None,
            rounds: 0,
            message_wakes: 0,
            wrapping_up: false,
            replanning: false,
            learnings_told: 0,
            usage: BTreeMap::new(),
            clock: RunClock::default(),
            held_up_by: BTreeSet::new(),
            paused: BTreeMap::new(),
            allowance: Some(Allowance::default()),
            awaits_config: false,
            plan_is_open: false,
            plan_needs_approval: false,
            proposal: None,
            answer_to_feedback: None,
            has_proposed_result: false,
            pause: None,
            forgiven: Default::default(),
            waivers: Vec::new(),
            restarts: 0,
            is_queued: false,
            occasion: None,
            start_key: None,
            result_due: None,
            end: None,
        }
    }

    /// The same, as a run that goes on from an ended one.
    pub fn going_on_from(self, old: &Self, team: &Team, asker: Asker<'_>) -> Self {
        // It needs what its tasks stored, but gives the gateway's memory to no one who does not have it.
        let mut homes = old.readable_homes();
        homes.retain(|home| !home.is_gateways() || asker.keeps_gateway());
        let has_approved_plan = !old.plan_needs_approval && old.end.iter().any(|end| !end.tasks.is_empty());
        let plan_needs_approval = self.plan_needs_approval && !has_approved_plan;
        let is_still_to_act_on = |rejected: &Proposal| match rejected.of {
            _ if team.orchestrator.is_none() || old.status() == RunStatus::Completed => false,
            Proposed::Plan => plan_needs_approval,
            Proposed::Result(_) => true,
        };
        Self {
            began_as: Some(old.first_id()),
            homes: if homes.is_empty() { self.homes } else { homes },
            inputs: old.inputs.clone(),
            occasion: old.occasion.clone(),
            start_key: old.start_key.clone(),
            instructions: old.instructions.clone(),
            inherited_instructions: old.instructions.len(),
            attachments: old.attachments.clone(),
            plan_needs_approval,
            proposal: old.proposal.clone().filter(is_still_to_act_on),
            plan_is_open: old.plan_is_open && team.orchestrator.is_some(),
            ..self
        }
    }
}
