//! Counts what the seeds came to, so that the simulation cannot pass by never getting anywhere.

use std::collections::BTreeMap;
use std::fmt;

/// Kinds of activity, reasons for a wake, tags of posts, and what the oracle and the host note.
const REQUIRED: &str = "run_completed, run_failed, run_canceled, run_timeout, run_budget_exceeded, \
    budget_paused, budget_warning, place_given, provider_unavailable, task_waits, wake: WaitOver, \
    budget_renewed, config_awaited, config_restored, \
    run_max_rounds_exceeded, dependency_resolved, dependency_blocked, dependency_cascaded, \
    workflow_stage_advanced, workflow_fail_loopback, task_revision_restarted, member_spawned, \
    member_destroyed, member_interrupted, member_stopped, member_unavailable, \
    wake: Plan, wake: Decide, wake: WrapUp, wake: Task, wake: Revision, wake: Answer, wake: Unanswered, \
    wake: Review, wake: Nudge, wake: Message, wake: Handoff, wake: Question, \
    [HANDOFF], [ACK], [ASK], [ANSWER], [ERROR], [FINISH], [PROGRESS], chain at its hop limit, \
    gate: verified, gate: approved by a member, gate: approved by a person, stale verdict, \
    run_instructed, hand-in put off, reply handed in, words kept, late words taken, call ends a turn, \
    task tried again, task taken up, call from a replaced attempt, runs side by side, run resumed, \
    run waits on a question, hold released: Go, hold released: Skip, hold reached its cap, \
    follow-up out of order, message switched, repeated report, refusal, overdue timer, failed commit, crash, effect lost, \
    notice failed, line failed, notice given up, line given up, notice waited its turn, stale notice dropped, \
    post given up for want of a report, \
    post put back behind others, post sent after a restart, \
    message edited, buttons removed, task decided by a press, pause decided by a press, stale press, \
    redo in a live run, redo after the end, skip in a live run, skip after the end, pause in a live run, \
    plan approved, result approved, approval_refused, result names a gap, attempt shown, \
    sent back by a reply, effect doubled, config changed, step beside a reopened twin";

#[derive(Default)]
pub struct Coverage(BTreeMap<String, u64>);

impl Coverage {
    pub fn note(&mut self, what: &str) {
        match self.0.get_mut(what) {
            Some(count) => *count += 1,
            None => drop(self.0.insert(what.to_owned(), 1)),
        }
    }

    pub fn note_if(&mut self, happened: bool, what: &str) {
        if happened {
            self.note(what);
        }
    }

    pub fn missing(&self) -> Vec<&'static str> {
        self.lacks(REQUIRED)
    }

    pub fn lacks(&self, required: &'static str) -> Vec<&'static str> {
        required.split(", ").filter(|what| !self.0.contains_key(*what)).collect()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(what, count)| writeln!(f, "{count:>10}  {what}"))
    }
}
