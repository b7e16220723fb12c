//! The key-value store.

use serde::{Deserialize, Serialize};

use super::learning::Learning;
use super::shelf::{Shelved, Slot, SlotIndex};
use crate::base::limits::KV_VALUE_BYTES;
use crate::base::name::Name;
use crate::base::refusal::{Result, refuse};
use crate::base::text::Text;
use crate::base::time::Timestamp;
use crate::chat::rights::Home;
use crate::store::table::{Groups, Row, Table, read_only};
use crate::teams::terms::Author;

/// An entry of the key-value store.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub team: Name,
    #[serde(flatten)]
    pub slot: Slot,
    pub value: Text,
    pub written_by: Author,
    pub updated_at: Timestamp,
    pub expires_at: Option<Timestamp>,
}

#[derive(Default)]
pub(crate) struct EntryIndex {
    pub slots: SlotIndex,
    pub home: Groups<(Name, Home), Slot>,
    pub expiry: Groups<Name, (Timestamp, Slot)>,
}

impl Row for Entry {
    const KIND: &'static str = "entry";
    type Index = EntryIndex;
    keyed_by_team_and_slot!();

    fn index(&self, index: &mut EntryIndex, present: bool) {
        index.slots.set(&self.team, &self.slot, present);
        index.home.set((self.team.clone(), self.slot.home.clone()), self.slot.clone(), present);
        if let Some(at) = self.expires_at {
            index.expiry.set(self.team.clone(), (at, self.slot.clone()), present);
        }
    }
}

impl Shelved for Entry {
    fn slots(index: &Self::Index) -> &SlotIndex {
        &index.slots
    }

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn updated_at(&self) -> Timestamp {
        self.updated_at
    }

    fn has_expired(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|at| at <= now)
    }
}

#[derive(Default)]
pub(crate) struct Values(Table<Entry>);

read_only!(Values, Entry);

impl Values {
    /// Stores the entry, unless it or the store would be too large.
    pub fn put(&mut self, entry: Entry, most: usize, now: Timestamp) -> Result<()> {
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
        self.drop_expired(team, now);
        if self.by().home.count(&(team.clone(), home.clone())) >= most {
            refuse!(
                Limit,
                "The store is full (max_entries is {most}). Delete a key that is no longer needed, or reuse one."
            );
        }
        self.0.put(entry);
        Ok(())
    }

    pub fn remove(&mut self, entry: &Entry) {
        self.0.remove(&entry.key());
    }

    fn drop_expired(&mut self, team: &Name, now: Timestamp) {
        let expired = self.by().expiry.iter(team).take_while(|(at, _)| *at <= now);
        for slot in Vec::from_iter(expired.map(|(_, slot)| slot.clone())) {
            self.0.remove(&(team.clone(), slot));
        }
    }
}
