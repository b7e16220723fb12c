//! Runs. Only this folder writes one. When a run starts and ends is for `lifecycle` to say.

mod fresh;
mod holds;
mod proposal;
mod run;
mod spending;

pub(crate) use proposal::{Proposal, Proposed};
pub(crate) use run::{Occasion, Pause, PauseCause, Run, RunClock, RunEnd};

use std::collections::BTreeSet;

use crate::base::ids::{AttemptId, RunId};
use crate::base::name::Name;
use crate::base::text::Text;
use crate::base::time::{Timestamp, Uptime};
use crate::feature::attachments::Attachments;
use crate::protocol::WakeReason;
use crate::store::storage::Change;
use crate::store::table::{Row, Table, read_only};
use crate::teams::terms::{Limit, Usage};
use run::Allowance;

/// The live runs: those that work, and those that have ended and still have a turn under way.
#[derive(Default)]
pub(crate) struct Runs(Table<Run>);

read_only!(Runs, Run);

impl Runs {
    pub fn is_working(&self, run: RunId) -> bool {
        self.get(&run).is_some_and(|run| run.end.is_none())
    }

    /// The run that has this id or goes on from it, if that is under way.
    pub fn live_heir(&self, team: &Name, first: RunId) -> Option<RunId> {
        self.by().working.iter_from(team, first).find(|run| self[run].first_id() == first).copied()
    }

    pub fn open(&mut self, run: Run) {
        self.0.put(run);
    }

    pub fn end(&mut self, run: RunId, end: RunEnd) {
        self.0.update(&run, |run| run.end = Some(end));
    }

    /// Stores a changed copy of a run. If that is archived, this gives the change to make there.
    #[must_use]
    pub fn rewrite(&mut self, run: Run) -> Option<Change> {
        if self.get(&run.id).is_none() {
            return Some(Change::Archive(run.record()));
        }
        self.0.put(run);
        None
    }

    pub fn admit(&mut self, run: RunId) {
        self.0.update(&run, |run| run.is_queued = false);
    }

    pub fn set_result_due(&mut self, run: RunId, due: Option<Uptime>) {
        self.0.update(&run, |run| run.result_due = due);
    }

    /// Moves an ended run out of memory.
    #[must_use]
    pub fn archive(&mut self, run: RunId) -> Change {
        let record = self[&run].record();
        self.0.remove(&run);
        Change::Archive(record)
    }

    /// Has the scheduler look at it again, which it does only for runs that changed.
    pub fn touch(&mut self, run: RunId) {
        self.0.update(&run, |_| {});
    }

    pub fn set_attachments(&mut self, run: RunId, attachments: Attachments) {
        self.0.update(&run, |run| run.attachments = attachments);
    }

    pub fn add_instruction(&mut self, run: RunId, text: Text) {
        self.0.update(&run, |run| run.instructions.push(text));
    }

    pub fn close_gateways_memory(&mut self, run: RunId) {
        self.0.update(&run, |run| run.homes.retain(|home| !home.is_gateways()));
    }

    pub fn count_round(&mut self, run: RunId) {
        self.0.update(&run, |run| (run.rounds, run.replanning) = (run.rounds + 1, false));
    }

    pub fn count_turn(&mut self, run: RunId, member: &Name) {
        self.0.update(&run, |run| run.add_usage(member, Usage::ONE_TURN));
    }

    pub fn count_lost_turn(&mut self, run: RunId, member: &Name) {
        self.0.update(&run, |run| run.add_usage(member, Usage { lost_turns: 1, ..Usage::default() }));
    }

    pub fn set_restarts(&mut self, run: RunId, restarts: u32) {
        if self[&run].restarts != restarts {
            self.0.update(&run, |run| run.restarts = restarts);
        }
    }

    pub fn set_pause(&mut self, run: RunId, pause: Option<Pause>) {
        if self[&run].pause != pause {
            self.0.update(&run, |run| run.pause = pause);
        }
    }

