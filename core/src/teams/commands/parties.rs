//! Who may make which change to a task, by what they are to it: its assignee, manager, approver or reviewer.

use serde_json::json;

use crate::base::ids::TaskId;
use crate::base::refusal::{Result, refuse};
use crate::base::text::list;
use crate::teams::callers::Caller;
use crate::teams::context::World;
use crate::teams::prompts;
use crate::teams::tasks::{Kind, Party, Status, Task};
use crate::teams::terms::Job;

pub(super) fn authorize_move(world: &World<'_>, caller: &Caller<'_>, task: &Task, to: Status) -> Result<()> {
    let (id, from) = (task.id, task.status);
    if !task.is_for_member()
        && matches!(from, Status::Working | Status::InputRequired)
        && to != Status::Canceled
    {
        refuse!(
            Conflict,
            "No member works on {id}, so it can only be canceled. {}",
            prompts::explain_status(world, task)
        );
    }
    let Some(parties) = from.parties_for(to).filter(|parties| !parties.is_empty()) else {
        let problem =
            if from == to { format!("is already {from}") } else { format!("cannot go from {from} to {to}") };
        let advice = match (from, to) {
            (Status::Failed, Status::Canceled) => {
                "To give it up, leave it FAILED and end your turn.".to_owned()
            }
            (Status::InReview, Status::InReview) if caller.is(Party::Approver, task) => ask_for_verdict(id),
            (Status::Blocked | Status::InReview, _) => prompts::explain_status(world, task),
            (Status::Canceled, _) => "That is final. Create a new task instead.".to_owned(),
            _ => format!("You can ask for: {}.", list(from.next())),
        };
        refuse!(Conflict, "{id} {problem}. {advice}");
    };
    match parties.iter().find(|party| caller.is(**party, task)) {
        Some(Party::Assignee) if from == Status::Working => require_own_attempt(world, caller, task),
        Some(_) => Ok(()),
        None if from == Status::InReview && to != Status::Canceled => {
            let instead = if caller.seat().is_none() {
                " To add a requirement, call team_run with action \"tell\"."
            } else {
                ""
            };
            refuse!(
                Conflict,
                "You cannot set {id} to {to}. {}{instead}",
                prompts::explain_status(world, task)
            )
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

pub(super) fn require_own_attempt(world: &World<'_>, caller: &Caller<'_>, task: &Task) -> Result<()> {
    let holder = world.duties.get(&Job::Work(task.id)).and_then(|duty| duty.attempt);
    if holder != caller.seat().map(|seat| seat.attempt) {
        refuse!(
            Conflict,
            "{} is being worked on in another of your sessions. Leave it to that one.",
            task.id
        );
    }
    Ok(())
}

pub(super) fn authorize_note(caller: &Caller<'_>, task: &Task) -> Result<()> {
    if task.status == Status::InReview && caller.is(Party::Approver, task) {
        refuse!(Conflict, "{} waits for your approval. {}", task.id, ask_for_verdict(task.id));
    }
    refuse_if_for_no_member(task, "nobody would read this")?;
    if !caller.is(Party::Assignee, task) && !caller.is(Party::Manager, task) {
        refuse!(
            Forbidden,
            "{} is {}'s task. Work on your own, or tell them with team_send.",
            task.id,
            task.assignee
        );
    }
    Ok(())
}

pub(super) fn authorize_reassignment(caller: &Caller<'_>, task: &Task) -> Result<()> {
    let id = task.id;
    if task.flow.kind != Kind::FanOut || task.status != Status::Failed {
        refuse_if_for_no_member(task, "it cannot be reassigned")?;
    }
    if !caller.is(Party::Manager, task) {
        refuse!(
            Forbidden,
            "Only {} may reassign {id}. If you cannot do it, set it to FAILED and say why.",
            party_name(Party::Manager, caller, task)
        );
    }
    Ok(())
}

/// For a result or a deliverable, in an update that moves the task to `target`.
pub(super) fn authorize_output(
    world: &World<'_>,
    caller: &Caller<'_>,
    task: &Task,
    target: Option<Status>,
) -> Result<()> {
    let id = task.id;
    match (task.status, target) {
        (Status::Completed | Status::InReview, _) => {
            refuse!(
                Conflict,
                "{id} has been handed in, so its result changes only through REVISION_REQUESTED, with feedback in \"message\"."
            )
        }
        _ if !caller.is(Party::Assignee, task) => {
            refuse!(
                Forbidden,
                "Only {} gives {id} a result or deliverables. Put your words in \"message\".",
                task.assignee
            )
        }
        (Status::Working | Status::InputRequired, _) => require_own_attempt(world, caller, task)?,
        (_, Some(Status::Working)) => {}
        (status, _) => refuse!(Conflict, "{id} is {status}. It takes a result only while it is WORKING."),
    }
    Ok(())
}

fn refuse_if_for_no_member(task: &Task, so: &str) -> Result<()> {
    match task.flow.kind {
        Kind::Member => Ok(()),
        Kind::Command => refuse!(Conflict, "{} runs a command, so {so}.", task.id),
        Kind::FanOut => {
            refuse!(Conflict, "{} stands for the items of its stage, so {so}. Name one of those.", task.id)
        }
    }
}

fn ask_for_verdict(id: TaskId) -> String {
    let approval = json!({ "action": "update", "task_id": id, "status": Status::Completed });
    format!(
        "Give your verdict as the status: COMPLETED, or REVISION_REQUESTED with a message. To approve, call team_task with {approval}."
    )
}

fn party_name(party: Party, caller: &Caller<'_>, task: &Task) -> String {
    match (party, &caller.team.orchestrator, caller.team.workflow.reviewer(task.stage.as_ref())) {
        (Party::Assignee, ..) => format!("its assignee, {},", task.assignee),
        (Party::Manager, Some(lead), _) => format!("{lead}, the requester or its creator"),
        (Party::Manager, None, _) => "the requester or its creator".to_owned(),
        (Party::Reviewer, _, Some(reviewer)) => format!("the reviewer, {reviewer},"),
        (Party::Reviewer, ..) => "the orchestrator or the requester".to_owned(),
        (Party::Approver, ..) => "its approver".to_owned(),
    }
}
