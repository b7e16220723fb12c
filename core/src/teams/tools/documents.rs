//! The document pool of `team_memory`. Bodies stay on disk.

use serde_json::{Value, json};

use super::page::{Cursor, page};
use crate::base::limits::DOCUMENT_BYTES;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{fold, list, quoted};
use crate::store::storage::{Change, Record};
use crate::store::table::Row;
use crate::teams::config::Team;
use crate::teams::ids::TaskId;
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
            list(allowed)
        );
    }
    Ok(content_type)
}

impl Tx<'_> {
    pub(in crate::teams) fn document(&self, shelf: &Shelf, key: &str) -> Option<&Document> {
        self.shelved(&self.state.documents, shelf, &document_key(key))
    }

    pub(super) fn set_document(
        &mut self,
        team: &Team,
        shelf: &Shelf,
        given_key: &str,
        body: &str,
        kind: Option<&str>,
    ) -> Result<Value> {
        let content_type = admitted_type(&team.memory.document_types, kind)?;
        let key = document_key(given_key);
        let reply = json!({
            "ok": true,
            "key": key,
            "content_type": content_type,
            "size_bytes": body.len(),
            "written_by": self.author.to_string(),
            "warning": (key != given_key).then(|| format!("The key was changed to {key}.")),
        });
        let document = Document {
            team: team.name.clone(),
            slot: shelf.slot(&key),
            content_type,
            size_bytes: body.len(),
            written_by: self.author.clone(),
            updated_at: self.ledger.now,
        };
        self.remove_documents(shelf, &document.slot)?;
        self.put_document(document, body, team.memory.pool_bytes)?;
        self.log_memory(shelf, "docs", "set", &key);
        Ok(reply)
    }

    fn remove_documents(&mut self, shelf: &Shelf, slot: &Slot) -> Result<bool> {
        let displaced = self.displaced(&self.state.documents, shelf, slot);
        for old in &displaced {
            if let Some(task) = self.task_reviewed_with(old) {
                refuse!(
                    Conflict,
                    "{} is being reviewed as part of {task}, so it cannot change now. Use another key.",
                    slot.key
                );
            }
            self.changes.push(Change::Discard { kind: Document::KIND.into(), key: old.storage_key() });
            self.state.documents.remove(&old.key());
        }
        Ok(!displaced.is_empty())
    }

    /// What an approver passes must be what they were shown.
    fn task_reviewed_with(&self, Document { team, slot, .. }: &Document) -> Option<TaskId> {
        let mut in_review =
            self.state.tasks.by().status.iter(&(self.live_writer(team, slot)?, Status::InReview));
        let is_it = |item: &Deliverable| item.kind == DeliverableKind::Doc && *item.location == slot.key;
        in_review.find(|id| self.task(**id).deliverables.iter().any(is_it)).copied()
    }

    /// Stores the document, unless it or the pool would be too large.
    pub(in crate::teams) fn put_document(
        &mut self,
        document: Document,
        body: &str,
        pool_bytes: usize,
    ) -> Result<()> {
        if body.len() > DOCUMENT_BYTES {
            refuse!(
                Limit,
                "The document has {} bytes, and the limit is 16 MiB. Split it, or save it as a file.",
                body.len()
            );
        }
        let pool = (document.team.clone(), document.slot.home.clone());
        let used = self.state.documents.by().pool_bytes.get(&pool).copied().unwrap_or(0);
        let free = pool_bytes.saturating_sub(used);
        if body.len() > free {
            refuse!(
                Limit,
                "The document pool is full: this needs {} bytes, and {free} are free. Delete a document first.",
                body.len()
            );
        }
        self.changes.push(Change::Archive(Record {
            kind: Document::KIND.into(),
            key: document.storage_key(),
            body: body.into(),
        }));
        self.state.documents.put(document);
        Ok(())
    }

    pub(super) fn get_document(&self, shelf: &Shelf, key: &str) -> Result<Value> {
        let Some(document) = self.document(shelf, key) else {
            return Ok(json!({ "found": false, "key": key }));
        };
        let body = self.read_archive(Document::KIND, &document.storage_key())?;
        Ok(json!({
            "found": true,
            "key": document.slot.key,
            "from_other_run": self.other_live_run(shelf, &document.slot),
            "content": body.ok_or_else(|| refusal!(Storage, "The text of {} is missing from the database. Store it again.", quoted(key)))?,
            "content_type": document.content_type,
            "written_by": document.written_by.to_string(),
        }))
    }

    pub(super) fn delete_document(&mut self, shelf: &Shelf, key: &str) -> Result<Value> {
        let (found, key) =
            (self.document(shelf, key).map(|document| document.slot.clone()), document_key(key));
        let deleted = found.map_or(Ok(false), |slot| self.remove_documents(shelf, &slot))?;
        if deleted {
            self.log_memory(shelf, "docs", "delete", &key);
        }
        Ok(json!({ "ok": true, "key": key, "deleted": deleted }))
    }

    pub(super) fn list_documents(&self, shelf: &Shelf, from: &Cursor) -> Result<Value> {
        let items = self.all_shelved(&self.state.documents, shelf, &from.position).map(|document| {
            let item = json!({
                "key": document.slot.key,
                "content_type": document.content_type,
                "size_bytes": document.size_bytes,
                "written_by": document.written_by.to_string(),
                "updated_at": document.updated_at.iso(),
            });
            Ok((&document.slot.key, item))
        });
        let found = page(items, from, 0)?;
        Ok(
            json!({ "store": "docs", "team": shelf.team, "count": found.items.len(), "entries": found.items, "cursor": found.cursor }),
        )
    }
}
