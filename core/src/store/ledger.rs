//! The engine's own record: its clock, and the counters that ids come from.

use serde::{Deserialize, Serialize};

use crate::base::time::{Timestamp, Uptime};
use crate::store::storage::Record;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Ledger {
    /// Keeps session and idempotency keys apart from those of any other database on the same host.
    pub instance: String,
    /// When the last change was made, by each clock.
    pub now: Timestamp,
    pub uptime: Uptime,
    pub runs: Counter,
    pub tasks: Counter,
    pub attempts: Counter,
    pub activity: Counter,
    pub chains: Counter,
    /// No run with this number or a lower one is left.
    pub pruned_runs: u64,
    /// Numbers everything else that needs an order or an id.
    pub serial: Counter,
}

impl Ledger {
    pub const KIND: &str = "ledger";

    pub fn uptime_at(&self, now: Timestamp) -> Uptime {
        self.uptime.plus(now.since(self.now))
    }

    pub fn advance_to(&mut self, now: Timestamp) {
        self.uptime = self.uptime_at(now);
        self.now = now;
    }

    /// The key under which the host knows a session, turn, check or notice.
    pub fn host_key(&self, id: impl std::fmt::Display) -> String {
        format!("troupe-{}-{id}", self.instance)
    }

    /// Names the folder of a run's or a chain's files. A database that is restored from a backup gives its ids
    /// out again, but as another instance.
    pub fn folder_key(&self, id: impl std::fmt::Display) -> String {
        format!("{id}/{}", String::from_iter(self.instance.chars().take(6)))
    }

    /// The id inside a [`host_key`](Self::host_key) of this instance.
    pub fn id_in<'a>(&self, key: &'a str) -> Option<&'a str> {
        key.strip_prefix("troupe-")?.strip_prefix(&self.instance)?.strip_prefix('-')
    }

    pub fn record(&self) -> Record {
        let body = serde_json::to_string(self).expect("the ledger is plain data");
        Record { kind: Self::KIND.to_owned(), key: String::new(), body }
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Counter(u64);

impl Counter {
    pub fn last(self) -> u64 {
        self.0
    }

    pub fn next(&mut self) -> u64 {
        self.0 += 1;
        self.0
    }
}
