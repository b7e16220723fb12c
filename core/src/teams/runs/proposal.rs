//! A run's plan or result, on its way past a person.

use serde::{Deserialize, Serialize};

use super::run::Run;
use crate::base::text::Text;
use crate::base::time::Timestamp;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Proposal {
    pub of: Proposed,
    pub since: Timestamp,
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

impl Run {
    /// What waits for a person's approval.
    pub fn open_proposal(&self) -> Option<&Proposal> {
        self.proposal.as_ref().filter(|it| it.feedback.is_none() && self.end.is_none())
    }

    /// What a person has sent back, and why.
    pub fn rejected_proposal(&self) -> Option<(&Proposed, &Text)> {
        self.proposal.as_ref().and_then(|it| Some((&it.of, it.feedback.as_ref()?)))
    }

    pub fn awaits_approval_of_result(&self) -> bool {
        self.open_proposal().is_some_and(|it| matches!(it.of, Proposed::Result(_)))
    }

    pub fn proposed_result(&self) -> Option<&Text> {
        match &self.open_proposal()?.of {
            Proposed::Result(result) => result.as_ref(),
            Proposed::Plan => None,
        }
    }
}
