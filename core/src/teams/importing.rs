//! Stores a team's memory from another plugin, by the rules of `team_memory`. Nothing that is there is replaced.

use serde_json::json;

use crate::base::ids::{RunId, TaskId};
use crate::base::limits::{LEARNINGS, NAME_CHARS};
use crate::base::name::Name;
use crate::base::refusal::{Result, refuse};
use crate::base::text::one_line;
use crate::chat::rights::Home;
use crate::protocol::imported::{Capacity, Content, Item, Memory, Stored};
use crate::protocol::teams::tasks::LearningCategory;
use crate::store::storage::{Change, Record};
use crate::teams::context::{World, WritesLearnings, WritesShelves};
use crate::teams::memory::{
    AUTOMATIC_CONFIDENCE, Document, Entry, Learning, LearningSource, STATED_CHARS, Shelf, Slot,
    admitted_type, check_key, document_key,
};
use crate::teams::terms::Author;

/// The archive's mark on each item that was imported, so that a second import does not bring back what
/// the team has deleted since.
const MARK: &str = "imported";

pub(crate) fn import<'a>(
    cx: &mut (impl WritesShelves<'a> + WritesLearnings<'a>),
    Memory { team, capacity, items }: Memory,
) -> Result<Stored> {
    let name = cx.config.teams.get(&Name::new(&team)).map_or(Name::new(&team), |known| known.name.clone());
    let mut stored = Stored::default();
    for item in &items {
        let mark = format!("{}/{}/{}", name.folded(), item.kind(), item.key);
        if cx.read_archive(MARK, &mark)?.is_some() {
            stored.tally.imported_before += 1;
        } else if has_key_of(cx, &name, item) {
            stored.kept.push(item.note(&team, "Troupe has one with that key."));
        } else if let Err(why) = import_item(cx, &name, &capacity, item) {
            stored.failed.push(item.note(&team, why.to_string()));
        } else {
            cx.journal_mut().store([Change::Archive(Record {
                kind: MARK.into(),
                key: mark,
                body: "{}".into(),
            })]);
            *match item.content {
                Content::Entry { .. } => &mut stored.tally.entries,
                Content::Document { .. } => &mut stored.tally.documents,
                Content::Learning { .. } => &mut stored.tally.learnings,
            } += 1;
        }
    }
    stored.tally.team = team;
    Ok(stored)
}

fn has_key_of(world: &World<'_>, team: &Name, item: &Item) -> bool {
    let shelf = &Shelf::of_gateway(team);
    match item.content {
        Content::Entry { .. } => world.entry(shelf, &item.key).is_some(),
        Content::Document { .. } => world.document(shelf, &item.key).is_some(),
        Content::Learning { .. } => world.learnings.find(shelf, &item.key).is_some(),
    }
}

fn import_item<'a>(
    cx: &mut (impl WritesShelves<'a> + WritesLearnings<'a>),
    team: &Name,
    capacity: &Capacity,
    item: &Item,
) -> Result<()> {
    check_key(&item.key)?;
    let (team, key, written_by, updated_at) = (team.clone(), item.key.clone(), author(item), item.updated_at);
    match &item.content {
        &Content::Entry { expires_at } => {
            let value = item.text.as_str().into();
            let (entry, now) =
                (Entry { team, slot: Slot::first(key), value, written_by, updated_at, expires_at }, cx.now());
            cx.values_mut().put(entry, capacity.max_entries, now)
        }
        Content::Document { content_type } => {
            let content_type = admitted_type(&capacity.document_types, Some(content_type))?;
            let (slot, size_bytes) = (Slot::first(document_key(&key)), item.text.len());
            let document =
                Document { team, slot, content_type, size_bytes, written_by, updated_at, parts: None };
            let stored = cx.documents_mut().put(document, &item.text, capacity.pool_bytes)?;
            cx.journal_mut().store(stored);
            Ok(())
        }
        Content::Learning { category, confidence } => import_learning(cx, team, item, category, *confidence),
    }
}

fn import_learning<'a>(
    cx: &mut impl WritesLearnings<'a>,
    team: Name,
    item: &Item,
    category: &str,
    confidence: f64,
) -> Result<()> {
    if cx.learnings.is_full(&team) {
        refuse!(Limit, "The team has {LEARNINGS} learnings, which is all that it keeps.");
    }
    if item.text.trim().is_empty() || !item.key.starts_with(Learning::KEY_PREFIX) {
        refuse!(Invalid, "A learning needs a text, and a key that starts with \"{}\".", Learning::KEY_PREFIX);
    }
    let stated = serde_json::from_value(json!(category)).ok();
    // Only these marks tell the start of a result, which suits similar tasks alone, from a lesson.
    let is_result = stated == Some(LearningCategory::Insight) && confidence == AUTOMATIC_CONFIDENCE;
    let serial = cx.journal_mut().next_serial();
    cx.learnings_mut().import(Learning {
        serial,
        team,
        run: RunId(0),
        home: Home::GATEWAY,
        task: TaskId(0),
        category: stated.unwrap_or(LearningCategory::Insight),
        content: one_line(&item.text, STATED_CHARS).into(),
        subject: "".into(),
        confidence: confidence.clamp(0.0, 1.0),
        source: if is_result { LearningSource::Result } else { LearningSource::Stated },
        imported_key: Some(item.key.clone()),
        words: Default::default(),
    });
    Ok(())
}

fn author(item: &Item) -> Author {
    let name = one_line(&item.written_by, NAME_CHARS);
    let others = [Author::Requester, Author::Person, Author::Engine];
    match others.into_iter().find(|other| other.to_string() == name) {
        Some(other) => other,
        None if name.is_empty() => Author::Engine,
        None => Author::Member(name.into()),
    }
}