    /// Lets it spend its `max_usd` again, from now on.
    pub fn forgive_spending(&mut self, run: RunId) {
        self.0.update(&run, |run| run.forgiven = run.total_usage().cost);
    }

    pub fn waive(&mut self, run: RunId, limit: Limit, period: &str) {
        self.0.update(&run, |run| {
            run.waivers.retain(|(other, _)| *other != limit);
            run.waivers.push((limit, period.to_owned()));
        });
    }

    pub fn count_message_wake(&mut self, run: RunId) {
        self.0.update(&run, |run| run.message_wakes += 1);
    }

    /// Lets it spend as much again, from now on.
    pub fn renew_allowance(&mut self, run: RunId) {
        self.0
            .update(&run, |run| run.allowance = Some(Allowance { from: run.total_usage(), asked_at: None }));
    }

    pub fn set_paused_since(&mut self, run: RunId, since: Option<Timestamp>) {
        self.0.update(&run, |run| run.allowance.iter_mut().for_each(|it| it.asked_at = since));
    }

    pub fn set_plan_open(&mut self, run: RunId, is_open: bool) {
        if self[&run].plan_is_open != is_open {
            self.0.update(&run, |run| run.plan_is_open = is_open);
        }
    }

    pub fn set_proposal(&mut self, run: RunId, proposal: Option<Proposal>) {
        let is_result = proposal.as_ref().is_some_and(|it| matches!(it.of, Proposed::Result(_)));
        self.0.update(&run, |run| {
            (run.proposal, run.has_proposed_result) = (proposal, run.has_proposed_result || is_result)
        });
    }

    /// Its orchestrator has acted on the feedback on its plan, and has said this.
    pub fn note_plan_revised(&mut self, run: RunId, said: Option<Text>) {
        self.0.update(&run, |run| (run.proposal, run.answer_to_feedback) = (None, said));
    }

    pub fn release_plan(&mut self, run: RunId) {
        self.0.update(&run, |run| run.plan_needs_approval = false);
    }

    /// Records what its orchestrator is woken for.
    pub fn begin_leading(&mut self, run: RunId, agenda: Option<WakeReason>) {
        self.0.update(&run, |run| {
            run.wrapping_up = agenda == Some(WakeReason::WrapUp);
            run.replanning = run.wrapping_up || agenda == Some(WakeReason::Decide);
        });
    }

    /// There is work in it again, so a summing-up under way is out of date.
    pub fn stop_wrapping_up(&mut self, run: RunId) {
        if self[&run].wrapping_up {
            self.0.update(&run, |run| run.wrapping_up = false);
        }
    }

    pub fn mark_learnings_told(&mut self, run: RunId, up_to: u64) {
        self.0.update(&run, |run| run.learnings_told = up_to);
    }

    pub fn set_clock(&mut self, run: RunId, clock: RunClock) {
        if self[&run].clock != clock {
            self.0.update(&run, |run| run.clock = clock);
        }
    }

    pub fn set_held_up_by(&mut self, run: RunId, members: BTreeSet<Name>) {
        self.0.update(&run, |run| run.held_up_by = members);
    }

    /// Keeps a member idle for the rest of a turn of the orchestrator's, who may want to move its work.
    pub fn pause_member(&mut self, run: RunId, member: &Name, until_end_of: AttemptId) {
        self.0.update(&run, |run| {
            run.paused.insert(member.clone(), until_end_of);
        });
    }

    pub fn end_pauses_for(&mut self, run: RunId, ended: AttemptId) {
        self.0.update(&run, |run| run.paused.retain(|_, attempt| *attempt != ended));
    }

    pub fn await_config(&mut self, run: RunId, now: Uptime) {
        self.0.update(&run, |run| (run.awaits_config, run.clock) = (true, run.clock.stopped(now)));
    }

    pub fn stop_awaiting_config(&mut self, run: RunId) {
        self.0.update(&run, |run| run.awaits_config = false);
    }
}
