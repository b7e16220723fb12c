//! Moves a task between states, and keeps its duties and dependents in step.

use super::config::NotifyLevel;
use super::ids::{AttemptId, TaskId};
use super::routing::Route;
use super::state::{Author, DutyState, Job, Task, Waiting};
use super::status::Status;
use super::tx::Tx;
use crate::base::text::one_line;
use crate::protocol::{Effect, WakeReason};

impl Tx<'_> {
    /// The only place where a status changes. `why` goes into the activity log.
    pub(super) fn move_task(&mut self, id: TaskId, to: Status, why: &str) {
        let from = self.task(id).status;
        assert!(from.parties_for(to).is_some(), "{from} to {to} is not in the table of moves");
        self.stop_waiting(id);
        let now = self.ledger.now;
        self.state.tasks.update(&id, |task| {
            (task.status, task.updated_at) = (to, now);
            task.awaits_words.take_if(|_| !matches!(to, Status::InReview | Status::Completed));
        });
        self.sync_duties(id, Some(from));
        self.log_task(id, activity_kind(from, to), &format!("{from} → {to}: {why}"));
        if to.is_about_to_start() && !self.dependencies_met(self.task(id)) {
            self.move_task(id, Status::Blocked, "a dependency is being redone");
        }
    }

    pub(super) fn stop_waiting(&mut self, id: TaskId) {
        match self.task(id).waiting {
            Some(Waiting::Check { serial, .. }) => {
                self.effects.push(Effect::CancelCheck { id: self.check_id(id, serial) });
            }
            // A turn that was woken to answer may finish. Its late answer is an ordinary message.
            Some(Waiting::Member { .. }) => self.state.duties.remove(&Job::Reply(id)),
            Some(Waiting::Person) => self.withdraw_question(id),
            Some(_) => {}
            None => return,
        }
        self.park(&Job::Review(id));
        self.state.tasks.update(&id, |task| (task.waiting, task.comment) = (None, None));
    }

    pub(super) fn sync_duties(&mut self, id: TaskId, from: Option<Status>) {
        self.replace_missing_assignee(id);
        let Task { run, status, assignee, .. } = self.task(id).clone();
        let job = Job::Work(id);
        match status {
            Status::Pending => {
                // A retry by the engine keeps count of the failures; one by a manager starts afresh.
                let failures =
                    self.state.duties.get(&job).filter(|_| from == Some(Status::Working)).map(|d| d.failures);
                self.withdraw_work(id);
                self.enqueue(job.clone(), run, &assignee, WakeReason::Task);
                self.state.duties.update(&job, |duty| duty.failures = failures.unwrap_or(0));
            }
            Status::RevisionRequested => self.enqueue(job, run, &assignee, WakeReason::Revision),
            // Whoever starts the work also says which turn has it.
            Status::Working => {}
            Status::Canceled => {
                self.withdraw_work(id);
                self.dismiss(&Job::Review(id));
            }
            _ => self.park(&job),
        }
        if !status.has_ended() && self.state.runs[&run].wrapping_up {
            self.state.runs.update(&run, |run| run.wrapping_up = false);
        }
    }

    /// Takes a task from its attempt. A turn that is busy with it is stopped, also in a session that only
    /// took it up, unless that is the turn of the member who gives it away.
    fn withdraw_work(&mut self, id: TaskId) {
        let Some(duty) = self.state.duties.get(&Job::Work(id)) else { return };
        let is_unaware =
            duty.state == DutyState::Active && self.author != Author::Member(duty.member.clone());
        let is_busy_with_it = |attempt: &AttemptId| {
            let session = &self.state.sessions[attempt];
            let woken_for = session.latest.as_ref().and_then(|turn| TaskId::parse(turn.task.as_ref()?));
            session.running.is_some() && (is_unaware || woken_for == Some(id))
        };
        if let Some(attempt) = duty.attempt.filter(is_busy_with_it) {
            self.replace_attempt(attempt);
        }
        self.dismiss(&Job::Work(id));
    }

    /// A completed task keeps its assignee when they leave the team or its stage, until it is reopened.
    fn replace_missing_assignee(&mut self, id: TaskId) {
        let task = self.task(id);
        let team =
            self.config.teams.get(&self.state.runs[&task.run].team).filter(|_| !task.status.has_ended());
        let is_yet_to_start = task.status.is_about_to_start() || task.status == Status::Blocked;
        if let Some(route) = team.and_then(|team| self.new_route(team, task, is_yet_to_start)) {
            self.state.tasks.update(&id, |task| (task.assignee, task.placement) = route);
        }
    }

    pub(super) fn dependencies_met(&self, task: &Task) -> bool {
        let is_done = |id| self.state.tasks.get(id).is_some_and(|task| task.status == Status::Completed);
        // The newest is the likeliest to be unfinished.
        task.depends_on.iter().rev().all(is_done)
    }

    /// Completes a task that has passed its gates, and frees what waited for it.
    pub(super) fn complete_task(&mut self, id: TaskId, why: &str) {
        self.move_task(id, Status::Completed, why);
        self.state.tasks.update(&id, |task| task.failure = None);
        self.learn_from_result(id);
        let Task { run, assignee, description, stage, .. } = self.task(id).clone();
        match stage {
            Some(stage) => {
                self.log_task(id, "workflow_stage_advanced", &format!("Stage {stage} is done"));
                self.report(run, NotifyLevel::Milestones, format!("Stage {stage} is done."));
            }
            None => self.report(
                run,
                NotifyLevel::All,
                format!("{assignee} finished {id} ({}).", one_line(&description, 60)),
            ),
        }
        for dependent in self.state.tasks.by().dependents.all(&id) {
            self.unblock_if_ready(dependent);
        }
    }

    pub(super) fn unblock_if_ready(&mut self, id: TaskId) {
        if self.task(id).status == Status::Blocked && self.dependencies_met(self.task(id)) {
            self.move_task(id, Status::Pending, "its dependencies are complete");
        }
    }

    /// Cancels a task and everything that depends on it. Returns how many that was.
    pub(super) fn cancel_task(&mut self, id: TaskId, why: &str) -> usize {
        self.move_task(id, Status::Canceled, why);
        // What goes with a failure is still wanted, and a resumed run takes it up again.
        let dropped = self.task(id).failure.is_none();
        self.state.tasks.update(&id, |task| task.dropped = dropped);
        let mut canceled = 1;
        let mut causes = vec![id];
        while let Some(cause) = causes.pop() {
            for dependent in self.state.tasks.by().dependents.all(&cause) {
                if self.task(dependent).status.has_ended() {
                    continue;
                }
                let why = format!("it depends on {cause}, which will not be completed");
                self.move_task(dependent, Status::Canceled, &why);
                self.log_task(dependent, "dependency_cascaded", &why);
                self.state.tasks.update(&dependent, |task| {
                    task.message = Some(why.into());
                    task.dropped = dropped;
                });
                canceled += 1;
                causes.push(dependent);
            }
        }
        canceled
    }

    /// Gives a task to another member. Work under way starts again with them.
    pub(super) fn reassign(&mut self, id: TaskId, (assignee, placement): Route) {
        let why = format!("reassigned to {assignee}");
        self.withdraw_work(id);
        self.state.tasks.update(&id, |task| (task.assignee, task.placement) = (assignee, placement));
        if self.task(id).status == Status::InputRequired {
            self.move_task(id, Status::Working, &why);
        }
        match self.task(id).status {
            Status::Working => return self.move_task(id, Status::Pending, &why),
            Status::Pending | Status::RevisionRequested => self.sync_duties(id, None),
            _ => {}
        }
        self.log_task(id, "task_updated", &why);
    }
}

fn activity_kind(from: Status, to: Status) -> &'static str {
    match (from, to) {
        (_, Status::Completed) => "task_completed",
        (_, Status::Failed) => "task_failed",
        (_, Status::Canceled) => "task_canceled",
        (_, Status::RevisionRequested) => "task_revision_requested",
        (_, Status::Blocked) => "dependency_blocked",
        (Status::RevisionRequested, Status::Working) => "task_revision_restarted",
        (Status::Blocked, Status::Pending) => "dependency_resolved",
        _ => "task_updated",
    }
}
