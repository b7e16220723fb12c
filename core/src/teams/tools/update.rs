//! `team_task` update: checks that the caller may make each change, then makes it.

use serde_json::{Value, json};

use super::args::{DeliverableArgs, TaskArgs};
use super::documents::document_key;
use super::required;
use crate::limits::{DELIVERABLES_PER_TASK, QUESTIONS_PER_TASK};
use crate::protocol::WakeReason;
use crate::refusal::{Result, refusal, refuse};
use crate::teams::access::Caller;
use crate::teams::ids::TaskId;
use crate::teams::learnings::Lesson;
use crate::teams::state::{
    Deliverable, DeliverableKind, DutyState, Fate, Job, LearningCategory, LearningSource, Task,
};
use crate::teams::status::{Party, Status};
use crate::teams::tx::Tx;
use crate::text::{clip, list, one_line};

impl Tx<'_> {
    pub(super) fn update(&mut self, caller: &Caller<'_>, args: &TaskArgs) -> Result<Value> {
        let (task, run) =
            self.find_task(caller.team, required(args.task_id.as_ref(), "task_id", "the task to update")?)?;
        self.require_open(caller, &run)?;
        let id = task.id;
        refuse_fixed_fields(&task, args)?;
        let named = args.assign_to.as_deref().map(|name| caller.team.find_member(name)).transpose()?;
        let new_assignee = named.map(|member| &member.name).filter(|name| **name != task.assignee);
        let target = target_status(caller, &task, args, new_assignee.is_some());
        match target {
            Some(to) => self.authorize_move(caller, &task, to)?,
            None if new_assignee.is_none() => self.add_note(caller, &task, args)?,
            None => {}
        }
        if let Some(name) = new_assignee {
            self.hand_over(caller, &task, name.as_str(), target, args)?;
        }
        self.store_output(caller, &task, target, args)?;
        let blocked_before = self.state.tasks.by().dependents.all(&id);
        let blocked_before: Vec<_> =
            blocked_before.into_iter().filter(|id| self.task(*id).status == Status::Blocked).collect();
        let mut reply = json!({ "task_id": id });
        reply["learning_captured"] = self.store_learning(id, target, args).then_some(true).into();
        if let Some(to) = target {
            self.check_gate(caller, id, to)?;
            self.make_move(caller, id, to, args, &mut reply)?;
        }
        let unblocked =
            blocked_before.iter().filter(|id| self.task(**id).status == Status::Pending).take(100);
        reply["unblocked_tasks"] = json!(Some(unblocked.collect::<Vec<_>>()).filter(|ids| !ids.is_empty()));
        self.settle();
        Ok(self.describe_update(id, reply))
    }

    fn describe_update(&self, id: TaskId, mut reply: Value) -> Value {
        let task = self.task(id);
        reply["status"] = json!(task.status);
        reply["assigned_to"] = json!(task.assignee);
        reply["result"] = json!(task.result.as_deref().map(|text| clip(text, 300)));
        reply["message"] = json!(task.message.as_deref().map(|text| clip(text, 300)));
        reply["deliverables_count"] = Some(task.deliverables.len()).filter(|count| *count > 0).into();
        if task.waiting.is_some() && task.status != Status::Failed {
            reply["note"] =
                format!("{} End your turn: you are woken if you are needed.", self.explain_status(task))
                    .into();
        }
        reply
    }

    fn authorize_move(&self, caller: &Caller<'_>, task: &Task, to: Status) -> Result<()> {
        let (id, from) = (task.id, task.status);
        let Some(parties) = from.parties_for(to).filter(|parties| !parties.is_empty()) else {
            let problem = if from == to {
                format!("is already {from}")
            } else {
                format!("cannot go from {from} to {to}")
            };
            let advice = match (from, to) {
                (Status::Failed, Status::Canceled) => {
                    "To give it up, leave it FAILED and end your turn.".to_owned()
                }
                (Status::Blocked | Status::InReview, _) => self.explain_status(task),
                (Status::Canceled, _) => "That is final. Create a new task instead.".to_owned(),
                _ => format!("You can ask for: {}.", list(from.next())),
            };
            refuse!("{id} {problem}. {advice}");
        };
        match parties.iter().find(|party| caller.is(**party, task)) {
            Some(Party::Assignee) if from == Status::Working => self.require_own_attempt(caller, task),
            Some(_) => Ok(()),
            None if from == Status::InReview && to != Status::Canceled => {
                refuse!("You cannot set {id} to {to}. {}", self.explain_status(task))
            }
            None => {
                let who: Vec<_> = parties.iter().map(|party| party_name(*party, caller, task)).collect();
                refuse!(
                    "Only {} may set {id} to {to}. Work on your own tasks, or tell them with team_send.",
                    who.join(" or ")
                )
            }
        }
    }

    fn require_own_attempt(&self, caller: &Caller<'_>, task: &Task) -> Result<()> {
        let holder = self.state.duties.get(&Job::Work(task.id)).and_then(|duty| duty.attempt);
        if holder != caller.seat.map(|seat| seat.attempt) {
            refuse!("{} is being worked on in another of your sessions. Leave it to that one.", task.id);
        }
        Ok(())
    }

    /// An update that changes neither status nor assignee.
    fn add_note(&mut self, caller: &Caller<'_>, task: &Task, args: &TaskArgs) -> Result<()> {
        if !caller.is(Party::Assignee, task) && !caller.is(Party::Manager, task) {
            refuse!(
                "{} is {}'s task. Work on your own, or tell them with team_send.",
                task.id,
                task.assignee
            );
        }
        let has_more =
            args.result.is_some() || !args.deliverables.is_empty() || stated_lesson(args).is_some();
        match &args.message {
            None if has_more => {}
            None => refuse!(
                "There is nothing to change. Give status, result, message, deliverables or another assign_to."
            ),
            Some(_) if task.status.has_ended() || task.waiting.is_some() => {
                refuse!(
                    "{} is {}, so it takes no note. Give a status too: {}.",
                    task.id,
                    task.status,
                    list(task.status.next())
                )
            }
            Some(note) => self.set_note(task.id, note),
        }
        Ok(())
    }

    fn set_note(&mut self, id: TaskId, note: &str) {
        let now = self.ledger.now;
        self.state.tasks.update(&id, |task| (task.message, task.updated_at) = (Some(note.into()), now));
        self.log_task(id, "task_updated", note);
    }

    fn hand_over(
        &mut self,
        caller: &Caller<'_>,
        task: &Task,
        name: &str,
        target: Option<Status>,
        args: &TaskArgs,
    ) -> Result<()> {
        let id = task.id;
        if !caller.is(Party::Manager, task) {
            refuse!(
                "Only {} may reassign {id}. If you cannot do it, set it to FAILED and say why.",
                party_name(Party::Manager, caller, task)
            );
        }
        let route = self.route_for(caller, task.run, Some(name), &[])?;
        match (task.status, target) {
            (Status::Failed, Some(Status::Pending))
            | (Status::Completed | Status::InReview, Some(Status::RevisionRequested)) => {}
            (Status::Blocked | Status::Pending, None) => {}
            // Starting again costs as much as a revision.
            (Status::Working | Status::InputRequired | Status::RevisionRequested, None) => {
                self.spend_round(task.run)?
            }
            (_, Some(to)) => refuse!("Reassign {id} or set it to {to}, but not both in one call."),
            (status, None) => refuse!(
                "{id} is {status}, so it cannot be reassigned. Request a revision, or create a new task."
            ),
        }
        self.reassign(id, route);
        if let Some(note) = args.message.as_ref().filter(|_| target.is_none()) {
            self.set_note(id, note);
        }
        Ok(())
    }

    fn store_output(
        &mut self,
        caller: &Caller<'_>,
        task: &Task,
        target: Option<Status>,
        args: &TaskArgs,
    ) -> Result<()> {
        let id = task.id;
        // An approver's "result" is its comment. The work that it approves stays as it was handed in.
        let is_verdict = task.status == Status::InReview && target.is_some() && args.deliverables.is_empty();
        if (args.result.is_none() && args.deliverables.is_empty()) || is_verdict {
            return Ok(());
        }
        match (task.status, target) {
            (Status::Completed | Status::InReview, _) => {
                refuse!(
                    "{id} has been handed in, so its result changes only through REVISION_REQUESTED, with feedback in \"message\"."
                )
            }
            _ if !caller.is(Party::Assignee, task) => {
                refuse!(
                    "Only {} gives {id} a result or deliverables. Put your words in \"message\".",
                    task.assignee
                )
            }
            (Status::Working | Status::InputRequired, _) => self.require_own_attempt(caller, task)?,
            (_, Some(Status::Working)) => {}
            (status, _) => refuse!("{id} is {status}. It takes a result only while it is WORKING."),
        }
        for item in &args.deliverables {
            let item = self.deliverable(caller, item)?;
            self.log_task(id, "deliverable_added", &item.location);
            self.state.tasks.update(&id, |task| {
                task.deliverables.retain(|old| old.location != item.location);
                task.deliverables.push(item);
            });
            if self.task(id).deliverables.len() > DELIVERABLES_PER_TASK {
                refuse!(
                    "A task has at most {DELIVERABLES_PER_TASK} deliverables. Name a folder instead of its files."
                );
            }
        }
        if let Some(result) = &args.result {
            let now = self.ledger.now;
            self.state
                .tasks
                .update(&id, |task| (task.result, task.updated_at) = (Some(result.as_str().into()), now));
        }
        Ok(())
    }

    fn deliverable(&self, caller: &Caller<'_>, args: &DeliverableArgs) -> Result<Deliverable> {
        let any = || [&args.path, &args.url, &args.doc_key, &args.description].into_iter().flatten().next();
        let location = match args.kind {
            DeliverableKind::Url => {
                required(args.url.as_ref(), "url", "the deliverable's address")?.to_owned()
            }
            DeliverableKind::Artifact => required(any(), "description", "what the artifact is")?.to_owned(),
            DeliverableKind::Doc => {
                document_key(required(args.doc_key.as_ref(), "doc_key", "the document's key")?)
            }
            DeliverableKind::File => {
                let path = required(args.path.as_ref(), "path", "where the file is")?;
                // Teammates work in other folders, so they need the full path.
                self.archive
                    .locate_file(path, caller.origin.workspace.as_deref())
                    .unwrap_or_else(|| path.to_owned())
            }
        };
        let description = args.description.as_deref().map(Into::into);
        let (created_by, created_at) = (caller.author(), self.ledger.now);
        let item =
            Deliverable { kind: args.kind, location: location.into(), description, created_by, created_at };
        let is_gated = caller.team.workflow.gates.values().any(|gate| gate.require_deliverables);
        if is_gated && !self.deliverable_exists(caller.team, &item) {
            refuse!(
                "The deliverable {} does not exist. Create it first, or correct its name.",
                one_line(&item.location, 200)
            );
        }
        Ok(item)
    }

    fn store_learning(&mut self, id: TaskId, target: Option<Status>, args: &TaskArgs) -> bool {
        let Some((content, stated)) = stated_lesson(args).zip(args.learning.as_ref()) else { return false };
        let usual = if target == Some(Status::Failed) {
            LearningCategory::Failure
        } else {
            LearningCategory::Insight
        };
        let confidence = stated.confidence.unwrap_or(0.7).clamp(0.0, 1.0);
        let category = stated.category.unwrap_or(usual);
        self.learn(id, &Lesson { content, category, confidence, source: LearningSource::Stated });
        true
    }

    fn make_move(
        &mut self,
        caller: &Caller<'_>,
        id: TaskId,
        to: Status,
        args: &TaskArgs,
        reply: &mut Value,
    ) -> Result<()> {
        let task = self.task(id).clone();
        let words = args.message.as_ref().or(args.result.as_ref());
        match to {
            Status::Completed if task.status == Status::InReview => {
                self.state.tasks.update(&id, |task| task.message = words.map(|words| words.as_str().into()));
                self.complete_task(id, "approved");
            }
            Status::Completed => {
                self.state.tasks.update(&id, |task| task.message = args.message.as_deref().map(Into::into));
                self.submit(id);
            }
            Status::Working if caller.is(Party::Assignee, &task) => self.take_up(caller, &task, args)?,
            Status::Working => {
                self.answer(id, required(args.message.as_ref(), "message", "the answer to the question")?)
            }
            Status::InputRequired if task.answers.len() >= QUESTIONS_PER_TASK => {
                refuse!(
                    "{id} has asked its {QUESTIONS_PER_TASK} questions. Use your own judgement, or set it to FAILED."
                )
            }
            Status::InputRequired => {
                self.ask(id, required(args.message.as_ref(), "message", "your question")?)
            }
            Status::Failed => {
                self.report_failure(id, words.map(String::as_str), stated_lesson(args).is_none(), reply)
            }
            Status::Pending => self.retry(&task, args.message.as_deref())?,
            Status::RevisionRequested => {
                let feedback = required(words, "message", "what must change")?;
                self.request_revision(&task, feedback)?;
                reply["revision_count"] = self.task(id).revisions.into();
                reply["feedback"] = clip(feedback, 300).into();
            }
            Status::Canceled => {
                let why = args.message.clone().unwrap_or_else(|| format!("canceled by {}", caller.author()));
                self.state.tasks.update(&id, |task| task.message = Some(why.as_str().into()));
                reply["tasks_canceled"] = self.cancel_task(id, Fate::Dropped, &why).into();
            }
            Status::Blocked | Status::InReview => unreachable!("no party may ask for {to}"),
        }
        Ok(())
    }

    /// The assignee starts a task in the turn that it already has.
    fn take_up(&mut self, caller: &Caller<'_>, task: &Task, args: &TaskArgs) -> Result<()> {
        let running = caller.seat.filter(|seat| self.state.sessions[&seat.attempt].running.is_some());
        let seat =
            running.ok_or_else(|| refusal!("Your turn is over. You will be woken for {}.", task.id))?;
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
        let feedback = format!("The last attempt failed: {}{advice}", clip(cause, 2000));
        self.state.tasks.update(&task.id, |task| {
            (task.feedback, task.message, task.result) = (Some(feedback.into()), None, None)
        });
        self.move_task(task.id, Status::Pending, "retried");
        if !self.dependencies_met(task) {
            self.move_task(task.id, Status::Blocked, "a dependency is being redone");
        }
        Ok(())
    }

    fn request_revision(&mut self, task: &Task, feedback: &str) -> Result<()> {
        let id = task.id;
        if task.status == Status::Completed {
            let dependents = self.state.tasks.by().dependents.iter(&id);
            let open: Vec<_> = dependents.filter(|id| !self.task(**id).status.has_ended()).collect();
            if !open.is_empty() {
                refuse!(
                    "{id} cannot be revised while {} build on it. Let them end or cancel them, or create a follow-up task.",
                    list(open)
                );
            }
            self.require_round(task.run)?;
        }
        self.send_back(id, feedback);
        Ok(())
    }
}

