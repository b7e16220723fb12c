//! All that a person can be shown of a task: its question or its work, and what was said of that.

use super::changes::diff_of_task;
use super::notices::{output, results};
use super::results::remarks;
use super::stage::command_of;
use crate::base::limits::DOCUMENT_BYTES;
use crate::protocol::DeliverableKind;
use crate::teams::context::World;
use crate::teams::runs::Run;
use crate::teams::tasks::{Kind, Status, Task};

pub(crate) fn account(world: &World<'_>, run: &Run, task: &Task) -> String {
    let is_handed_in = matches!(task.status, Status::InReview | Status::Completed);
    let diff = is_handed_in.then(|| diff_of_task(world, task, usize::MAX)).flatten();
    let items =
        (task.flow.kind == Kind::FanOut).then(|| items_of(world, run, task)).filter(|it| !it.is_empty());
    let command = command_of(world, task).filter(|_| task.status == Status::InReview);
    Vec::from_iter(
        command.into_iter().chain(texts(task)).chain(items).chain(documents_of(world, run, task)).chain(diff),
    )
    .join("\n\n")
}

/// The results of a stage's items. Its run may have left memory.
fn items_of(world: &World<'_>, run: &Run, whole: &Task) -> String {
    let mut items = Vec::from_iter(world.load_tasks(run).flatten().filter(|it| it.whole() == Some(whole.id)));
    items.retain(|item| item.status == Status::Completed);
    items.sort_by_key(|task| task.flow.item.as_ref().map(|item| item.position));
    results(&Vec::from_iter(&items)).unwrap_or_default()
}

/// A result may be no more than "It is in the document", and a person has no tool to read that with.
fn documents_of<'s>(world: &'s World<'_>, run: &'s Run, task: &'s Task) -> impl Iterator<Item = String> + 's {
    let mut room = DOCUMENT_BYTES;
    let handed_in = task.deliverables.iter().filter(|_| task.status != Status::InputRequired);
    handed_in.filter(|item| item.kind == DeliverableKind::Doc).map(move |item| {
        let key = &item.location;
        let Some(document) = world.document_of(run, key) else {
            return format!("There is no document {key} now.");
        };
        let Some(left) = room.checked_sub(document.size_bytes) else {
            return format!(
                "There is no room here for the document {key}. Ask your agent to get it with team_memory."
            );
        };
        room = left;
        match world.document_body(document) {
            Ok(body) => format!("The document {key}, as it is now:\n{body}"),
            Err(_) => format!("The document {key} could not be read from the database."),
        }
    })
}

fn texts(task: &Task) -> impl Iterator<Item = String> {
    let labelled = |label: &str, text: Option<&str>| text.map(|text| format!("{label}:\n{text}"));
    let parts = match task.status {
        Status::InputRequired => vec![
            task.message.as_deref().map(str::to_owned),
            labelled("The orchestrator said", task.comment.as_deref()),
        ],
        Status::InReview | Status::Completed => vec![
            Some(output(task) + &remarks(task, usize::MAX)),
            labelled("The approver said", task.comment.as_deref()),
        ],
        _ => vec![
            labelled("The result so far", task.result.as_deref()),
            labelled("Said, and not handed in", task.said.joined().as_deref()),
            labelled("Feedback", task.feedback.as_deref()),
            labelled("Why it failed", task.failure.as_deref()),
            labelled("Latest note", task.message.as_deref().filter(|_| task.message != task.failure)),
        ],
    };
    parts.into_iter().flatten()
}
