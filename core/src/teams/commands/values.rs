//! The store of small values. A lesson is read and deleted as one of them.

use serde_json::json;

use crate::base::json::parse_losslessly;
use crate::base::page::{Cursor, Page, page};
use crate::base::refusal::Result;
use crate::protocol::teams::memory::{Kept, LessonValue, MemoryEntry, Remembered};
use crate::store::table::Row;
use crate::teams::config::Team;
use crate::teams::shelf::Shelf;
use crate::teams::state::{Entry, Learning, Slot};
use crate::teams::tx::Tx;

pub(super) fn set(
    tx: &mut Tx<'_>,
    team: &Team,
    shelf: &Shelf,
    key: &str,
    value: &str,
    ttl: Option<f64>,
) -> Result<Remembered> {
    let replaced = tx.entry(shelf, key).is_some();
    let ttl = Some(ttl.unwrap_or(team.memory.ttl_seconds as f64)).filter(|seconds| *seconds > 0.0);
    let now = tx.ledger.now;
    let entry = Entry {
        team: team.name.clone(),
        slot: shelf.slot(key),
        value: value.into(),
        written_by: tx.author.clone(),
        updated_at: now,
        expires_at: ttl.map(|seconds| now.plus((seconds * 1000.0).ceil() as u64)),
    };
    remove_entries(tx, shelf, &entry.slot);
    tx.put_entry(entry, team.memory.max_entries)?;
    let ttl = ttl.map(|seconds| seconds.ceil() as u32);
    Ok(Remembered { key: key.to_owned(), replaced: Some(replaced), ttl, ..Remembered::default() })
}

pub(super) fn get<'s>(tx: &'s Tx<'_>, shelf: &Shelf, key: &str) -> Option<Kept<'s>> {
    if let Some(&Learning { ref content, confidence, category, .. }) = tx.learning(shelf, key) {
        return Some(Kept::Lesson { value: LessonValue { content, confidence, category } });
    }
    tx.entry(shelf, key).map(|entry| Kept::Value {
        value: parse_losslessly(&entry.value).unwrap_or_else(|| json!(entry.value)),
        written_by: entry.written_by.to_string(),
        from_other_run: tx.other_live_run(shelf, &entry.slot),
        ttl_remaining: entry.expires_at.map(|at| at.since(tx.ledger.now).div_ceil(1000)),
    })
}

pub(super) fn delete(tx: &mut Tx<'_>, shelf: &Shelf, key: &str) -> bool {
    let was_lesson = remove_learning(tx, shelf, key);
    let found = tx.entry(shelf, key).map(|entry| entry.slot.clone());
    found.is_some_and(|slot| remove_entries(tx, shelf, &slot)) || was_lesson
}

pub(super) fn list(tx: &Tx<'_>, shelf: &Shelf, from: &Cursor) -> Result<Page> {
    let items = tx.all_shelved(&tx.state.entries, shelf, &from.position).map(|entry| {
        let listed = MemoryEntry {
            key: entry.slot.key.clone(),
            written_by: entry.written_by.to_string(),
            size: Some(entry.value.len()),
            ..MemoryEntry::default()
        };
        Ok((&entry.slot.key, json!(listed)))
    });
    page(items, from, 0)
}

fn remove_learning(tx: &mut Tx<'_>, shelf: &Shelf, key: &str) -> bool {
    let learning = tx.learning(shelf, key).map(|learning| learning.serial);
    learning.inspect(|serial| tx.state.learnings.remove(serial)).is_some()
}

fn remove_entries(tx: &mut Tx<'_>, shelf: &Shelf, slot: &Slot) -> bool {
    let displaced = tx.displaced(&tx.state.entries, shelf, slot);
    displaced.iter().for_each(|old| tx.state.entries.remove(&old.key()));
    !displaced.is_empty()
}
