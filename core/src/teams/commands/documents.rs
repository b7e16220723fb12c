//! The store of documents. Bodies stay on disk.

use serde_json::json;

use crate::base::ids::TaskId;
use crate::base::page::{Cursor, Page, page};
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{self, fold, quoted};
use crate::protocol::teams::memory::{Kept, MemoryEntry, Remembered};
use crate::store::storage::Change;
use crate::store::table::Row;
use crate::teams::config::Team;
use crate::teams::shelf::Shelf;
use crate::teams::state::{Deliverable, DeliverableKind, Document, Slot};
use crate::teams::status::Status;
use crate::teams::tx::Tx;

/// The key with nothing in it that could be taken for a path.
pub(in crate::teams) fn document_key(key: &str) -> String {
    key.trim().replace(['/', '\\'], "_").replace("..", "_")
}

/// Whether an entry of `allowed_types` takes in a type. It may be a whole type or either half.
fn admits(allowed: &str, content_type: &str) -> bool {
    let allowed = allowed.trim_end_matches("/*");
    allowed == "*" || allowed == content_type || content_type.split('/').any(|half| half == allowed)
}

/// The content type in its plain form, if it is allowed.
pub(in crate::teams) fn admitted_type(allowed: &[String], given: Option<&str>) -> Result<String> {
    let content_type = fold(given.and_then(|given| given.split(';').next()).unwrap_or("text/plain"));
    if content_type.len() > 100 || !allowed.iter().any(|allowed| admits(allowed, &content_type)) {
        refuse!(
            Invalid,
            "The content_type {} is not allowed. Use one of: {}.",
            quoted(&content_type),
            text::list(allowed)
        );
    }
    Ok(content_type)
}

pub(super) fn set(
    tx: &mut Tx<'_>,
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
        slot: shelf.slot(&key),
        content_type: content_type.clone(),
        size_bytes: body.len(),
        written_by: tx.author.clone(),
        updated_at: tx.ledger.now,
    };
    remove_documents(tx, shelf, &document.slot)?;
    tx.put_document(document, body, team.memory.pool_bytes)?;
    Ok(Remembered {
        warning: (key != given_key).then(|| format!("The key was changed to {key}.")),
        key,
        content_type: Some(content_type),
        size_bytes: Some(body.len()),
        ..Remembered::default()
    })
}

/// The key that it is under, and the document.
pub(super) fn get<'s>(tx: &'s Tx<'_>, shelf: &Shelf, key: &str) -> Result<Option<(&'s str, Kept<'s>)>> {
    let Some(document) = tx.document(shelf, key) else { return Ok(None) };
    let missing =
        || refusal!(Storage, "The text of {} is missing from the database. Store it again.", quoted(key));
    let kept = Kept::Document {
        from_other_run: tx.other_live_run(shelf, &document.slot),
        content: tx.read_archive(Document::KIND, &document.storage_key())?.ok_or_else(missing)?,
        content_type: &document.content_type,
        written_by: document.written_by.to_string(),
    };
    Ok(Some((&document.slot.key, kept)))
}

pub(super) fn delete(tx: &mut Tx<'_>, shelf: &Shelf, key: &str) -> Result<bool> {
    let found = tx.document(shelf, key).map(|document| document.slot.clone());
    found.map_or(Ok(false), |slot| remove_documents(tx, shelf, &slot))
}

pub(super) fn list(tx: &Tx<'_>, shelf: &Shelf, from: &Cursor) -> Result<Page> {
    let items = tx.all_shelved(&tx.state.documents, shelf, &from.position).map(|document| {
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

fn remove_documents(tx: &mut Tx<'_>, shelf: &Shelf, slot: &Slot) -> Result<bool> {
    let displaced = tx.displaced(&tx.state.documents, shelf, slot);
    for old in &displaced {
        if let Some(task) = task_reviewed_with(tx, old) {
            refuse!(
                Conflict,
                "{} is being reviewed as part of {task}, so it cannot change now. Use another key.",
                slot.key
            );
        }
        tx.changes.push(Change::Discard { kind: Document::KIND.into(), key: old.storage_key() });
        tx.state.documents.remove(&old.key());
    }
    Ok(!displaced.is_empty())
}

/// What an approver passes must be what they were shown.
fn task_reviewed_with(tx: &Tx<'_>, Document { team, slot, .. }: &Document) -> Option<TaskId> {
    let mut in_review = tx.state.tasks.by().status.iter(&(tx.live_writer(team, slot)?, Status::InReview));
    let is_it = |item: &Deliverable| item.kind == DeliverableKind::Doc && *item.location == slot.key;
    in_review.find(|id| tx.task(**id).deliverables.iter().any(is_it)).copied()
}
