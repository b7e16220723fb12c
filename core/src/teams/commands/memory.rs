//! A team's shared memory, whichever of its two stores a command is for.

use serde_json::json;

use super::rights::Permit;
use super::stated;
use super::{documents, values};
use crate::base::page::{Cursor, single};
use crate::base::refusal::Result;
use crate::feature::tools::required;
use crate::protocol::teams::memory::{
    DeleteMemory, Forgotten, GetMemory, ListMemory, Lookup, MemoryListed, MemoryPiece, Remembered, SetMemory,
    Store,
};
use crate::teams::context::{Context, World, WritesLearnings, WritesShelves};
use crate::teams::memory::{Shelf, check_key, document_key};

pub(super) fn set<'a>(
    cx: &mut impl WritesShelves<'a>,
    permit: &Permit<'_>,
    command: SetMemory,
) -> Result<Remembered> {
    let (team, shelf, key) = (permit.team(), &shelf_of(cx, permit), key_in(&command.key)?);
    let value = required(command.value.as_ref(), "value", "what to store")?;
    let stored = match command.store {
        Store::Kv => values::set(cx, team, shelf, key, value, command.ttl)?,
        Store::Docs => documents::set(cx, team, shelf, key, value, command.content_type.as_deref())?,
    };
    log(cx, shelf, command.store, "set", &stored.key);
    Ok(Remembered { ok: true, written_by: cx.journal.author.to_string(), ..stored })
}

pub(super) fn get(world: &World<'_>, permit: &Permit<'_>, command: GetMemory) -> Result<MemoryPiece> {
    let (shelf, key) = (&shelf_of(world, permit), key_in(&command.key)?);
    let kept = match command.store {
        Store::Kv => values::get(world, shelf, key),
        Store::Docs => match world.document(shelf, key) {
            Some(document) => {
                let from = Cursor::parse(command.cursor.as_ref())?;
                return documents::get(world, shelf, document, &from).map(MemoryPiece);
            }
            None => None,
        },
    };
    let lookup = Lookup { found: kept.is_some(), key, kept };
    single(json!(lookup), command.cursor.as_ref()).map(MemoryPiece)
}

pub(super) fn delete<'a>(
    cx: &mut (impl WritesShelves<'a> + WritesLearnings<'a>),
    permit: &Permit<'_>,
    command: DeleteMemory,
) -> Result<Forgotten> {
    let (shelf, key) = (&shelf_of(cx, permit), key_in(&command.key)?);
    let (key, deleted) = match command.store {
        Store::Kv => (key.to_owned(), values::delete(cx, shelf, key)),
        Store::Docs => (document_key(key), documents::delete(cx, shelf, key)?),
    };
    if deleted {
        log(cx, shelf, command.store, "delete", &key);
    }
    Ok(Forgotten { ok: true, key, deleted })
}

pub(super) fn list(
    world: &World<'_>,
    permit: &Permit<'_>,
    ListMemory { store, cursor }: ListMemory,
) -> Result<MemoryListed> {
    let (shelf, from) = (shelf_of(world, permit), Cursor::parse(cursor.as_ref())?);
    let page = match store {
        Store::Kv => values::list(world, &shelf, &from)?,
        Store::Docs => documents::list(world, &shelf, &from)?,
    };
    Ok(MemoryListed {
        store,
        team: shelf.team,
        count: page.items.len(),
        entries: page.items,
        cursor: page.cursor,
    })
}

fn shelf_of(world: &World<'_>, permit: &Permit<'_>) -> Shelf {
    match (permit.caller().seat(), &permit.run) {
        (Some(seat), _) => Shelf::of_members(&world.runs[&seat.run]),
        (None, Some(run)) => Shelf::of_visitor(run, permit.asker),
        (None, None) => Shelf::of_person(&permit.team().name, permit.asker),
    }
}

fn key_in(key: &String) -> Result<&str> {
    stated(key, "key", "the entry's name").and_then(check_key)
}

fn log<'a>(cx: &mut impl Context<'a>, shelf: &Shelf, store: Store, action: &str, key: &str) {
    let store = if store == Store::Kv { "kv" } else { "docs" };
    let mut details = json!({ "store": store, "action": action });
    let home = shelf.slot(key).home;
    if cx.journal.acting_in.is_none() && !home.is_gateways() {
        details["home"] = json!(home);
    }
    cx.journal_mut().log(&shelf.team, "memory_updated", key, &format!("{action} {key} in {store}"), details);
}
