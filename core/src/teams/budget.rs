//! What a run may spend. A limit in the config cancels it. Where the config has none, the run pauses when
//! its allowance is used, and asks its requester.

use super::ids::RunId;
use super::prose::notices;
use super::state::{Allowance, RunStatus};
use super::tx::Tx;
use crate::base::limits::{ALLOWED_TOKENS, ALLOWED_TURNS};
use crate::protocol::{NoticeKind, WakeReason};

impl Tx<'_> {
    pub(super) fn can_afford_turn(&self, run: RunId) -> bool {
        self.exhausted_budget(run).is_none() && !self.has_used_allowance(run)
    }

    pub(super) fn exhausted_budget(&self, run: RunId) -> Option<String> {
        let (budget, used) = (self.team_of(run).workflow.budget, self.state.runs[&run].total_usage());
        let limits = [("turns", used.turns, budget.max_turns), ("tokens", used.tokens, budget.max_tokens)];
        limits.into_iter().find_map(|(unit, used, most)| {
            let most = most.filter(|most| (1..=used).contains(most))?;
            Some(format!("its budget is spent: {used} {unit} used, and workflow.budget.max_{unit} is {most}"))
        })
    }

    pub(super) fn has_used_allowance(&self, run: RunId) -> bool {
        let (budget, run) = (self.team_of(run).workflow.budget, &self.state.runs[&run]);
        let Some(Allowance { from, .. }) = run.allowance else { return false };
        let used = run.total_usage();
        (budget.max_turns.is_none() && used.turns.saturating_sub(from.turns) >= ALLOWED_TURNS)
            || (budget.max_tokens.is_none() && used.tokens.saturating_sub(from.tokens) >= ALLOWED_TOKENS)
    }

    /// Lets a run spend as much again, from now on.
    pub(super) fn renew_allowance(&mut self, run: RunId) {
        self.state.runs.update(&run, |run| {
            run.allowance = Some(Allowance { from: run.total_usage(), asked_at: None });
        });
        self.start_reply_clocks(run);
    }

    pub(super) fn let_go_on(&mut self, run: RunId) -> String {
        self.renew_allowance(run);
        self.log_run(run, "budget_renewed", "A person let it go on");
        notices::goes_on(&self.state.runs[&run], self.team_of(run))
    }

    /// A run that was paused goes on if the config now sets a limit that it is within.
    pub(super) fn fit_allowance(&mut self, run: RunId) {
        if self.state.runs[&run].allowance.is_none() {
            self.renew_allowance(run);
        } else if !self.has_used_allowance(run) {
            self.state.runs.update(&run, |run| run.allowance.iter_mut().for_each(|it| it.asked_at = None));
        }
    }

    /// Ends or pauses a run that needs a turn it cannot pay for. Work that is paid for is finished and checked first.
    pub(super) fn stop_if_unaffordable(&mut self, run: RunId) {
        let tasks = self.state.tasks.by();
        let is_busy = self.state.sessions.by().running_in_run.any(&run)
            || tasks.checking.any(&run)
            || tasks.to_check.any(&run);
        if is_busy || !self.state.duties.by().owed.any(&run) {
            return;
        }
        match self.exhausted_budget(run) {
            // Only the summing-up is missing, unless it had an instruction to take in.
            Some(_)
                if self.agenda(run) == Some(WakeReason::WrapUp)
                    && self.unread_instructions(run).is_empty() =>
            {
                self.close_without_result(run);
            }
            Some(why) => drop(self.abort_run(run, RunStatus::Canceled, "run_budget_exceeded", &why)),
            None if self.has_used_allowance(run) => self.ask_to_go_on(run),
            None => {}
        }
    }

    fn ask_to_go_on(&mut self, run: RunId) {
        self.stop_reply_clocks(run);
        if self.state.runs[&run].paused_since().is_some() {
            return;
        }
        let now = self.ledger.now;
        self.state.runs.update(&run, |run| run.allowance.iter_mut().for_each(|it| it.asked_at = Some(now)));
        self.log_run(run, "budget_paused", "It waits for a person to let it spend more");
        let text = notices::pause(&self.state.runs[&run], &self.state.tasks.by().counts(run));
        self.post(run, NoticeKind::Question, text);
    }
}
