//! Providers that serve no turns for now.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::ids::AttemptId;
use crate::base::reading::Trouble;
use crate::base::text::Text;
use crate::base::time::Timestamp;
use crate::store::alarms::{Alarm, Alarms};
use crate::store::table::{Groups, Row, Table, read_only};
use crate::teams::config::Supply;
use crate::teams::terms::Job;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Outage {
    pub supply: Supply,
    pub trouble: Trouble,
    /// The provider's words.
    pub cause: Text,
    /// The turn that found it, and the probes since.
    pub failures: u32,
    pub phase: Phase,
    /// It is long enough to tell of.
    pub is_serious: bool,
    /// At some point it was a bad key or an empty balance.
    pub needed_a_person: bool,
    /// The chats that have been told.
    pub told: BTreeSet<String>,
    /// Work that may itself be what the provider fails on. Other work is probed with first.
    pub suspects: Vec<Job>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    Waiting(Alarm),
    /// The next turn that is no suspect's is the probe. With none, the alarm rings at once.
    Choosing(Alarm),
    /// Since then, the next turn is the probe.
    Open(Timestamp),
    /// If the probe has not failed when the alarm rings, the provider is back.
    Probing(AttemptId, Alarm),
}

impl Outage {
    pub fn takes_a_probe(&self) -> bool {
        matches!(self.phase, Phase::Choosing(_) | Phase::Open(_))
    }

    pub fn passes_over(&self, job: &Job) -> bool {
        matches!(self.phase, Phase::Choosing(_)) && self.suspects.contains(job)
    }

    pub fn open_since(&self) -> Option<Timestamp> {
        if let Phase::Open(since) = self.phase { Some(since) } else { None }
    }

    pub fn next_try(&self) -> Option<Timestamp> {
        if let Phase::Waiting(alarm) = self.phase { Some(alarm.at) } else { None }
    }
}

#[derive(Default)]
pub(crate) struct OutageIndex {
    pub alarms: Alarms<Supply>,
    pub probed_by: Groups<AttemptId, Supply>,
}

impl Row for Outage {
    const KIND: &'static str = "outage";
    type Key = Supply;
    type Index = OutageIndex;

    fn key(&self) -> Supply {
        self.supply.clone()
    }

    fn storage_key(&self) -> String {
        serde_json::to_string(&self.supply).expect("a supply is plain data")
    }

    fn index(&self, index: &mut OutageIndex, present: bool) {
        if let Phase::Waiting(alarm) | Phase::Choosing(alarm) | Phase::Probing(_, alarm) = self.phase {
            index.alarms.set(Some(alarm), self.key(), present);
        }
        if let Phase::Probing(attempt, _) = self.phase {
            index.probed_by.set(attempt, self.key(), present);
        }
    }
}

#[derive(Default)]
pub(crate) struct Outages(Table<Outage>);

read_only!(Outages, Outage);

impl Outages {
    pub fn put(&mut self, outage: Outage) {
        self.0.put(outage);
    }

    pub fn set_phase(&mut self, supply: &Supply, phase: Phase) {
        self.0.update(supply, |outage| outage.phase = phase);
    }

    pub fn note_told(&mut self, supply: &Supply, chat: String) {
        self.0.update(supply, |outage| outage.told.extend([chat]));
    }

    pub fn end(&mut self, supply: &Supply) {
        self.0.remove(supply);
    }
}