fn stated_lesson(args: &TaskArgs) -> Option<&str> {
    args.learning.as_ref()?.content.as_deref()
}

fn refuse_fixed_fields(task: &Task, args: &TaskArgs) -> Result<()> {
    let is_new = |wanted: &String| TaskId::parse(wanted).is_none_or(|id| !task.depends_on.contains(&id));
    let is_reworded = args.description.as_deref().is_some_and(|text| text != &*task.description);
    if is_reworded || args.depends_on.iter().any(is_new) || !args.tasks.is_empty() {
        refuse!(
            "An update is for one task, and cannot change its description or depends_on. Leave them out, or create a new task."
        );
    }
    Ok(())
}

/// The status that the caller means, where it says so in other words.
fn target_status(caller: &Caller<'_>, task: &Task, args: &TaskArgs, reassigns: bool) -> Option<Status> {
    let is_reviewed = caller
        .team
        .workflow
        .completion()
        .is_some_and(|gate| gate.verify.is_some() || gate.keeper().is_some());
    let answers = args.message.is_some() && !reassigns && !caller.is(Party::Assignee, task);
    match (task.status, args.status) {
        (Status::Working, Some(Status::InReview)) if is_reviewed => Some(Status::Completed),
        (Status::Failed, None | Some(Status::Pending)) if reassigns => Some(Status::Pending),
        (_, Some(Status::Pending)) if reassigns => None,
        (Status::InputRequired, None) if answers => Some(Status::Working),
        (_, asked) => asked,
    }
}

fn party_name(party: Party, caller: &Caller<'_>, task: &Task) -> String {
    match (party, &caller.team.orchestrator, caller.team.workflow.reviewer()) {
        (Party::Assignee, ..) => format!("its assignee, {},", task.assignee),
        (Party::Manager, Some(lead), _) => format!("{lead}, the requester or its creator"),
        (Party::Manager, None, _) => "the requester or its creator".to_owned(),
        (Party::Reviewer, _, Some(reviewer)) => format!("the reviewer, {reviewer},"),
        (Party::Reviewer, ..) => "the orchestrator or the requester".to_owned(),
        (Party::Approver, ..) => "its approver".to_owned(),
    }
}
