//! How a person holds a run: by a pause, or by an approval that it needs.

use super::proposal::{Proposal, Proposed};
use super::run::{PauseCause, Run};
use crate::base::text::Text;

impl Run {
    pub fn is_paused_by_person(&self) -> bool {
        self.pause.is_some_and(|pause| pause.cause == PauseCause::Person)
    }

    /// A command costs nothing, so no budget holds it back. A person does.
    pub fn may_start_commands(&self) -> bool {
        !self.plan_needs_approval && !self.is_paused_by_person()
    }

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
