//! `team_task` update: works out what the caller asks for, and whether it may.

use serde_json::{Value, json};

use super::args::TaskArgs;
use super::list::example;
use super::output::stated_lesson;
use super::required;
use crate::base::reading::is_nothing;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{clip, list};
use crate::teams::access::Caller;
use crate::teams::ids::{AttemptId, TaskId};
use crate::teams::state::{Job, Task};
use crate::teams::status::{Party, Status};
use crate::teams::tx::Tx;

pub(super) const NOT_HANDED_IN: &str =
    "Nothing was handed in, because these came while you worked. Act on them, then call again.";

impl Tx<'_> {
    pub(super) fn update(&mut self, caller: &Caller<'_>, args: &TaskArgs) -> Result<Value> {
        let own = caller.seat().and_then(|seat| self.only_task_of(seat.attempt)).map(String::from);
        let wanted = required(args.task_id.as_ref().or(own.as_ref()), "task_id", "the task to update")?;
        let (task, run) = self.find_task(caller, wanted)?;
        self.require_open(caller, &run)?;
        let id = task.id;
        refuse_fixed_fields(&task, args)?;
        let named = self.state.unless_nobody(caller.team, run.id, &args.assign_to);
        let named = named.map(|name| self.state.find_member(caller.team, run.id, name)).transpose()?;
        let new_assignee = named.filter(|name| *name != task.assignee);
        let target = target_status(caller, &task, args, new_assignee.is_some());
        match target {
            Some(to) => self.authorize_move(caller, &task, to)?,
            None if new_assignee.is_none() => self.add_note(caller, &task, args)?,
            None => {}
        }
        if let Some(name) = new_assignee {
            self.hand_over(caller, &task, name.as_str(), target, args)?;
        }
        let job = if task.status == Status::InReview { Job::Review(id) } else { Job::Work(id) };
        let feedback = args.message.as_ref().filter(|_| target == Some(Status::RevisionRequested));
        self.require_referent(&job, feedback.or(args.result.as_ref()))?;
        self.store_output(caller, &task, target, args)?;
        let dependents = self.state.tasks.by().dependents.iter(&id).copied();
        let blocked_before: Vec<_> = dependents
            .take_while(|_| target == Some(Status::Completed))
            .filter(|id| self.task(*id).status == Status::Blocked)
            .collect();
        let mut reply = json!({ "task_id": id });
        reply["learning_captured"] = self.store_learning(id, target, args).then_some(true).into();
        if let Some(to) = target {
            self.check_gate(caller, id, to)?;
            if let Some(unseen) = self.unseen_before(caller, &task, to) {
                self.put_off_result(&task);
                return Ok(
                    json!({ "task_id": id, "status": task.status, "assigned_to": task.assignee, "unread": unseen, "note": NOT_HANDED_IN }),
                );
            }
            self.make_move(caller, id, to, args, &mut reply)?;
        }
        let unblocked =
            blocked_before.iter().filter(|id| self.task(**id).status == Status::Pending).take(100);
        reply["unblocked_tasks"] = json!(Some(unblocked.collect::<Vec<_>>()).filter(|ids| !ids.is_empty()));
        self.settle();
        if own.is_some_and(|own| own == id.to_string()) {
            self.end_turn_if_done(caller.seat(), &mut reply);
        }
        Ok(self.describe_update(id, reply))
    }

    /// The task that a turn works on or reviews, if it has just one.
    fn only_task_of(&self, attempt: AttemptId) -> Option<TaskId> {
        match Vec::from_iter(self.active_duties(attempt).iter().filter_map(Job::task))[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// What the caller must read before it hands in or approves.
    fn unseen_before(&mut self, caller: &Caller<'_>, task: &Task, to: Status) -> Option<Value> {
        let seat = caller.seat().filter(|_| to == Status::Completed)?;
        self.show_unseen(seat.attempt, (task.status == Status::Working).then_some(task.id))
    }

    fn describe_update(&self, id: TaskId, mut reply: Value) -> Value {
        let task = self.task(id);
        reply["status"] = json!(task.status);
        reply["assigned_to"] = json!(task.assignee);
        reply["result"] = json!(task.result.as_deref().map(|text| clip(text, 300)));
        reply["message"] = json!(task.message.as_deref().map(|text| clip(text, 300)));
        reply["deliverables_count"] = Some(task.deliverables.len()).filter(|count| *count > 0).into();
        if task.awaits_words.is_some() {
            reply["note"] = "It has no result yet. Give it now, as your reply, and end your turn.".into();
        } else if task.waiting.is_some() && task.status != Status::Failed {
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
                (Status::InReview, Status::InReview) if caller.is(Party::Approver, task) => {
                    ask_for_verdict(id)
                }
                (Status::Blocked | Status::InReview, _) => self.explain_status(task),
                (Status::Canceled, _) => "That is final. Create a new task instead.".to_owned(),
                _ => format!("You can ask for: {}.", list(from.next())),
            };
            refuse!(Conflict, "{id} {problem}. {advice}");
        };
        match parties.iter().find(|party| caller.is(**party, task)) {
            Some(Party::Assignee) if from == Status::Working => self.require_own_attempt(caller, task),
            Some(_) => Ok(()),
            None if from == Status::InReview && to != Status::Canceled => {
                let instead = if caller.seat().is_none() {
                    " To add a requirement, call team_run with action \"tell\"."
                } else {
                    ""
                };
                refuse!(Conflict, "You cannot set {id} to {to}. {}{instead}", self.explain_status(task))
            }
            None => {
                let who: Vec<_> = parties.iter().map(|party| party_name(*party, caller, task)).collect();
                let instead = match caller.seat() {
                    Some(_) => "Work on your own tasks, or tell them with team_send.",
                    None => "To add a requirement, call team_run with action \"tell\".",
                };
                refuse!(Forbidden, "Only {} may set {id} to {to}. {instead}", who.join(" or "))
            }
        }
    }

    pub(super) fn require_own_attempt(&self, caller: &Caller<'_>, task: &Task) -> Result<()> {
        let holder = self.state.duties.get(&Job::Work(task.id)).and_then(|duty| duty.attempt);
        if holder != caller.seat().map(|seat| seat.attempt) {
            refuse!(
                Conflict,
                "{} is being worked on in another of your sessions. Leave it to that one.",
                task.id
            );
        }
        Ok(())
    }

    /// An update that changes neither status nor assignee.
    fn add_note(&mut self, caller: &Caller<'_>, task: &Task, args: &TaskArgs) -> Result<()> {
        if task.status == Status::InReview && caller.is(Party::Approver, task) {
            refuse!(Conflict, "{} waits for your approval. {}", task.id, ask_for_verdict(task.id));
        }
        if !caller.is(Party::Assignee, task) && !caller.is(Party::Manager, task) {
            refuse!(
                Forbidden,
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
                Invalid,
                "There is nothing to change. Give status, result, message, deliverables or another assign_to."
            ),
            Some(_) if task.status.has_ended() || task.waiting.is_some() => {
                refuse!(
                    Conflict,
                    "{} is {}, so it takes no note. Give a status too: {}.",
                    task.id,
                    task.status,
                    list(task.status.next())
                )
            }
            Some(note) => self.set_note(caller, task.id, note)?,
        }
        Ok(())
    }

    fn set_note(&mut self, caller: &Caller<'_>, id: TaskId, note: &str) -> Result<()> {
        if !caller.is(Party::Assignee, self.task(id)) {
            self.add_note_for_assignee(id, note)?;
        }
        let now = self.ledger.now;
        self.state.tasks.update(&id, |task| (task.message, task.updated_at) = (Some(note.into()), now));
        self.log_task(id, "task_updated", note);
        Ok(())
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
                Forbidden,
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
            (_, Some(to)) => refuse!(Invalid, "Reassign {id} or set it to {to}, but not both in one call."),
            (status, None) => refuse!(
                Conflict,
                "{id} is {status}, so it cannot be reassigned. Request a revision, or create a new task."
            ),
        }
        self.reassign(id, route);
        if let Some(note) = args.message.as_ref().filter(|_| target.is_none()) {
            self.set_note(caller, id, note)?;
        }
        Ok(())
    }
}

