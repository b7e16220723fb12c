//! The engine's records, in memory. They are all that survives a crash.

use std::collections::BTreeMap;

use troupe_core::storage::{Activity, ActivityQuery, Archive, Change, Record};

#[derive(Default)]
pub(super) struct Store {
    live: BTreeMap<(String, String), String>,
    archived: BTreeMap<(String, String), String>,
}

impl Store {
    /// Gives the entries for the activity log, which it does not keep.
    pub fn apply(&mut self, changes: Vec<Change>) -> Vec<Activity> {
        let mut log = Vec::new();
        for change in changes {
            match change {
                Change::Put(Record { kind, key, body }) => drop(self.live.insert((kind, key), body)),
                Change::Delete { kind, key } => drop(self.live.remove(&(kind, key))),
                Change::Archive(Record { kind, key, body }) => drop(self.archived.insert((kind, key), body)),
                Change::Discard { kind, key } => drop(self.archived.remove(&(kind, key))),
                Change::Log(entry) => log.push(entry),
                Change::Unlog { .. } => {}
            }
        }
        log
    }

    pub fn live(&self) -> impl Iterator<Item = Record> {
        self.live.clone().into_iter().map(|((kind, key), body)| Record { kind, key, body })
    }
}

impl Archive for Store {
    fn record(&self, kind: &str, key: &str) -> Result<Option<String>, String> {
        Ok(self.archived.get(&(kind.to_owned(), key.to_owned())).cloned())
    }

    fn activity(&self, _: &ActivityQuery) -> Result<Vec<Activity>, String> {
        Err("a rehearsal keeps no log".to_owned())
    }

    fn file_exists(&self, _: &str) -> bool {
        false
    }
}
