//! What a run may spend: the config's limits, and where it has none, an allowance.

use super::run::{Allowance, Run};
use crate::base::limits::{ALLOWED_TOKENS, ALLOWED_TURNS, MESSAGE_WAKES_PER_RUN};
use crate::teams::config::Team;

impl Run {
    pub fn can_afford_turn(&self, team: &Team) -> bool {
        self.exhausted_budget(team).is_none() && !self.has_used_allowance(team)
    }

    /// The limit in the config that it has reached, in words.
    pub fn exhausted_budget(&self, team: &Team) -> Option<String> {
        let (budget, used) = (team.workflow.budget, self.total_usage());
        let limits =
            [("turns", used.counted_turns(), budget.max_turns), ("tokens", used.tokens, budget.max_tokens)];
        limits.into_iter().find_map(|(unit, used, most)| {
            let most = most.filter(|most| (1..=used).contains(most))?;
            Some(format!("its budget is spent: {used} {unit} used, and workflow.budget.max_{unit} is {most}"))
        })
    }

    pub fn has_used_allowance(&self, team: &Team) -> bool {
        let Some(Allowance { from, .. }) = self.allowance else { return false };
        let (budget, used) = (team.workflow.budget, self.total_usage());
        (budget.max_turns.is_none()
            && used.counted_turns().saturating_sub(from.counted_turns()) >= ALLOWED_TURNS)
            || (budget.max_tokens.is_none() && used.tokens.saturating_sub(from.tokens) >= ALLOWED_TOKENS)
    }

    /// Teammates who write to each other could otherwise go on for ever.
    pub fn may_wake_for_mail(&self) -> bool {
        self.message_wakes < MESSAGE_WAKES_PER_RUN
    }
}
