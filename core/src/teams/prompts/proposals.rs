//! A run's plan or result, as a person is asked about it, and as its orchestrator gets it back.

use std::collections::BTreeSet;

use super::notices::{self, Request};
use super::sections::{Sections, bounded};
use super::stage::command_in;
use crate::base::ids::RunId;
use crate::base::limits::TEXT_BYTES;
use crate::base::text::{clip, list, one_line};
use crate::teams::context::World;
use crate::teams::runs::{Proposed, Run};
use crate::teams::tasks::{Status, Task};
use crate::teams::workflow;

/// All that waits for approval.
pub(crate) fn text(world: &World<'_>, run: &Run) -> Option<String> {
    Some(match &run.open_proposal()?.of {
        Proposed::Plan => plan(world, run),
        Proposed::Result(result) => {
            unfinished(world, run) + result.as_deref().unwrap_or("It has no result in words.")
        }
    })
}

/// The result's author may have kept quiet about these.
fn unfinished(world: &World<'_>, run: &Run) -> String {
    let at_gate = BTreeSet::from_iter(workflow::canceled_at_gate(world, run.id).map(|task| task.id));
    let line = |(label, status, is_at_gate)| {
        let tasks = world.tasks.by().status.iter(&(run.id, status)).map(|id| world.task(*id));
        let tasks = tasks.filter(|task| !task.is_left_out() && at_gate.contains(&task.id) == is_at_gate);
        let names = Vec::from_iter(tasks.map(Task::id_and_name));
        (!names.is_empty()).then(|| format!("{label}: {}.\n\n", list(names)))
    };
    let kinds = [
        ("Failed, and so missing", Status::Failed, false),
        ("Canceled without having passed the gate", Status::Canceled, true),
        ("Canceled", Status::Canceled, false),
    ];
    kinds.into_iter().filter_map(line).collect()
}

pub(crate) fn plan(world: &World<'_>, run: &Run) -> String {
    let is_part = |task: &&Task| task.whole().is_none() && task.status != Status::Canceled;
    let tasks = world.tasks.of_run(run.id).filter(is_part).map(|task| plan_line(world, task));
    let added = run
        .instructions
        .iter()
        .map(|text| format!("\nMembers are also told: {}", one_line(text, usize::MAX)));
    let answer = run
        .answer_to_feedback
        .iter()
        .map(|text| format!("\nThe orchestrator says: {}", one_line(text, usize::MAX)));
    Vec::from_iter(tasks.chain(added).chain(answer)).join("\n")
}

fn plan_line(world: &World<'_>, task: &Task) -> String {
    let stage = world.stage_of(task);
    let who = match command_in(world, task) {
        _ if task.flow.is_waived || task.flow.is_skipped => "skipped".to_owned(),
        Some(command) => format!("runs {}", one_line(&command, usize::MAX)),
        None => task.assignee.to_string(),
    };
    let each = stage.and_then(|it| it.for_each.as_ref()).map(|it| format!(", for each of {}", it.source));
    let when = stage.and_then(|it| it.when.as_ref()).map(|it| format!(", if {}", it.source));
    let after = (!task.depends_on.is_empty()).then(|| format!(", after {}", list(&task.depends_on)));
    let terms = String::from_iter([each, when, after].into_iter().flatten());
    let notes = String::from_iter(
        task.notes.iter().map(|note| format!("\n  Note: {}", one_line(&note.text, usize::MAX))),
    );
    format!("- {}: {} ({who}){terms}{notes}", task.id, task.title(usize::MAX))
}

pub(crate) fn request(world: &World<'_>, run: &Run, of: &Proposed, text: &str) -> Request {
    let id = run.id;
    let opening = match of {
        Proposed::Plan => "The plan needs your approval. No task starts before that.".to_owned(),
        Proposed::Result(_) if world.branches.get(&id).is_some() => {
            format!("The result needs your approval. /team diff {id} shows its changes.")
        }
        Proposed::Result(_) => "The result needs your approval.".to_owned(),
    };
    notices::request(run, id, text, &opening, notices::how_to_decide(id))
}

pub(crate) fn awaited(run: &Run) -> Option<String> {
    let (id, noun) = (run.id, run.open_proposal()?.of.noun());
    Some(format!(
        "Its {noun} waits for a person to send /team approve {id} or /team reject {id}. /team result {id} shows it."
    ))
}

pub(super) fn add_feedback(world: &World<'_>, message: &mut Sections, run: RunId) {
    let Some((of, feedback)) = world.runs[&run].rejected_proposal() else { return };
    if let Proposed::Result(Some(result)) = of {
        message.quote("The result that was sent back", &bounded(result, TEXT_BYTES, "team_task query"));
    }
    message.quote(
        &format!("The requester has sent the {} back, and says", of.noun()),
        &clip(feedback, TEXT_BYTES),
    );
}

pub(super) fn is_plan_rejected(world: &World<'_>, run: RunId) -> bool {
    matches!(world.runs[&run].rejected_proposal(), Some((Proposed::Plan, _)))
}
