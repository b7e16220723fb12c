//! What an update adds to a task: its result, deliverables and lesson.

use std::path::Path;

use super::documents::document_key;
use super::parties::authorize_output;
use crate::base::ids::{RunId, TaskId};
use crate::base::limits::DELIVERABLES_PER_TASK;
use crate::base::refusal::{Result, refuse};
use crate::base::text::one_line;
use crate::feature::tools::required;
use crate::protocol::teams::tasks::{LearningCategory, NewDeliverable, UpdateTask};
use crate::teams::access::Caller;
use crate::teams::learnings::Lesson;
use crate::teams::state::{Deliverable, DeliverableKind, LearningSource, Task};
use crate::teams::status::Status;
use crate::teams::tx::Tx;

pub(super) fn store_output(
    tx: &mut Tx<'_>,
    caller: &Caller<'_>,
    task: &Task,
    target: Option<Status>,
    command: &UpdateTask,
) -> Result<()> {
    let id = task.id;
    // An approver's "result" is its comment. The work that it approves stays as it was handed in.
    let is_verdict = task.status == Status::InReview && target.is_some() && command.deliverables.is_empty();
    if (command.result.is_none() && command.deliverables.is_empty()) || is_verdict {
        return Ok(());
    }
    authorize_output(tx, caller, task, target)?;
    for item in &command.deliverables {
        let item = deliverable(tx, caller, task.run, item)?;
        write_deliverable(tx, id, item)?;
    }
    if let Some(result) = &command.result {
        write_result(tx, id, result);
    }
    Ok(())
}

fn write_deliverable(tx: &mut Tx<'_>, id: TaskId, item: Deliverable) -> Result<()> {
    tx.log_task(id, "deliverable_added", &item.location);
    tx.state.tasks.update(&id, |task| {
        task.deliverables.retain(|old| old.location != item.location);
        task.deliverables.push(item);
    });
    if tx.task(id).deliverables.len() > DELIVERABLES_PER_TASK {
        refuse!(
            Limit,
            "A task has at most {DELIVERABLES_PER_TASK} deliverables. Name a folder instead of its files."
        );
    }
    Ok(())
}

fn write_result(tx: &mut Tx<'_>, id: TaskId, result: &str) {
    let now = tx.ledger.now;
    tx.state.tasks.update(&id, |task| (task.result, task.updated_at) = (Some(result.into()), now));
}

fn deliverable(
    tx: &Tx<'_>,
    caller: &Caller<'_>,
    run: RunId,
    command: &NewDeliverable,
) -> Result<Deliverable> {
    // Calling a file or a document an artifact must not spare it the check that it exists.
    let kind = match command.kind {
        DeliverableKind::Artifact if command.path.is_some() => DeliverableKind::File,
        DeliverableKind::Artifact if command.doc_key.is_some() => DeliverableKind::Doc,
        DeliverableKind::Artifact if command.url.is_some() => DeliverableKind::Url,
        kind => kind,
    };
    let location = match kind {
        DeliverableKind::Url => {
            required(command.url.as_ref(), "url", "the deliverable's address")?.to_owned()
        }
        DeliverableKind::Artifact => {
            required(command.description.as_ref(), "description", "what the artifact is")?.to_owned()
        }
        DeliverableKind::Doc => {
            document_key(required(command.doc_key.as_ref(), "doc_key", "the document's key")?)
        }
        DeliverableKind::File => {
            let path = required(command.path.as_ref(), "path", "where the file is")?;
            // Teammates work in other folders, so they need the full path.
            Path::new(caller.asker.origin.workspace.as_deref().unwrap_or_default())
                .join(path)
                .to_string_lossy()
                .into_owned()
        }
    };
    let description = command.description.as_deref().map(Into::into);
    let (created_by, created_at) = (caller.author(), tx.ledger.now);
    let item = Deliverable { kind, location: location.into(), description, created_by, created_at };
    let is_gated = caller.team.workflow.gates.values().any(|gate| gate.require_deliverables);
    if is_gated && !tx.deliverable_exists(run, &item) {
        refuse!(
            NotFound,
            "The deliverable {} does not exist. Create it first, or correct its name.",
            one_line(&item.location, 200)
        );
    }
    Ok(item)
}

pub(super) fn store_learning(
    tx: &mut Tx<'_>,
    id: TaskId,
    target: Option<Status>,
    command: &UpdateTask,
) -> bool {
    let Some((content, stated)) = command.lesson().zip(command.learning.as_ref()) else { return false };
    let usual =
        if target == Some(Status::Failed) { LearningCategory::Failure } else { LearningCategory::Insight };
    let confidence = stated.confidence.unwrap_or(0.7).clamp(0.0, 1.0);
    let category = stated.category.unwrap_or(usual);
    tx.learn(id, &Lesson { content, category, confidence, source: LearningSource::Stated });
    true
}
