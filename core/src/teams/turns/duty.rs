//! A duty: something that a member owes a turn for. Planning, working, reviewing and reading a
//! message are all queued, nudged and retried by the same rules.

use serde::{Deserialize, Serialize};

use crate::base::ids::{AttemptId, RunId};
use crate::base::name::Name;
use crate::base::time::Uptime;
use crate::protocol::WakeReason;
use crate::store::alarms::{Alarm, Alarms};
use crate::store::table::{Groups, Row};
use crate::teams::terms::{Job, Said, Seat, Urgency, is_zero};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Duty {
    pub job: Job,
    pub run: RunId,
    pub team: Name,
    pub member: Name,
    pub state: DutyState,
    /// The session that holds it, and that its next turn continues.
    pub attempt: Option<AttemptId>,
    /// Why it was last queued.
    pub cue: WakeReason,
    /// Failed attempts since it was last queued afresh.
    pub failures: u32,
    /// How often a provider that served others first seemed to be down in its turn.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub outages_begun: u32,
    /// What its turns said instead of doing it. For work, the task has that.
    #[serde(default, skip_serializing_if = "Said::is_empty")]
    pub said: Said,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum DutyState {
    /// Waits for the member to be free.
    Queued,
    /// Waits out the back-off after an error.
    Delayed(Uptime),
    /// Waits for as long as its member asked.
    Asleep(Alarm),
    /// A running turn has it.
    Active,
    /// Nothing is owed for now.
    Parked,
}

#[derive(Default)]
pub(crate) struct DutyIndex {
    pub run: Groups<RunId, Job>,
    pub member: Groups<(RunId, Name), Job>,
    pub attempt: Groups<AttemptId, Job>,
    pub queue: Groups<(Seat, Urgency), (RunId, Job)>,
    /// Queued or delayed duties that the run needs. Mail is left out: it cannot keep a run alive.
    pub owed: Groups<RunId, Job>,
    pub owed_by: Groups<(RunId, Name), Job>,
    pub retry: Groups<Uptime, Job>,
    pub delayed: Groups<RunId, Job>,
    pub alarms: Alarms<Job>,
    pub asleep: Groups<RunId, Job>,
}

impl Row for Duty {
    const KIND: &'static str = "duty";
    type Key = Job;
    type Index = DutyIndex;

    fn key(&self) -> Job {
        self.job.clone()
    }

    fn storage_key(&self) -> String {
        match &self.job {
            Job::Lead(run) => format!("lead/{run}"),
            Job::Reply(task) => format!("reply/{task}"),
            Job::Review(task) => format!("review/{task}"),
            Job::Work(task) => format!("work/{task}"),
            Job::Mail(run, member) => format!("mail/{run}/{}", member.folded()),
        }
    }

    fn index(&self, index: &mut DutyIndex, present: bool) {
        index.run.set(self.run, self.key(), present);
        index.member.set((self.run, self.member.clone()), self.key(), present);
        if let Some(attempt) = self.attempt {
            index.attempt.set(attempt, self.key(), present);
        }
        match self.state {
            DutyState::Queued => {
                let seat = (self.team.clone(), self.member.clone());
                index.queue.set((seat, self.job.urgency()), (self.run, self.key()), present);
            }
            DutyState::Delayed(until) => {
                index.retry.set(until, self.key(), present);
                index.delayed.set(self.run, self.key(), present);
            }
            DutyState::Asleep(alarm) => {
                index.alarms.set(Some(alarm), self.key(), present);
                return index.asleep.set(self.run, self.key(), present);
            }
            DutyState::Active | DutyState::Parked => return,
        }
        if !self.job.is_mail() {
            index.owed.set(self.run, self.key(), present);
            index.owed_by.set((self.run, self.member.clone()), self.key(), present);
        }
    }
}
