//! A run's plan or result, on its way past a person.

use serde::{Deserialize, Serialize};

use crate::base::text::Text;
use crate::base::time::Timestamp;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Proposal {
    pub of: Proposed,
    pub since: Timestamp,
    /// The digest of a plan as it was shown.
    pub shown: u64,
    /// What the person has sent it back with. The orchestrator has yet to act on that.
    pub feedback: Option<Text>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Proposed {
    /// Its tasks are the plan.
    Plan,
    Result(Option<Text>),
}

impl Proposed {
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::Result(_) => "result",
        }
    }
}
