//! Carries out a change of status that the caller has been found entitled to.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::args::TaskArgs;
use super::output::stated_lesson;
use super::required;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{clip, list};
use crate::protocol::WakeReason;
use crate::teams::access::Caller;
use crate::teams::ids::TaskId;
use crate::teams::state::{DutyState, Job, Task};
use crate::teams::status::{Party, Status};
use crate::teams::tx::Tx;

impl Tx<'_> {
    pub(super) fn make_move(
        &mut self,
        caller: &Caller<'_>,
        id: TaskId,
        to: Status,
        args: &TaskArgs,
        reply: &mut Value,
    ) -> Result<()> {
        let task = self.task(id).clone();
        let words = args.message.as_ref().or(args.result.as_ref());
        let verdict = words.map(|words| self.with_said(&Job::Review(id), words));
        match to {
            Status::Completed if task.status == Status::InReview => {
                self.approve_task(id, verdict.as_deref(), "approved");
            }
            Status::Completed => {
                // The result that it has may be one that was sent back, or that news has overtaken.
                let is_stale =
                    task.feedback.is_some() || self.state.duties[&Job::Work(id)].cue == WakeReason::Message;
                let is_due = args.result.is_none() && (task.result.is_none() || is_stale);
                let speaker = caller.seat().filter(|_| is_due).map(|seat| seat.attempt);
                self.state.tasks.update(&id, |task| {
                    (task.message, task.awaits_words) = (args.message.as_deref().map(Into::into), speaker);
                });
                let is_cli = caller.seat().is_some_and(|seat| seat.member.cli().is_some());
                self.submit(id, caller.asker.origin.workspace.as_deref().filter(|_| is_cli));
            }
            Status::Working if caller.is(Party::Assignee, &task) => self.take_up(caller, &task, args)?,
            Status::Working => {
                self.answer(id, required(args.message.as_ref(), "message", "the answer to the question")?)
            }
            Status::InputRequired => {
                self.require_question_left(id)?;
                self.ask(id, required(args.message.as_ref(), "message", "your question")?)
            }
            Status::Failed => {
                self.report_failure(id, words.map(String::as_str), stated_lesson(args).is_none(), reply)
            }
            Status::Pending => self.retry(&task, args.message.as_deref())?,
            Status::RevisionRequested => {
                let feedback = required(verdict.as_ref(), "message", "what must change")?;
                self.request_revision(&task, feedback)?;
                reply["revision_count"] = self.task(id).revisions.into();
                reply["feedback"] = clip(feedback, 300).into();
            }
            Status::Canceled => {
                let why = args.message.clone().unwrap_or_else(|| format!("canceled by {}", caller.author()));
                self.state.tasks.update(&id, |task| task.message = Some(why.as_str().into()));
                reply["tasks_canceled"] = self.cancel_task(id, &why).into();
            }
            Status::Blocked | Status::InReview => unreachable!("no party may ask for {to}"),
        }
        Ok(())
    }

    /// The assignee starts a task in the turn that it already has.
    fn take_up(&mut self, caller: &Caller<'_>, task: &Task, args: &TaskArgs) -> Result<()> {
        let running = caller.seat().filter(|seat| self.state.sessions[&seat.attempt].running.is_some());
        let seat = running
            .ok_or_else(|| refusal!(Conflict, "Your turn is over. You will be woken for {}.", task.id))?;
        let only_run = Some(task.run).filter(|run| self.state.is_spawned(*run, &task.assignee));
        if self.is_being_checked(caller.team, &seat.member, only_run) {
            refuse!(
                Conflict,
                "Your workspace is being checked. End your turn: you will be woken for {}.",
                task.id
            );
        }
        let holder = self.state.duties[&Job::Work(task.id)].attempt;
        if holder.is_some_and(|attempt| self.state.sessions[&attempt].running.is_some()) {
            self.require_own_attempt(caller, task)?;
        }
        if task.status == Status::InputRequired {
            self.record_answer(task.id, args.message.as_deref().unwrap_or("(withdrawn)"));
        }
        self.move_task(task.id, Status::Working, "its assignee took it up");
        let job = Job::Work(task.id);
        self.state.duties.update(&job, |duty| {
            (duty.state, duty.attempt, duty.cue) = (DutyState::Active, Some(seat.attempt), WakeReason::Task);
        });
        Ok(())
    }

    fn report_failure(&mut self, id: TaskId, cause: Option<&str>, learn: bool, reply: &mut Value) {
        self.fail_task(id, cause.unwrap_or("no cause was given"));
        if learn && cause.is_some() {
            self.learn_from_failure(id);
        }
        let Some(target) = self.loopback_target(id) else { return self.escalate_failure(id, false) };
        if let Some(mut back) = self.loop_back(id, target) {
            back.reblocked.truncate(100);
            reply["fail_loopback"] = json!({ "rework_task_id": back.task, "rework_stage": back.stage, "reblocked_tasks": back.reblocked });
        }
    }

    fn retry(&mut self, task: &Task, advice: Option<&str>) -> Result<()> {
        self.spend_round(task.run)?;
        let cause = task.message.as_deref().unwrap_or_default();
        let advice = advice.map(|advice| format!("\nFor this attempt: {advice}")).unwrap_or_default();
        let feedback = format!("The last attempt failed: {cause}{advice}");
        self.state.tasks.update(&task.id, |task| {
            (task.feedback, task.message, task.result) = (Some(feedback.into()), None, None)
        });
        self.move_task(task.id, Status::Pending, "retried");
        Ok(())
    }

    fn request_revision(&mut self, task: &Task, feedback: &str) -> Result<()> {
        let id = task.id;
        if task.status == Status::Completed {
            let dependents = self.state.tasks.by().dependents.iter(&id).copied();
            let stages =
                self.later_stages(id).into_iter().filter(|id| self.task(*id).status != Status::Blocked);
            let open: BTreeSet<_> =
                dependents.chain(stages).filter(|id| !self.task(*id).status.has_ended()).collect();
            if !open.is_empty() {
                refuse!(
                    Conflict,
                    "{id} cannot be revised while {} build on it. Let them end or cancel them, or create a follow-up task.",
                    list(open)
                );
            }
            let unfinished = task.depends_on.iter().filter(|id| self.task(**id).status != Status::Completed);
            if !self.dependencies_met(task) {
                refuse!(
                    Conflict,
                    "{id} builds on {}, which must be completed before it is revised. Ask again then, or create a follow-up task.",
                    list(unfinished)
                );
            }
            self.require_round(task.run)?;
        }
        self.send_back(id, feedback);
        Ok(())
    }
}
