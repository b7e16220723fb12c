//! What an update adds to a task: its result, deliverables and lesson.

use std::path::{Component, Path, PathBuf};

use super::parties::authorize_output;
use crate::base::ids::TaskId;
use crate::base::limits::DELIVERABLES_PER_TASK;
use crate::base::reading::is_nothing;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{digest, one_line};
use crate::feature::tools::required;
use crate::protocol::DeliverableKind;
use crate::protocol::teams::tasks::{LearningCategory, NewDeliverable, UpdateTask};
use crate::teams::branches::Place;
use crate::teams::callers::Caller;
use crate::teams::context::{World, WritesLearnings, WritesTasks};
use crate::teams::memory::LearningSource;
use crate::teams::memory::document_key;
use crate::teams::remembering::{self, Lesson};
use crate::teams::tasks::{Deliverable, Edit, Status, Task};
use crate::teams::workflow;

/// With a schema, `output` is the result, and words beside it are a note. With none, it is another word for it.
pub(super) fn fold_output(world: &World<'_>, task: &Task, mut command: UpdateTask) -> UpdateTask {
    let has_schema = world.has_schema(task);
    let hands_in = matches!(command.status, Some(Status::Completed | Status::InReview));
    let is_padding = |text: &String| is_nothing(text) || ["{}", "[]"].contains(&text.trim());
    let is_meant = |text: &String| {
        !is_padding(text) || (has_schema && hands_in && workflow::misfit_of(world, task, text).is_none())
    };
    let Some(output) = command
        .output
        .take()
        .filter(|text| is_meant(text) || (has_schema && command.result.is_none() && hands_in))
    else {
        return command;
    };
    let words = command.result.take().filter(|words| *words != output);
    let joined = |texts: [Option<String>; 2]| {
        texts.into_iter().flatten().reduce(|all, next| format!("{all}\n\n{next}"))
    };
    match has_schema && task.status == Status::Working {
        true => {
            UpdateTask { result: Some(output), message: joined([words, command.message.take()]), ..command }
        }
        false => UpdateTask { result: joined([words, Some(output)]), ..command },
    }
}

pub(super) fn store_output<'a>(
    cx: &mut impl WritesTasks<'a>,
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
    authorize_output(cx, caller, task, target)?;
    for item in &command.deliverables {
        let item = deliverable(cx, caller, task, item)?;
        add_deliverable(cx, id, item)?;
    }
    if let Some(result) = &command.result {
        cx.edit_task(id, Edit::Result(result));
        if task.feedback.is_some() {
            cx.edit_task(id, Edit::Flow(&|flow| flow.redraft.result = Some(digest(result))));
        }
    }
    Ok(())
}

fn add_deliverable<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, item: Deliverable) -> Result<()> {
    cx.log_task(id, "deliverable_added", &item.location);
    cx.edit_task(id, Edit::Deliverable(item));
    if cx.task(id).is_being_redone() {
        cx.edit_task(id, Edit::Flow(&|flow| flow.redraft.has_deliverable = true));
    }
    if cx.task(id).deliverables.len() > DELIVERABLES_PER_TASK {
        refuse!(
            Limit,
            "A task has at most {DELIVERABLES_PER_TASK} deliverables. Name a folder instead of its files."
        );
    }
    Ok(())
}

fn deliverable(
    world: &World<'_>,
    caller: &Caller<'_>,
    task: &Task,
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
            match world.worktrees.folder_of(Place::of_task(task.run, task.id)) {
                // Each teammate has the file in a worktree of its own.
                Some(folder) => Path::new(path).strip_prefix(folder).unwrap_or(Path::new(path)).to_owned(),
                // Teammates work in other folders, so they need the full path.
                None => Path::new(caller.asker.origin.workspace.as_deref().unwrap_or_default()).join(path),
            }
            .to_string_lossy()
            .into_owned()
        }
    };
    let description = command.description.as_deref().map(Into::into);
    let (created_by, created_at) = (caller.author(), world.now());
    let named_in = caller.asker.origin.workspace.as_deref().filter(|_| kind == DeliverableKind::File);
    let (location, named_in, files) = (location.into(), named_in.map(Into::into), Vec::new());
    let item = Deliverable { kind, location, description, created_by, created_at, named_in, files };
    let is_gated = caller.team.workflow.asks_for_deliverables();
    if is_gated && kind == DeliverableKind::File {
        require_own_work(world, caller, task, &item.location)?;
    }
    if is_gated && !workflow::deliverable_exists(world, task, &item) {
        refuse!(
            NotFound,
            "The deliverable {} does not exist. Create it first, or correct its name.",
            one_line(&item.location, 200)
        );
    }
    Ok(item)
}

/// Refuses a path that would be there had the member done nothing.
fn require_own_work(world: &World<'_>, caller: &Caller<'_>, task: &Task, location: &str) -> Result<()> {
    let worktree = world.worktrees.folder_of(Place::of_task(task.run, task.id));
    let path = Path::new(worktree.unwrap_or_default()).join(location);
    let (spelled, plain) = (path.to_string_lossy(), without_dots(&path));
    let holds = |folder: &str| {
        without_dots(Path::new(folder)).starts_with(&plain) || world.archive.encloses(&spelled, folder)
    };
    let mut folders = [worktree, caller.asker.origin.workspace.as_deref()].into_iter().flatten();
    let flaw = if plain.file_name().is_none() || folders.any(holds) {
        "is your whole folder, or one above it"
    } else if world.archive.is_hollow(&spelled) {
        "is an empty folder, or a device"
    } else {
        return Ok(());
    };
    refuse!(
        Invalid,
        "The deliverable {} {flaw}. Name the files that you made, or a folder that you made them in.",
        one_line(&spelled, 200)
    )
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}

pub(super) fn store_learning<'a>(
    cx: &mut impl WritesLearnings<'a>,
    id: TaskId,
    target: Option<Status>,
    command: &UpdateTask,
) -> bool {
    let Some((content, stated)) = command.lesson().zip(command.learning.as_ref()) else { return false };
    let usual =
        if target == Some(Status::Failed) { LearningCategory::Failure } else { LearningCategory::Insight };
    let confidence = stated.confidence.unwrap_or(0.7).clamp(0.0, 1.0);
    let category = stated.category.unwrap_or(usual);
    remembering::learn(cx, id, &Lesson { content, category, confidence, source: LearningSource::Stated });
    true
}
