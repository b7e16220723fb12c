//! What a task must hold before it may come to a status.

use std::path::Path;

use crate::base::ids::TaskId;
use crate::base::refusal::{Result, refuse};
use crate::protocol::DeliverableKind;
use crate::teams::branches::Place;
use crate::teams::callers::Caller;
use crate::teams::config::{Approver, Team};
use crate::teams::context::World;
use crate::teams::tasks::{Deliverable, Status, Task};

/// Refuses a caller's move that the gate on its target status does not allow.
pub(crate) fn check_gate(world: &World<'_>, caller: &Caller<'_>, id: TaskId, to: Status) -> Result<()> {
    let task = world.task(id);
    check_output(world, caller.team, task, to)?;
    if is_handed_in(task, to)
        && task.lacks_new_result()
        && world.gate_of(task).is_some_and(|it| it.require_result)
    {
        refuse!(
            Invalid,
            "The result that {id} has was not accepted. Act on the feedback, and call again with the whole new \"result\"."
        );
    }
    let Some(gate) = caller.team.workflow.gates.get(&to) else { return Ok(()) };
    // These two have an approver and a reviewer of their own in the table of moves.
    let has_own_party = matches!(to, Status::Completed | Status::RevisionRequested);
    if let Some(Approver::Member(keeper)) = gate.keeper().filter(|_| !has_own_party)
        && caller.seat().is_none_or(|seat| seat.member.name != keeper)
    {
        refuse!(Forbidden, "In this team only {keeper} may set a task to {to}. Tell them with team_send.");
    }
    Ok(())
}

pub(crate) fn check_output(world: &World<'_>, team: &Team, task: &Task, to: Status) -> Result<()> {
    let gate = if to == Status::Completed { world.gate_of(task) } else { team.workflow.gates.get(&to) };
    let (Some(gate), id) = (gate, task.id) else { return Ok(()) };
    if gate.require_result && task.result.is_none() {
        refuse!(Invalid, "{id} needs a result before it is {to}. Call again with \"result\".");
    }
    if gate.require_deliverables {
        if task.deliverables.is_empty() {
            refuse!(Invalid, "{id} needs a deliverable before it is {to}. Call again with \"deliverables\".");
        }
        if is_handed_in(task, to) && task.lacks_new_deliverable() {
            refuse!(
                Invalid,
                "The deliverables of {id} are from before it was redone. Call again with \"deliverables\", and name them again if you have mended them."
            );
        }
        if let Some(gone) = task.deliverables.iter().find(|item| !deliverable_exists(world, task, item)) {
            refuse!(
                NotFound,
                "The deliverable {} of {id} does not exist. Create it, then call again.",
                gone.location
            );
        }
    }
    Ok(())
}

fn is_handed_in(task: &Task, to: Status) -> bool {
    (task.status, to) == (Status::Working, Status::Completed)
}

pub(crate) fn deliverable_exists(world: &World<'_>, task: &Task, item: &Deliverable) -> bool {
    let folder = world.worktrees.folder_of(Place::of_task(task.run, task.id)).unwrap_or_default();
    match item.kind {
        DeliverableKind::File => {
            world.archive.file_exists(&Path::new(folder).join(&*item.location).to_string_lossy())
        }
        DeliverableKind::Doc => world.document_of(&world.runs[&task.run], &item.location).is_some(),
        DeliverableKind::Url | DeliverableKind::Artifact => true,
    }
}
