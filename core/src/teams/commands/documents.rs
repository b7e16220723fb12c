//! The store of documents. Bodies stay on disk.

use serde_json::{Value, json};

use crate::base::ids::TaskId;
use crate::base::page::{Cursor, Page, page, piece};
use crate::base::refusal::{Result, refuse};
use crate::protocol::DeliverableKind;
use crate::protocol::teams::memory::{Kept, Lookup, MemoryEntry, Remembered};
use crate::teams::config::Team;
use crate::teams::context::{World, WritesShelves};
use crate::teams::memory::{Document, Shelf, Slot, admitted_type, composed, document_key};
use crate::teams::tasks::{Deliverable, Status};

pub(super) fn set<'a>(
    cx: &mut impl WritesShelves<'a>,
    team: &Team,
    shelf: &Shelf,
    given_key: &str,
    body: &str,
    kind: Option<&str>,
) -> Result<Remembered> {
    let content_type = admitted_type(&team.memory.document_types, kind)?;
    let key = document_key(given_key);
    let document = Document {
        team: team.name.clone(),
        slot: shelf.slot_in(&cx.documents, &key, cx.now()),
        content_type: content_type.clone(),
        size_bytes: body.len(),
        written_by: cx.journal.author.clone(),
        updated_at: cx.now(),
        parts: None,
    };
    remove_documents(cx, shelf, &document.slot)?;
    let stored = cx.documents_mut().put(document, body, team.memory.pool_bytes)?;
    cx.journal_mut().store(stored);
    Ok(Remembered {
        warning: (key != given_key).then(|| format!("The key was changed to {key}.")),
        key,
        content_type: Some(content_type),
        size_bytes: Some(body.len()),
        ..Remembered::default()
    })
}

/// The piece of a document that starts at the cursor.
pub(super) fn get(world: &World<'_>, shelf: &Shelf, document: &Document, from: &Cursor) -> Result<Value> {
    let kept = Kept::Document {
        from_other_run: shelf.other_live_run(&document.slot, &world.runs),
        content: "",
        content_type: &document.content_type,
        written_by: document.written_by.to_string(),
    };
    let reply = json!(Lookup { found: true, key: &document.slot.key, kept: Some(kept) });
    piece(reply, "content", document.parts, |number| world.document_part(document, number), from)
}

pub(super) fn delete<'a>(cx: &mut impl WritesShelves<'a>, shelf: &Shelf, key: &str) -> Result<bool> {
    let found = cx.document(shelf, key).map(|document| document.slot.clone());
    found.map_or(Ok(false), |slot| remove_documents(cx, shelf, &slot))
}

pub(super) fn list(world: &World<'_>, shelf: &Shelf, from: &Cursor) -> Result<Page> {
    let items = shelf.all(&world.documents, &from.position, world.now()).map(|document| {
        let listed = MemoryEntry {
            key: document.slot.key.clone(),
            content_type: Some(document.content_type.clone()),
            size_bytes: Some(document.size_bytes),
            written_by: document.written_by.to_string(),
            size: None,
            updated_at: Some(document.updated_at.iso()),
        };
        Ok((&document.slot.key, json!(listed)))
    });
    page(items, from, 0)
}

fn remove_documents<'a>(cx: &mut impl WritesShelves<'a>, shelf: &Shelf, slot: &Slot) -> Result<bool> {
    let displaced = shelf.displaced(&cx.documents, slot, &cx.runs);
    for old in &displaced {
        if let Some(task) = task_reviewed_with(cx, old) {
            refuse!(
                Conflict,
                "{} is being reviewed as part of {task}, so it cannot change now. Use another key.",
                slot.key
            );
        }
        let discarded = cx.documents_mut().remove(old);
        cx.journal_mut().store(discarded);
    }
    Ok(!displaced.is_empty())
}

/// What an approver passes must be what they were shown.
fn task_reviewed_with(world: &World<'_>, Document { team, slot, .. }: &Document) -> Option<TaskId> {
    let mut in_review =
        world.tasks.by().status.iter(&(world.runs.live_heir(team, slot.run?)?, Status::InReview));
    let is_it = |item: &Deliverable| {
        item.kind == DeliverableKind::Doc && composed(&item.location) == composed(&slot.key)
    };
    in_review.find(|id| world.task(**id).deliverables.iter().any(is_it)).copied()
}
