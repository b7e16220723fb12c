//! What a team keeps between runs: messages, events, entries, documents and learnings.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Author, Seat};
use crate::base::name::Name;
use crate::base::reading::is_bare_thanks;
use crate::base::text::Text;
use crate::base::time::Timestamp;
use crate::chat::rights::Home;
pub(crate) use crate::protocol::teams::tasks::LearningCategory;
use crate::store::table::{Groups, Row};
use crate::teams::ids::{AttemptId, RunId, TaskId};

/// Implements the keys of a row that is found by its serial number.
macro_rules! keyed_by_serial {
    () => {
        type Key = u64;

        fn key(&self) -> u64 {
            self.serial
        }

        fn storage_key(&self) -> String {
            self.serial.to_string()
        }
    };
}

/// Implements the keys of a row that is found by its team and slot.
macro_rules! keyed_by_team_and_slot {
    () => {
        type Key = (Name, Slot);

        fn key(&self) -> Self::Key {
            (self.team.clone(), self.slot.clone())
        }

        fn storage_key(&self) -> String {
            format!("{}/{}", self.team.folded(), self.slot.storage_key())
        }
    };
}

/// A key, as one chat and one run have it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Slot {
    pub key: String,
    #[serde(default, skip_serializing_if = "Home::is_gateways")]
    pub home: Home,
    /// The run whose member wrote it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<RunId>,
}

impl Slot {
    /// The gateway's own, which comes before every other with this key.
    pub fn first(key: impl Into<String>) -> Self {
        Self { key: key.into(), home: Home::GATEWAY, run: None }
    }

    /// No key holds a tab.
    fn storage_key(&self) -> String {
        match (self.home.is_gateways(), self.run) {
            (true, None) => self.key.clone(),
            (_, run) => format!("{}\t{}\t{}", self.key, run.map_or(0, |run| run.0), self.home.as_str()),
        }
    }
}

/// An unread message. A read one is deleted.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Message {
    pub serial: u64,
    pub team: Name,
    pub run: RunId,
    #[serde(default, skip_serializing_if = "Home::is_gateways")]
    pub home: Home,
    pub from: Name,
    pub to: Name,
    pub text: Text,
    pub sent_at: Timestamp,
    /// Sent to this member alone, and more than thanks.
    pub direct: bool,
    /// The attempt whose briefing showed it. It counts as read if that turn ends well.
    pub shown_in: Option<AttemptId>,
    /// It is too long for a briefing, and one has shown its start.
    pub previewed: bool,
}

impl Message {
    /// Whether its reader should see it before handing in.
    pub fn may_correct(&self, is_from_lead: bool) -> bool {
        (self.direct || is_from_lead) && !is_bare_thanks(&self.text, self.to.as_str())
    }
}

#[derive(Default)]
pub(crate) struct MessageIndex {
    pub inbox: Groups<Seat, u64>,
    pub shown_in: Groups<AttemptId, u64>,
}

impl Row for Message {
    const KIND: &'static str = "message";
    type Index = MessageIndex;
    keyed_by_serial!();

    fn index(&self, index: &mut MessageIndex, present: bool) {
        index.inbox.set((self.team.clone(), self.to.clone()), self.serial, present);
        if let Some(attempt) = self.shown_in {
            index.shown_in.set(attempt, self.serial, present);
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Event {
    pub serial: u64,
    pub team: Name,
    pub run: RunId,
    #[serde(default, skip_serializing_if = "Home::is_gateways")]
    pub home: Home,
    pub topic: Name,
    pub from: Name,
    pub text: Text,
    pub data: Option<Text>,
    pub sent_at: Timestamp,
}

impl Row for Event {
    const KIND: &'static str = "event";
    type Index = Groups<(Name, Home), u64>;
    keyed_by_serial!();

    fn index(&self, by_home: &mut Self::Index, present: bool) {
        by_home.set((self.team.clone(), self.home.clone()), self.serial, present);
    }
}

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
    pub team: Groups<Name, Slot>,
    pub home: Groups<(Name, Home), Slot>,
    pub expiry: Groups<Name, (Timestamp, Slot)>,
}

impl Row for Entry {
    const KIND: &'static str = "entry";
    type Index = EntryIndex;
    keyed_by_team_and_slot!();

    fn index(&self, index: &mut EntryIndex, present: bool) {
        index.team.set(self.team.clone(), self.slot.clone(), present);
        index.home.set((self.team.clone(), self.slot.home.clone()), self.slot.clone(), present);
        if let Some(at) = self.expires_at {
            index.expiry.set(self.team.clone(), (at, self.slot.clone()), present);
        }
    }
}

/// A document's description. Its body is in the archive, under the same key.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Document {
    pub team: Name,
    #[serde(flatten)]
    pub slot: Slot,
    pub content_type: String,
    pub size_bytes: usize,
    pub written_by: Author,
    pub updated_at: Timestamp,
}

#[derive(Default)]
pub(crate) struct DocumentIndex {
    pub team: Groups<Name, Slot>,
    pub pool_bytes: BTreeMap<(Name, Home), usize>,
}

impl Row for Document {
    const KIND: &'static str = "document";
    type Index = DocumentIndex;
    keyed_by_team_and_slot!();

    fn index(&self, index: &mut DocumentIndex, present: bool) {
        index.team.set(self.team.clone(), self.slot.clone(), present);
        let used = index.pool_bytes.entry((self.team.clone(), self.slot.home.clone())).or_default();
        *used = if present { *used + self.size_bytes } else { *used - self.size_bytes };
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Learning {
    pub serial: u64,
    pub team: Name,
    pub run: RunId,
    #[serde(default, skip_serializing_if = "Home::is_gateways")]
    pub home: Home,
    pub task: TaskId,
    pub category: LearningCategory,
    pub content: Text,
    /// What the task was about, which helps to find similar ones.
    pub subject: Text,
    pub confidence: f64,
    pub source: LearningSource,
    /// The key that it had in another plugin. Its run and task are then number 0, which none has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported_key: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LearningSource {
    /// A member put it as a lesson.
    Stated,
    Result,
    Failure,
}

impl Learning {
    pub const KEY_PREFIX: &str = "learnings:";

    /// The key that `team_memory` reads and deletes it by.
    pub fn memory_key(&self) -> String {
        let own = || format!("{}{}:{}", Self::KEY_PREFIX, self.category.as_str(), self.task);
        self.imported_key.clone().unwrap_or_else(own)
    }
}

impl Row for Learning {
    const KIND: &'static str = "learning";
    type Index = Groups<Name, u64>;
    keyed_by_serial!();

    fn index(&self, by_team: &mut Self::Index, present: bool) {
        by_team.set(self.team.clone(), self.serial, present);
    }
}

/// What is known about a team as a whole.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TeamRecord {
    pub team: Name,
    pub last_ended_run: Option<RunId>,
    /// When the newest event that fell out of the backlog was sent.
    pub events_dropped_until: Option<Timestamp>,
    /// The members that a person has stopped.
    #[serde(default)]
    pub held: BTreeSet<Name>,
}

impl TeamRecord {
    pub fn new(team: Name) -> Self {
        Self { team, last_ended_run: None, events_dropped_until: None, held: BTreeSet::new() }
    }
}

impl Row for TeamRecord {
    const KIND: &'static str = "team";
    type Key = Name;
    type Index = ();

    fn key(&self) -> Name {
        self.team.clone()
    }

    fn storage_key(&self) -> String {
        self.team.folded().to_owned()
    }

    fn index(&self, (): &mut (), _: bool) {}
}
