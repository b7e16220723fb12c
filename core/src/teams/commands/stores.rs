//! The reads and writes of memory and mail that gates, briefings and imports share with the commands.

use super::document_key;
use crate::base::ids::RunId;
use crate::base::limits::{DOCUMENT_BYTES, KV_VALUE_BYTES};
use crate::base::name::Name;
use crate::base::refusal::{Result, refuse};
use crate::store::storage::{Change, Record};
use crate::store::table::Row;
use crate::teams::shelf::Shelf;
use crate::teams::state::{Document, Entry, Event, Learning, Message, Slot};
use crate::teams::tx::Tx;

impl Tx<'_> {
    pub(in crate::teams) fn entry(&self, shelf: &Shelf, key: &str) -> Option<&Entry> {
        self.shelved(&self.state.entries, shelf, key)
    }

    pub(in crate::teams) fn learning(&self, shelf: &Shelf, key: &str) -> Option<&Learning> {
        let mut learnings =
            self.learnings_of(&shelf.team).take_while(|_| key.starts_with(Learning::KEY_PREFIX));
        learnings.find(|learning| shelf.has(&learning.home) && learning.memory_key() == key)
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

    pub(in crate::teams) fn document(&self, shelf: &Shelf, key: &str) -> Option<&Document> {
        self.shelved(&self.state.documents, shelf, &document_key(key))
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

    /// A member's unread messages, oldest first, without those of other live runs and of other chats.
    pub(in crate::teams) fn unread(
        &self,
        run: RunId,
        member: &Name,
    ) -> impl Iterator<Item = &Message> + use<'_> {
        let seat = (self.state.runs[&run].team.clone(), member.clone());
        let inbox = self.state.messages.by().inbox.iter(&seat).map(|serial| &self.state.messages[serial]);
        let (inherits, home) = (!self.state.is_spawned(run, member), self.state.runs[&run].home());
        inbox.filter(move |message| {
            message.run == run || (inherits && message.home == home && !self.is_working(message.run))
        })
    }

    /// The events of the chat that a run came from.
    pub(in crate::teams) fn events_for(
        &self,
        run: RunId,
    ) -> impl DoubleEndedIterator<Item = &Event> + use<'_> {
        let run = &self.state.runs[&run];
        self.state.events.by().iter(&(run.team.clone(), run.home())).map(|serial| &self.state.events[serial])
    }
}
