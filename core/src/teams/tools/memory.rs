//! `team_memory`, and its key-value store.

use serde_json::{Value, json};

use super::args::{MemoryAction, MemoryArgs, Store};
use super::page::{Cursor, page, single};
use super::required;
use crate::json::parse_losslessly;
use crate::limits::{KEY_CHARS, KV_VALUE_BYTES};
use crate::name::Name;
use crate::protocol::Origin;
use crate::refusal::{Result, refuse};
use crate::teams::access::TeamHints;
use crate::teams::config::Team;
use crate::teams::state::{Entry, Learning};
use crate::teams::tx::Tx;
use crate::text::is_longer_than;

pub(in crate::teams) fn check_key(key: &str) -> Result<&str> {
    if is_longer_than(key, KEY_CHARS) || key.contains(char::is_control) {
        refuse!("A key is one line of at most {KEY_CHARS} characters. Choose a shorter one.");
    }
    Ok(key)
}

impl Tx<'_> {
    pub(super) fn team_memory_tool(&mut self, origin: &Origin, args: &MemoryArgs) -> Result<Value> {
        let team =
            self.identify(origin, &TeamHints { team: args.team.as_deref(), ..TeamHints::default() })?.team;
        if !team.memory.enabled {
            refuse!(
                "Team {} has shared memory turned off. Pass what others need in your task's result.",
                team.name
            );
        }
        let key = || required(args.key.as_ref(), "key", "the entry's name").and_then(check_key);
        let value = || required(args.value.as_ref(), "value", "what to store");
        let cursor = args.cursor.as_ref();
        match (args.store.unwrap_or(Store::Kv), args.action) {
            (Store::Kv, MemoryAction::Set) => self.set_entry(team, key()?, value()?, args.ttl),
            (Store::Kv, MemoryAction::Get) => single(self.get_entry(team, key()?), cursor),
            (Store::Kv, MemoryAction::Delete) => Ok(self.delete_entry(team, key()?)),
            (Store::Kv, MemoryAction::List) => self.list_entries(team, &Cursor::parse(cursor)?),
            (Store::Docs, MemoryAction::Set) => {
                self.set_document(team, key()?, value()?, args.content_type.as_deref())
            }
            (Store::Docs, MemoryAction::Get) => single(self.get_document(team, key()?)?, cursor),
            (Store::Docs, MemoryAction::Delete) => Ok(self.delete_document(team, key()?)),
            (Store::Docs, MemoryAction::List) => self.list_documents(team, &Cursor::parse(cursor)?),
        }
    }

    pub(in crate::teams) fn entry(&self, team: &Name, key: &str) -> Option<&Entry> {
        let entry = self.state.entries.get(&(team.clone(), key.to_owned()));
        entry.filter(|entry| entry.expires_at.is_none_or(|at| at > self.ledger.now))
    }

    pub(in crate::teams) fn learning(&self, team: &Name, key: &str) -> Option<&Learning> {
        let mut learnings = self.learnings_of(team).take_while(|_| key.starts_with(Learning::KEY_PREFIX));
        learnings.find(|learning| learning.memory_key() == key)
    }

    fn set_entry(&mut self, team: &Team, key: &str, value: &str, ttl: Option<f64>) -> Result<Value> {
        let replaced = self.entry(&team.name, key).is_some();
        let ttl = Some(ttl.unwrap_or(team.memory.ttl_seconds as f64)).filter(|seconds| *seconds > 0.0);
        let now = self.ledger.now;
        let entry = Entry {
            team: team.name.clone(),
            key: key.to_owned(),
            value: value.into(),
            written_by: self.author.clone(),
            updated_at: now,
            expires_at: ttl.map(|seconds| now.plus((seconds * 1000.0).ceil() as u64)),
        };
        self.put_entry(entry, team.memory.max_entries)?;
        self.log_memory(team, "kv", "set", key);
        let ttl = ttl.map(|seconds| seconds.ceil() as u32);
        Ok(
            json!({ "ok": true, "key": key, "replaced": replaced, "written_by": self.author.to_string(), "ttl": ttl }),
        )
    }

    /// Stores the entry, unless it or the store would be too large.
    pub(in crate::teams) fn put_entry(&mut self, entry: Entry, most: usize) -> Result<()> {
        let Entry { team, key, value, .. } = &entry;
        if key.starts_with(Learning::KEY_PREFIX) {
            refuse!(
                "Keys that start with \"learnings:\" are Troupe's. Give a lesson as \"learning\" in team_task update."
            );
        }
        if value.len() > KV_VALUE_BYTES {
            refuse!(
                "The value has {} bytes, and the limit is 1 MiB. Use store \"docs\" for it.",
                value.len()
            );
        }
        self.drop_expired_entries(team);
        if self.entry(team, key).is_none() && self.state.entries.by().team.count(team) >= most {
            refuse!(
                "The store is full (max_entries is {most}). Delete a key that is no longer needed, or reuse one."
            );
        }
        self.state.entries.put(entry);
        Ok(())
    }

    fn drop_expired_entries(&mut self, team: &Name) {
        let expired = self.state.entries.by().expiry.iter(team).take_while(|(at, _)| *at <= self.ledger.now);
        for key in expired.map(|(_, key)| key.clone()).collect::<Vec<_>>() {
            self.state.entries.remove(&(team.clone(), key));
        }
    }

    fn get_entry(&self, team: &Team, key: &str) -> Value {
        if let Some(Learning { content, confidence, category, .. }) = self.learning(&team.name, key) {
            let value = json!({ "content": content, "confidence": confidence, "category": category });
            return json!({ "found": true, "key": key, "value": value });
        }
        let Some(entry) = self.entry(&team.name, key) else { return json!({ "found": false, "key": key }) };
        json!({
            "found": true,
            "key": key,
            "value": parse_losslessly(&entry.value).unwrap_or_else(|| json!(entry.value)),
            "written_by": entry.written_by.to_string(),
            "ttl_remaining": entry.expires_at.map(|at| at.since(self.ledger.now).div_ceil(1000)),
        })
    }

    fn delete_entry(&mut self, team: &Team, key: &str) -> Value {
        let learning = self.learning(&team.name, key).map(|learning| learning.serial);
        let deleted = learning.is_some() || self.entry(&team.name, key).is_some();
        learning.inspect(|serial| self.state.learnings.remove(serial));
        self.state.entries.remove(&(team.name.clone(), key.to_owned()));
        if deleted {
            self.log_memory(team, "kv", "delete", key);
        }
        json!({ "ok": true, "key": key, "deleted": deleted })
    }

    fn list_entries(&self, team: &Team, from: &Cursor) -> Result<Value> {
        let keys = self.state.entries.by().team.iter_from(&team.name, from.position.clone());
        let items = keys.filter_map(|key| self.entry(&team.name, key)).map(
            |Entry { key, written_by, value, .. }| {
                Ok((key, json!({ "key": key, "written_by": written_by.to_string(), "size": value.len() })))
            },
        );
        let found = page(items, from, 0)?;
        Ok(
            json!({ "store": "kv", "team": team.name, "count": found.items.len(), "entries": found.items, "cursor": found.cursor }),
        )
    }

    pub(super) fn log_memory(&mut self, team: &Team, store: &str, action: &str, key: &str) {
        let details = json!({ "store": store, "action": action });
        self.log(&team.name, "memory_updated", key, &format!("{action} {key} in {store}"), details);
    }
}
