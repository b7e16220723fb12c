//! `team_memory`, and its key-value store.

use serde_json::{Value, json};

use super::args::{MemoryAction, MemoryArgs, Store};
use super::page::{Cursor, page, single};
use super::required;
use crate::base::json::parse_losslessly;
use crate::base::limits::{KEY_CHARS, KV_VALUE_BYTES};
use crate::base::name::Name;
use crate::base::reading::is_nothing;
use crate::base::refusal::{Result, refuse};
use crate::base::text::is_longer_than;
use crate::protocol::Origin;
use crate::store::table::Row;
use crate::teams::access::{Caller, TeamHints};
use crate::teams::config::Team;
use crate::teams::shelf::Shelf;
use crate::teams::state::{Entry, Learning, Slot};
use crate::teams::tx::Tx;

pub(in crate::teams) fn check_key(key: &str) -> Result<&str> {
    if is_longer_than(key, KEY_CHARS) || key.contains(char::is_control) {
        refuse!(Invalid, "A key is one line of at most {KEY_CHARS} characters. Choose a shorter one.");
    }
    Ok(key)
}

impl Tx<'_> {
    pub(super) fn team_memory_tool(&mut self, origin: &Origin, args: &MemoryArgs) -> Result<Value> {
        let hints = TeamHints { team: args.team.as_deref(), run: args.run_id.as_deref(), task: None };
        let caller = self.identify(origin, &hints)?;
        let team = caller.team;
        if !team.memory.enabled {
            refuse!(
                Config,
                "Team {} has shared memory turned off. Pass what others need in your task's result.",
                team.name
            );
        }
        let key = || required(args.key.as_ref(), "key", "the entry's name").and_then(check_key);
        let value = || required(args.value.as_ref(), "value", "what to store");
        let cursor = args.cursor.as_ref();
        let shelf = &self.shelf_for(&caller, args)?;
        match (args.store.unwrap_or(Store::Kv), args.action) {
            (Store::Kv, MemoryAction::Set) => self.set_entry(team, shelf, key()?, value()?, args.ttl),
            (Store::Kv, MemoryAction::Get) => single(self.get_entry(shelf, key()?), cursor),
            (Store::Kv, MemoryAction::Delete) => Ok(self.delete_entry(shelf, key()?)),
            (Store::Kv, MemoryAction::List) => self.list_entries(shelf, &Cursor::parse(cursor)?),
            (Store::Docs, MemoryAction::Set) => {
                self.set_document(team, shelf, key()?, value()?, args.content_type.as_deref())
            }
            (Store::Docs, MemoryAction::Get) => single(self.get_document(shelf, key()?)?, cursor),
            (Store::Docs, MemoryAction::Delete) => self.delete_document(shelf, key()?),
            (Store::Docs, MemoryAction::List) => self.list_documents(shelf, &Cursor::parse(cursor)?),
        }
    }

    fn shelf_for(&self, caller: &Caller<'_>, args: &MemoryArgs) -> Result<Shelf> {
        if let Some(seat) = caller.seat() {
            return Ok(Shelf::of_members(&self.state.runs[&seat.run]));
        }
        // Members act on what they read there.
        if matches!(args.action, MemoryAction::Set | MemoryAction::Delete) {
            caller.team.require_tools(caller.asker)?;
        }
        let Some(id) = args.run_id.as_deref().filter(|id| !is_nothing(id)) else {
            return Ok(Shelf::of_person(&caller.team.name, caller.asker));
        };
        let run = self.select_run(caller, Some(id))?;
        self.require_claim(caller.asker, &run)?;
        Ok(Shelf::of_visitor(&run, caller.asker))
    }

    pub(in crate::teams) fn entry(&self, shelf: &Shelf, key: &str) -> Option<&Entry> {
        self.shelved(&self.state.entries, shelf, key)
    }

    pub(in crate::teams) fn learning(&self, shelf: &Shelf, key: &str) -> Option<&Learning> {
        let mut learnings =
            self.learnings_of(&shelf.team).take_while(|_| key.starts_with(Learning::KEY_PREFIX));
        learnings.find(|learning| shelf.has(&learning.home) && learning.memory_key() == key)
    }

    fn set_entry(
        &mut self,
        team: &Team,
        shelf: &Shelf,
        key: &str,
        value: &str,
        ttl: Option<f64>,
    ) -> Result<Value> {
        let replaced = self.entry(shelf, key).is_some();
        let ttl = Some(ttl.unwrap_or(team.memory.ttl_seconds as f64)).filter(|seconds| *seconds > 0.0);
        let now = self.ledger.now;
        let entry = Entry {
            team: team.name.clone(),
            slot: shelf.slot(key),
            value: value.into(),
            written_by: self.author.clone(),
            updated_at: now,
            expires_at: ttl.map(|seconds| now.plus((seconds * 1000.0).ceil() as u64)),
        };
        self.remove_entries(shelf, &entry.slot);
        self.put_entry(entry, team.memory.max_entries)?;
        self.log_memory(shelf, "kv", "set", key);
        let ttl = ttl.map(|seconds| seconds.ceil() as u32);
        Ok(
            json!({ "ok": true, "key": key, "replaced": replaced, "written_by": self.author.to_string(), "ttl": ttl }),
        )
    }

    fn remove_entries(&mut self, shelf: &Shelf, slot: &Slot) -> bool {
        let displaced = self.displaced(&self.state.entries, shelf, slot);
        displaced.iter().for_each(|old| self.state.entries.remove(&old.key()));
        !displaced.is_empty()
    }

    /// Stores the entry, unless it or the store would be too large.
    pub(in crate::teams) fn put_entry(&mut self, entry: Entry, most: usize) -> Result<()> {
        let Entry { team, slot: Slot { key, home, .. }, value, .. } = &entry;
        if key.starts_with(Learning::KEY_PREFIX) {
            refuse!(
                Forbidden,
                "Keys that start with \"learnings:\" are Troupe's. Give a lesson as \"learning\" in team_task update."
            );
        }
        if value.len() > KV_VALUE_BYTES {
            refuse!(
                Limit,
                "The value has {} bytes, and the limit is 1 MiB. Use store \"docs\" for it.",
                value.len()
            );
        }
        self.drop_expired_entries(team);
        if self.state.entries.by().home.count(&(team.clone(), home.clone())) >= most {
            refuse!(
                Limit,
                "The store is full (max_entries is {most}). Delete a key that is no longer needed, or reuse one."
            );
        }
        self.state.entries.put(entry);
        Ok(())
    }

    fn drop_expired_entries(&mut self, team: &Name) {
        let expired = self.state.entries.by().expiry.iter(team).take_while(|(at, _)| *at <= self.ledger.now);
        for slot in expired.map(|(_, slot)| slot.clone()).collect::<Vec<_>>() {
            self.state.entries.remove(&(team.clone(), slot));
        }
    }

    fn get_entry(&self, shelf: &Shelf, key: &str) -> Value {
        if let Some(Learning { content, confidence, category, .. }) = self.learning(shelf, key) {
            let value = json!({ "content": content, "confidence": confidence, "category": category });
            return json!({ "found": true, "key": key, "value": value });
        }
        let Some(entry) = self.entry(shelf, key) else { return json!({ "found": false, "key": key }) };
        json!({
            "found": true,
            "key": key,
            "value": parse_losslessly(&entry.value).unwrap_or_else(|| json!(entry.value)),
            "written_by": entry.written_by.to_string(),
            "from_other_run": self.other_live_run(shelf, &entry.slot),
            "ttl_remaining": entry.expires_at.map(|at| at.since(self.ledger.now).div_ceil(1000)),
        })
    }

    fn delete_entry(&mut self, shelf: &Shelf, key: &str) -> Value {
        let learning = self.learning(shelf, key).map(|learning| learning.serial);
        learning.inspect(|serial| self.state.learnings.remove(serial));
        let found = self.entry(shelf, key).map(|entry| entry.slot.clone());
        let deleted = found.is_some_and(|slot| self.remove_entries(shelf, &slot)) || learning.is_some();
        if deleted {
            self.log_memory(shelf, "kv", "delete", key);
        }
        json!({ "ok": true, "key": key, "deleted": deleted })
    }

    fn list_entries(&self, shelf: &Shelf, from: &Cursor) -> Result<Value> {
        let items = self.all_shelved(&self.state.entries, shelf, &from.position).map(
            |Entry { slot: Slot { key, .. }, written_by, value, .. }| {
                Ok((key, json!({ "key": key, "written_by": written_by.to_string(), "size": value.len() })))
            },
        );
        let found = page(items, from, 0)?;
        Ok(
            json!({ "store": "kv", "team": shelf.team, "count": found.items.len(), "entries": found.items, "cursor": found.cursor }),
        )
    }

    pub(super) fn log_memory(&mut self, shelf: &Shelf, store: &str, action: &str, key: &str) {
        let mut details = json!({ "store": store, "action": action });
        let home = shelf.slot(key).home;
        if self.acting_in.is_none() && !home.is_gateways() {
            details["home"] = json!(home);
        }
        self.log(&shelf.team, "memory_updated", key, &format!("{action} {key} in {store}"), details);
    }
}
