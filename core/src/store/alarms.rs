//! Waits for a time of day. Unlike a deadline, such a wait goes on while the engine is down.

use serde::{Deserialize, Serialize};

use super::ledger::Ledger;
use super::table::Groups;
use crate::base::time::{Timestamp, Uptime};

/// It rings at a time. If the clock is set back, it rings when it would have, so that nothing hangs.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Alarm {
    pub at: Timestamp,
    at_latest: Uptime,
}

impl Alarm {
    pub fn new(at: Timestamp, ledger: &Ledger) -> Self {
        Self { at, at_latest: ledger.uptime_at(at) }
    }
}

/// An index of the alarms in a table.
pub(crate) struct Alarms<K> {
    at: Groups<Timestamp, K>,
    at_latest: Groups<Uptime, K>,
}

impl<K> Default for Alarms<K> {
    fn default() -> Self {
        Self { at: Groups::default(), at_latest: Groups::default() }
    }
}

impl<K: Ord + Clone> Alarms<K> {
    pub fn set(&mut self, alarm: Option<Alarm>, key: K, present: bool) {
        if let Some(Alarm { at, at_latest }) = alarm {
            self.at.set(at, key.clone(), present);
            self.at_latest.set(at_latest, key, present);
        }
    }

    /// The next to ring, as a deadline.
    pub fn first(&self, ledger: &Ledger) -> Option<(Uptime, &K)> {
        let by_clock = self.at.first().map(|(at, key)| (ledger.uptime_at(*at), key));
        by_clock
            .into_iter()
            .chain(self.at_latest.first().map(|(at, key)| (*at, key)))
            .min_by_key(|(at, _)| *at)
    }
}
