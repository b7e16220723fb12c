//! Sends work back: revisions, and a failed stage's loop to an earlier one. Each costs a round.

use super::config::NotifyLevel;
use super::ids::{RunId, TaskId};
use super::prose::notices;
use super::state::{RunStatus, Task};
use super::status::Status;
use super::tx::Tx;
use crate::base::name::Name;
use crate::base::refusal::{Result, refuse};

pub(super) struct Loopback {
    pub task: TaskId,
    pub stage: Name,
    pub reblocked: Vec<TaskId>,
}

impl Tx<'_> {
    pub(super) fn require_round(&self, run: RunId) -> Result<()> {
        let rounds = self.state.runs[&run].rounds;
        if self.team_of(run).workflow.max_rounds.is_some_and(|most| rounds >= most) {
            refuse!(
                Limit,
                "Run {run} has used all its rounds of rework (workflow.max_rounds is {rounds}). \
                 Finish with what there is, and say what is missing."
            );
        }
        Ok(())
    }

    /// Counts a round, or refuses if the run has used them all.
    pub(super) fn spend_round(&mut self, run: RunId) -> Result<()> {
        self.require_round(run)?;
        self.state.runs.update(&run, |run| (run.rounds, run.replanning) = (run.rounds + 1, false));
        Ok(())
    }

    /// Counts a round for work that cannot stand as it is. With none left, the run fails.
    fn spend_round_or_fail(&mut self, id: TaskId, feedback: &str) -> bool {
        let run = self.task(id).run;
        let spent = self.spend_round(run).is_ok();
        if !spent {
            let rounds = self.state.runs[&run].rounds;
            let why = format!(
                "{id} was still not good enough at the limit of workflow.max_rounds ({rounds}). Last feedback: {}",
                notices::excerpt(feedback, 500, id)
            );
            self.state.tasks.update(&id, |task| task.feedback = Some(feedback.into()));
            self.abort_run(run, RunStatus::Failed, "run_max_rounds_exceeded", &why);
        }
        spent
    }

    /// Asks the assignee to redo a task that is IN_REVIEW or COMPLETED.
    pub(super) fn send_back(&mut self, id: TaskId, feedback: &str) {
        if self.spend_round_or_fail(id, feedback) {
            self.reblock_later_stages(id);
            self.reopen(id, feedback);
            let Task { run, assignee, .. } = self.task(id).clone();
            self.report(
                run,
                NotifyLevel::Milestones,
                format!("{id} goes back to {assignee} for a revision."),
            );
        }
    }

    fn reopen(&mut self, id: TaskId, feedback: &str) {
        self.state.tasks.update(&id, |task| {
            task.feedback = Some(feedback.into());
            task.revisions += 1;
        });
        self.move_task(id, Status::RevisionRequested, feedback);
        self.block_dependents(id);
    }

    /// The stages that come after this task, if it is a stage.
    pub(super) fn later_stages(&self, id: TaskId) -> Vec<TaskId> {
        let task = self.task(id);
        let stages = self.state.tasks.by().stage.iter_from(&task.run, id).skip(1);
        stages.copied().filter(|_| task.stage.is_some()).collect()
    }

    /// What later stages found was about work that no longer stands, so they run again.
    fn reblock_later_stages(&mut self, redone: TaskId) -> Vec<TaskId> {
        let mut later = self.later_stages(redone);
        later.retain(|id| matches!(self.task(*id).status, Status::Completed | Status::Failed));
        for id in &later {
            self.move_task(*id, Status::Blocked, &format!("{redone} is being redone"));
            self.block_dependents(*id);
            self.state.tasks.update(id, |task| task.result = None);
        }
        later
    }

    fn block_dependents(&mut self, id: TaskId) {
        for dependent in self.state.tasks.by().dependents.all(&id) {
            if self.task(dependent).status.is_about_to_start() {
                self.move_task(dependent, Status::Blocked, &format!("{id} is being redone"));
            }
        }
    }

    /// The task of the stage to redo when this one fails, if it has a handler.
    pub(super) fn loopback_target(&self, failed: TaskId) -> Option<TaskId> {
        let task = self.task(failed);
        let target = self.team_of(task.run).workflow.handler_of(task.stage.as_ref()?)?;
        let mut earlier = self.state.tasks.by().stage.iter(&task.run).copied().take_while(|id| *id <= failed);
        let found = earlier.find(|id| self.task(*id).stage.as_ref() == Some(target))?;
        (found == failed || self.task(found).status == Status::Completed).then_some(found)
    }

    /// Redoes `target` with the failure as feedback. The stages from there to the failed one run again.
    pub(super) fn loop_back(&mut self, failed: TaskId, target: TaskId) -> Option<Loopback> {
        let Task { run, stage, message, .. } = self.task(failed).clone();
        let (failed_stage, stage) = (stage?, self.task(target).stage.clone()?);
        let feedback = format!("Stage {failed_stage} failed: {}", message.unwrap_or_default());
        if !self.spend_round_or_fail(failed, &feedback) {
            return None;
        }
        let reblocked = self.reblock_later_stages(target);
        if target == failed {
            self.state.tasks.update(&failed, |task| task.feedback = Some(feedback.as_str().into()));
            self.move_task(failed, Status::Pending, &feedback);
        } else {
            self.reopen(target, &feedback);
            let reminder =
                format!("This stage failed before, and stage {stage} has been redone since. {feedback}");
            self.state.tasks.update(&failed, |task| task.feedback = Some(reminder.into()));
        }
        self.log_task(failed, "workflow_fail_loopback", &feedback);
        self.report(
            run,
            NotifyLevel::Milestones,
            format!("Stage {failed_stage} failed, so {stage} is being redone."),
        );
        Some(Loopback { task: target, stage, reblocked })
    }
}
