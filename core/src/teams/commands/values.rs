//! The store of small values. A lesson is read and deleted as one of them.

use serde_json::json;

use crate::base::json::read_stored;
use crate::base::page::{Cursor, Page, page};
use crate::base::refusal::Result;
use crate::protocol::teams::memory::{Kept, LessonValue, MemoryEntry, Remembered};
use crate::teams::config::Team;
use crate::teams::context::{World, WritesLearnings, WritesShelves};
use crate::teams::memory::{Entry, Learning, Shelf, Slot};

pub(super) fn set<'a>(
    cx: &mut impl WritesShelves<'a>,
    team: &Team,
    shelf: &Shelf,
    key: &str,
    value: &str,
    ttl: Option<f64>,
) -> Result<Remembered> {
    let replaced = cx.entry(shelf, key).is_some();
    let ttl = Some(ttl.unwrap_or(team.memory.ttl_seconds as f64)).filter(|seconds| *seconds > 0.0);
    let now = cx.now();
    let entry = Entry {
        team: team.name.clone(),
        slot: shelf.slot_in(&cx.values, key, now),
        value: value.into(),
        written_by: cx.journal.author.clone(),
        updated_at: now,
        expires_at: ttl.map(|seconds| now.plus((seconds * 1000.0).ceil() as u64)),
    };
    remove_entries(cx, shelf, &entry.slot);
    cx.values_mut().put(entry, team.memory.max_entries, now)?;
    let ttl = ttl.map(|seconds| seconds.ceil() as u32);
    Ok(Remembered { key: key.to_owned(), replaced: Some(replaced), ttl, ..Remembered::default() })
}

pub(super) fn get<'s>(world: &'s World<'_>, shelf: &Shelf, key: &str) -> Option<Kept<'s>> {
    if let Some(&Learning { ref content, confidence, category, .. }) = world.learnings.find(shelf, key) {
        return Some(Kept::Lesson { value: LessonValue { content, confidence, category } });
    }
    world.entry(shelf, key).map(|entry| Kept::Value {
        value: read_stored(&entry.value),
        written_by: entry.written_by.to_string(),
        from_other_run: shelf.other_live_run(&entry.slot, &world.runs),
        ttl_remaining: entry.expires_at.map(|at| at.since(world.now()).div_ceil(1000)),
    })
}

pub(super) fn delete<'a>(
    cx: &mut (impl WritesShelves<'a> + WritesLearnings<'a>),
    shelf: &Shelf,
    key: &str,
) -> bool {
    let was_lesson = remove_learning(cx, shelf, key);
    let found = cx.entry(shelf, key).map(|entry| entry.slot.clone());
    found.is_some_and(|slot| remove_entries(cx, shelf, &slot)) || was_lesson
}

pub(super) fn list(world: &World<'_>, shelf: &Shelf, from: &Cursor) -> Result<Page> {
    let items = shelf.all(&world.values, &from.position, world.now()).map(|entry| {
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

fn remove_learning<'a>(cx: &mut impl WritesLearnings<'a>, shelf: &Shelf, key: &str) -> bool {
    let learning = cx.learnings.find(shelf, key).map(|learning| learning.serial);
    learning.inspect(|serial| cx.learnings_mut().remove(*serial)).is_some()
}

fn remove_entries<'a>(cx: &mut impl WritesShelves<'a>, shelf: &Shelf, slot: &Slot) -> bool {
    let displaced = shelf.displaced(&cx.values, slot, &cx.runs);
    displaced.iter().for_each(|old| cx.values_mut().remove(old));
    !displaced.is_empty()
}