fn ask_for_verdict(id: TaskId) -> String {
    let approval = json!({ "action": "update", "task_id": id, "status": Status::Completed });
    format!(
        "Give your verdict as the status: COMPLETED, or REVISION_REQUESTED with a message. To approve, call team_task with {approval}."
    )
}

fn refuse_fixed_fields(task: &Task, args: &TaskArgs) -> Result<()> {
    let is_new = |wanted: &String| {
        !is_nothing(wanted) && TaskId::parse(wanted).is_none_or(|id| !task.depends_on.contains(&id))
    };
    let is_reworded =
        args.description.as_deref().is_some_and(|text| text != &*task.description && !is_nothing(text));
    if is_reworded || args.depends_on.iter().any(is_new) || !args.tasks.is_empty() {
        refuse!(
            Invalid,
            "An update is for one task, and cannot change its description or depends_on. Leave them out, or create a new task. {}",
            example("team_task", "update")
        );
    }
    Ok(())
}

/// The status that the caller means, where it says so in other words.
fn target_status(caller: &Caller<'_>, task: &Task, args: &TaskArgs, reassigns: bool) -> Option<Status> {
    let answers = args.message.is_some() && !reassigns && !caller.is(Party::Assignee, task);
    match (task.status, args.status) {
        (Status::Working, Some(Status::InReview)) => Some(Status::Completed),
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
