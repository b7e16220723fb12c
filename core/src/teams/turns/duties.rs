//! The duties of the live runs.

use super::duty::{Duty, DutyState};
use crate::base::ids::{AttemptId, RunId};
use crate::base::reading::with_referent;
use crate::base::time::Uptime;
use crate::protocol::WakeReason;
use crate::store::alarms::Alarm;
use crate::store::table::{Table, read_only};
use crate::teams::terms::{Job, Said, Seat, Urgency};

#[derive(Default)]
pub(crate) struct Duties(Table<Duty>);

read_only!(Duties, Duty);

impl Duties {
    pub fn state_of(&self, job: &Job) -> Option<DutyState> {
        self.get(job).map(|duty| duty.state)
    }

    pub fn attempt_of(&self, job: &Job) -> Option<AttemptId> {
        self.get(job)?.attempt
    }

    pub fn is_active(&self, job: &Job) -> bool {
        self.state_of(job) == Some(DutyState::Active)
    }

    pub fn any_queued_for(&self, seat: &Seat) -> bool {
        [Urgency::Unblocks, Urgency::Work, Urgency::Mail]
            .iter()
            .any(|it| self.by().queue.any(&(seat.clone(), *it)))
    }

    /// What an attempt's running turn has in hand.
    pub fn active_in(&self, attempt: AttemptId) -> Vec<Job> {
        self.by().attempt.iter(&attempt).filter(|job| self.is_active(job)).cloned().collect()
    }

    /// What was said for a job that is not a task's own work.
    pub fn said_for(&self, job: &Job) -> Option<String> {
        self.get(job)?.said.joined()
    }

    /// A verdict, an answer or a summing-up, with the earlier words that it may only point at.
    pub fn with_said(&self, job: &Job, text: &str) -> String {
        with_referent(self.get(job).and_then(|duty| duty.said.longest()), text)
    }

    /// Queues a duty afresh. It keeps its session if it stays with the same member.
    pub fn enqueue(&mut self, job: Job, run: RunId, (team, member): Seat, cue: WakeReason) {
        let attempt = self.get(&job).filter(|duty| duty.member == member).and_then(|duty| duty.attempt);
        let (state, said) = (DutyState::Queued, Said::default());
        self.0.put(Duty { job, run, team, member, state, attempt, cue, failures: 0, outages_begun: 0, said });
    }

    /// Queues it for another turn in the same session.
    pub fn requeue(&mut self, job: &Job, cue: WakeReason) {
        self.0.update(job, |duty| (duty.state, duty.cue) = (DutyState::Queued, cue));
    }

    /// Queues it for another attempt, at once or after a delay.
    pub fn retry(&mut self, job: &Job, failures: u32, not_before: Option<Uptime>) {
        let state = not_before.map_or(DutyState::Queued, DutyState::Delayed);
        self.0.update(job, |duty| (duty.state, duty.failures) = (state, failures));
    }

    pub fn put_to_sleep(&mut self, job: &Job, until: Alarm) {
        self.0.update(job, |duty| duty.state = DutyState::Asleep(until));
    }

    pub fn count_outages(&mut self, job: &Job, count: u32) {
        self.0.update(job, |duty| duty.outages_begun += count);
    }

    pub fn activate(&mut self, job: &Job, attempt: AttemptId, cue: WakeReason) {
        self.0.update(job, |duty| {
            (duty.state, duty.attempt, duty.cue) = (DutyState::Active, Some(attempt), cue)
        });
    }

    pub fn park(&mut self, job: &Job) {
        if self.state_of(job).is_some_and(|state| state != DutyState::Parked) {
            self.0.update(job, |duty| duty.state = DutyState::Parked);
        }
    }

    /// Parks it, and gives what was said for it, which it then forgets.
    pub fn conclude(&mut self, job: &Job) -> Option<String> {
        let said = self.said_for(job);
        self.0.update(job, |duty| (duty.state, duty.said) = (DutyState::Parked, Said::default()));
        said
    }

    pub fn keep_words(&mut self, job: &Job, words: &str) {
        self.0.update(job, |duty| duty.said.add(words));
    }

    /// Takes its duties from an attempt. What it was in the middle of is queued for a new one.
    pub fn detach(&mut self, attempt: AttemptId) {
        for job in self.by().attempt.all(&attempt) {
            self.0.update(&job, |duty| {
                duty.attempt = None;
                if duty.state == DutyState::Active {
                    duty.state = DutyState::Queued;
                }
                // A new session has no earlier turn to be reminded of.
                if duty.cue == WakeReason::Nudge {
                    duty.cue = first_cue(&job);
                }
            });
        }
    }

    pub fn remove(&mut self, job: &Job) {
        self.0.remove(job);
    }
}

fn first_cue(job: &Job) -> WakeReason {
    match job {
        Job::Lead(_) => WakeReason::Plan,
        Job::Reply(_) => WakeReason::Question,
        Job::Review(_) => WakeReason::Review,
        Job::Work(_) => WakeReason::Task,
        Job::Mail(..) => WakeReason::Message,
    }
}
