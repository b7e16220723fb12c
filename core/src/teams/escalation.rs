//! Failures and questions: who is asked to decide, and what happens when they do not.

use super::config::NotifyLevel;
use super::ids::{RunId, TaskId};
use super::prose::notices;
use super::state::{Job, Task, Waiting};
use super::status::Status;
use super::tx::Tx;
use crate::protocol::WakeReason;

impl Tx<'_> {
    pub(super) fn fail_task(&mut self, id: TaskId, cause: &str) {
        self.state
            .tasks
            .update(&id, |task| (task.message, task.failure) = (Some(cause.into()), Some(cause.into())));
        self.move_task(id, Status::Failed, cause);
    }

    /// Puts a FAILED task before the orchestrator. Without one it stays open to a retry by its
    /// creator or the requester while the run lasts, unless its attempts are used up.
    pub(super) fn escalate_failure(&mut self, id: TaskId, attempts_exhausted: bool) {
        let Task { run, assignee, message, .. } = self.task(id).clone();
        let cause = notices::excerpt(message.as_deref().unwrap_or_default(), 200, id);
        self.report(run, NotifyLevel::All, format!("{id} ({assignee}) failed: {cause}"));
        if self.team_of(run).orchestrator.is_some() {
            self.wait_for_orchestrator(id);
        } else if attempts_exhausted && self.state.tasks.by().active(run).next().is_some() {
            self.give_up(id);
        }
    }

    fn give_up(&mut self, id: TaskId) {
        self.cancel_task(id, "given up");
    }

    fn wait_for_orchestrator(&mut self, id: TaskId) {
        self.state.tasks.update(&id, |task| task.waiting = Some(Waiting::Orchestrator { told: false }));
    }

    pub(super) fn ask(&mut self, id: TaskId, question: &str) {
        self.state.tasks.update(&id, |task| task.message = Some(question.into()));
        self.move_task(id, Status::InputRequired, question);
        let task = self.task(id);
        match &self.team_of(task.run).orchestrator {
            Some(lead) if *lead != task.assignee => self.wait_for_orchestrator(id),
            _ => self.ask_person(id, None),
        }
    }

    fn ask_person(&mut self, id: TaskId, lead_said: Option<&str>) {
        self.state.tasks.update(&id, |task| {
            (task.waiting, task.comment) = (Some(Waiting::Person), lead_said.map(Into::into));
        });
        let task = self.task(id);
        let run = &self.state.runs[&task.run];
        for text in notices::question(run, task, &self.account(run, task)) {
            self.post_question(id, &text);
        }
    }

    pub(super) fn record_answer(&mut self, id: TaskId, answer: &str) {
        self.state.tasks.update(&id, |task| {
            let question = task.message.take().unwrap_or_default();
            task.answers.push((question, answer.into()));
        });
    }

    /// Resumes an INPUT_REQUIRED task, in the session that asked.
    pub(super) fn answer(&mut self, id: TaskId, answer: &str) {
        self.resume_task(id, &self.with_said(&Job::Reply(id), answer), WakeReason::Answer);
    }

    pub(super) fn resume_task(&mut self, id: TaskId, answer: &str, cue: WakeReason) {
        self.record_answer(id, answer);
        self.move_task(id, Status::Working, &format!("answered: {answer}"));
        let Task { run, assignee, .. } = self.task(id).clone();
        self.enqueue(Job::Work(id), run, &assignee, cue);
    }

    /// Settles what the orchestrator was told of and left open, or all that waits if it is gone:
    /// a failure is given up, and a question goes on to the requester.
    pub(super) fn decide_by_default(&mut self, run: RunId, lead_said: Option<&str>) {
        let is_gone = self.team_of(run).orchestrator.is_none();
        for id in self.state.tasks.by().for_orchestrator.all(&run) {
            match (&self.task(id).waiting, self.task(id).status) {
                (Some(Waiting::Orchestrator { told }), _) if !told && !is_gone => {}
                (_, Status::Failed) => self.give_up(id),
                (_, Status::InputRequired) => self.ask_person(id, lead_said),
                _ => {}
            }
        }
    }
}
