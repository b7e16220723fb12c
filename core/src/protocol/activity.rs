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
    /// The member who acted, or `__leader__`, `__command__` or `__system__`.
    pub agent: String,
    /// What sort of thing happened, such as `task_completed`.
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
