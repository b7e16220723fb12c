//! A team's shared memory, whichever of its two stores a command is for.

use serde_json::json;

use super::rights::Permit;
use super::{documents, stated, values};
use crate::base::limits::KEY_CHARS;
use crate::base::page::{Cursor, single};
use crate::base::refusal::{Result, refuse};
use crate::base::text::is_longer_than;
use crate::feature::tools::required;
use crate::protocol::teams::memory::{
    DeleteMemory, Forgotten, GetMemory, ListMemory, Lookup, MemoryListed, MemoryPiece, Remembered, SetMemory,
    Store,
};
use crate::teams::shelf::Shelf;
use crate::teams::tx::Tx;

pub(super) fn set(tx: &mut Tx<'_>, permit: &Permit<'_>, command: SetMemory) -> Result<Remembered> {
    let (team, shelf, key) = (permit.team(), &shelf_of(tx, permit), key_in(&command.key)?);
    let value = required(command.value.as_ref(), "value", "what to store")?;
    let stored = match command.store {
        Store::Kv => values::set(tx, team, shelf, key, value, command.ttl)?,
        Store::Docs => documents::set(tx, team, shelf, key, value, command.content_type.as_deref())?,
    };
    log(tx, shelf, command.store, "set", &stored.key);
    Ok(Remembered { ok: true, written_by: tx.author.to_string(), ..stored })
}

pub(super) fn get(tx: &Tx<'_>, permit: &Permit<'_>, command: GetMemory) -> Result<MemoryPiece> {
    let (shelf, key) = (&shelf_of(tx, permit), key_in(&command.key)?);
    let found = match command.store {
        Store::Kv => values::get(tx, shelf, key).map(|kept| (key, kept)),
        Store::Docs => documents::get(tx, shelf, key)?,
    };
    let lookup = match found {
        Some((key, kept)) => Lookup { found: true, key, kept: Some(kept) },
        None => Lookup { found: false, key, kept: None },
    };
    single(json!(lookup), command.cursor.as_ref()).map(MemoryPiece)
}

pub(super) fn delete(tx: &mut Tx<'_>, permit: &Permit<'_>, command: DeleteMemory) -> Result<Forgotten> {
    let (shelf, key) = (&shelf_of(tx, permit), key_in(&command.key)?);
    let (key, deleted) = match command.store {
        Store::Kv => (key.to_owned(), values::delete(tx, shelf, key)),
        Store::Docs => (documents::document_key(key), documents::delete(tx, shelf, key)?),
    };
    if deleted {
        log(tx, shelf, command.store, "delete", &key);
    }
    Ok(Forgotten { ok: true, key, deleted })
}

pub(super) fn list(
    tx: &Tx<'_>,
    permit: &Permit<'_>,
    ListMemory { store, cursor }: ListMemory,
) -> Result<MemoryListed> {
    let (shelf, from) = (shelf_of(tx, permit), Cursor::parse(cursor.as_ref())?);
    let page = match store {
        Store::Kv => values::list(tx, &shelf, &from)?,
        Store::Docs => documents::list(tx, &shelf, &from)?,
    };
    Ok(MemoryListed {
        store,
        team: shelf.team,
        count: page.items.len(),
        entries: page.items,
        cursor: page.cursor,
    })
}

fn shelf_of(tx: &Tx<'_>, permit: &Permit<'_>) -> Shelf {
    match (permit.caller().seat(), &permit.run) {
        (Some(seat), _) => Shelf::of_members(&tx.state.runs[&seat.run]),
        (None, Some(run)) => Shelf::of_visitor(run, permit.asker),
        (None, None) => Shelf::of_person(&permit.team().name, permit.asker),
    }
}

fn key_in(key: &String) -> Result<&str> {
    stated(key, "key", "the entry's name").and_then(check_key)
}

pub(in crate::teams) fn check_key(key: &str) -> Result<&str> {
    if is_longer_than(key, KEY_CHARS) || key.contains(char::is_control) {
        refuse!(Invalid, "A key is one line of at most {KEY_CHARS} characters. Choose a shorter one.");
    }
    Ok(key)
}

fn log(tx: &mut Tx<'_>, shelf: &Shelf, store: Store, action: &str, key: &str) {
    let store = if store == Store::Kv { "kv" } else { "docs" };
    let mut details = json!({ "store": store, "action": action });
    let home = shelf.slot(key).home;
    if tx.acting_in.is_none() && !home.is_gateways() {
        details["home"] = json!(home);
    }
    tx.log(&shelf.team, "memory_updated", key, &format!("{action} {key} in {store}"), details);
}
