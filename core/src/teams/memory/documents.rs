//! The pool of documents. Their bodies stay on disk.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::shelf::{Shelved, Slot, SlotIndex};
use crate::base::limits::DOCUMENT_BYTES;
use crate::base::name::Name;
use crate::base::page::Parts;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{fold, list, quoted};
use crate::base::time::Timestamp;
use crate::chat::rights::Home;
use crate::store::storage::{Change, Record};
use crate::store::table::{Row, Table, read_only};
use crate::teams::terms::Author;

/// The kind of each part of a body after the first.
const PART_KIND: &str = "document_part";

/// A document's description. Its body is in the archive.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Document {
    pub team: Name,
    #[serde(flatten)]
    pub slot: Slot,
    pub content_type: String,
    pub size_bytes: usize,
    pub written_by: Author,
    pub updated_at: Timestamp,
    /// None if its body is one record. [`Documents::put`] sets it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parts: Option<Parts>,
}

impl Document {
    pub fn part_count(&self) -> usize {
        self.parts.map_or(1, |parts| parts.count)
    }

    /// The kind and the key that a part of its body is archived under.
    pub fn place_of(&self, part: usize) -> (&'static str, String) {
        match part {
            0 => (Self::KIND, self.storage_key()),
            _ => (PART_KIND, format!("{part}/{}", self.storage_key())),
        }
    }
}

#[derive(Default)]
pub(crate) struct DocumentIndex {
    pub slots: SlotIndex,
    pub pool_bytes: BTreeMap<(Name, Home), usize>,
}

impl Row for Document {
    const KIND: &'static str = "document";
    type Index = DocumentIndex;
    keyed_by_team_and_slot!();

    fn index(&self, index: &mut DocumentIndex, present: bool) {
        index.slots.set(&self.team, &self.slot, present);
        let used = index.pool_bytes.entry((self.team.clone(), self.slot.home.clone())).or_default();
        *used = if present { *used + self.size_bytes } else { *used - self.size_bytes };
    }
}

impl Shelved for Document {
    fn slots(index: &Self::Index) -> &SlotIndex {
        &index.slots
    }

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn updated_at(&self) -> Timestamp {
        self.updated_at
    }
}

#[derive(Default)]
pub(crate) struct Documents(Table<Document>);

read_only!(Documents, Document);

impl Documents {
    /// Stores the document, unless it or the pool would be too large. Gives the changes that store its body.
    pub fn put(&mut self, mut document: Document, body: &str, pool_bytes: usize) -> Result<Vec<Change>> {
        if body.len() > DOCUMENT_BYTES {
            refuse!(
                Limit,
                "The document has {} bytes, and the limit is 16 MiB. Split it, or save it as a file.",
                body.len()
            );
        }
        let pool = (document.team.clone(), document.slot.home.clone());
        let free = pool_bytes.saturating_sub(self.by().pool_bytes.get(&pool).copied().unwrap_or(0));
        if body.len() > free {
            refuse!(
                Limit,
                "The document pool is full: this needs {} bytes, and {free} are free. Delete a document first.",
                body.len()
            );
        }
        let (parts, texts) = Parts::split(body);
        document.parts = parts;
        let archive = |(part, text): (usize, &str)| {
            let (kind, key) = document.place_of(part);
            Change::Archive(Record { kind: kind.into(), key, body: text.into() })
        };
        let changes = texts.into_iter().enumerate().map(archive).collect();
        self.0.put(document);
        Ok(changes)
    }

    /// Gives the changes that discard its body.
    #[must_use]
    pub fn remove(&mut self, document: &Document) -> Vec<Change> {
        self.0.remove(&document.key());
        let places = (0..document.part_count()).map(|part| document.place_of(part));
        places.map(|(kind, key)| Change::Discard { kind: kind.into(), key }).collect()
    }
}

/// The key with nothing in it that could be taken for a path.
pub(crate) fn document_key(key: &str) -> String {
    key.trim().replace(['/', '\\'], "_").replace("..", "_")
}

/// Whether an entry of `allowed_types` takes in a type. It may be a whole type or either half.
fn admits(allowed: &str, content_type: &str) -> bool {
    let allowed = allowed.trim_end_matches("/*");
    allowed == "*" || allowed == content_type || content_type.split('/').any(|half| half == allowed)
}

/// The content type in its plain form, if it is allowed.
pub(crate) fn admitted_type(allowed: &[String], given: Option<&str>) -> Result<String> {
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
