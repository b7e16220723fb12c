//! The log of what teams have done.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::base::text::fold;
use crate::base::time::Timestamp;

/// One entry of the activity log.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Activity {
    /// Its place in the log: 1, 2, 3 and so on, over all teams.
    pub id: u64,
    /// When it happened.
    pub timestamp: Timestamp,
    /// The team.
    pub team: String,
    /// The run that it happened in, if any.
    pub run: Option<String>,
    /// The member who acted, or `__leader__` for the requester, `__command__` for a person, or `__system__` for
    /// Troupe.
    pub agent: String,
    /// What sort of thing happened. Later releases may add kinds.
    ///
    /// For runs: `run_started`, `run_instructed`, `run_completed`, `run_failed`, `run_canceled`, `run_timeout`,
    /// `run_max_rounds_exceeded`, `run_budget_exceeded`.
    ///
    /// For runs that wait: `budget_warning`, `budget_paused`, `budget_renewed`, `budget_has_room`,
    /// `person_paused`, `restarts_paused`, `pause_lifted`, `place_given`, `provider_unavailable`,
    /// `approval_requested`, `approval_given`, `approval_refused`, `config_awaited`, `config_restored`.
    ///
    /// For tasks: `task_created`, `task_updated`, `task_waits`, `task_completed`, `task_failed`,
    /// `task_canceled`, `task_skipped`, `task_revision_requested`, `task_revision_restarted`,
    /// `deliverable_added`, `dependency_resolved`, `dependency_blocked`, `dependency_cascaded`,
    /// `workflow_stage_advanced`, `workflow_fail_loopback`.
    ///
    /// For projects: `task_merged`, `git_blocked`, `stash_entry_lost`, `run_shipped`.
    ///
    /// For members: `member_spawned`, `member_destroyed`, `member_interrupted`, `member_stopped`,
    /// `member_started`, `member_unavailable`.
    ///
    /// For the rest: `schedule_paused`, `schedule_resumed`, `schedule_skipped`, `message_sent`,
    /// `memory_updated`, `learning_captured`, `requester_notified`, `requester_unreachable`.
    pub kind: String,
    /// What happened, on one line.
    pub description: String,
    /// The run, task or key that it happened to.
    pub target_id: Option<String>,
    /// Details that depend on the kind.
    pub metadata: Map<String, Value>,
}

impl Activity {
    /// The team, in the form that [`ActivityQuery::team_key`](crate::storage::ActivityQuery) is compared with.
    pub fn team_key(&self) -> String {
        fold(&self.team)
    }

    /// The agent, in the form that [`ActivityQuery::agent_key`](crate::storage::ActivityQuery) is compared with.
    pub fn agent_key(&self) -> String {
        fold(&self.agent)
    }
}
