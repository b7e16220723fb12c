//! The part of a team's values and documents that one caller has. Each chat has its own under a key, and so
//! has each live run, so that none reads or overwrites another's.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::iter::from_fn;

use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::base::ids::RunId;
use crate::base::limits::KEY_CHARS;
use crate::base::name::Name;
use crate::base::refusal::{Result, refuse};
use crate::base::text::is_longer_than;
use crate::base::time::Timestamp;
use crate::chat::rights::{Asker, Home};
use crate::store::table::{Groups, Row, Table};
use crate::teams::runs::{Run, Runs};

/// A key, as one chat and one run have it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Slot {
    pub key: String,
    #[serde(default, skip_serializing_if = "Home::is_gateways")]
    pub home: Home,
    /// The run whose member wrote it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<RunId>,
}

impl Slot {
    /// The gateway's own, which comes before every other with this key.
    pub fn first(key: impl Into<String>) -> Self {
        Self { key: key.into(), home: Home::GATEWAY, run: None }
    }

    /// No key holds a tab.
    pub(super) fn storage_key(&self) -> String {
        match (self.home.is_gateways(), self.run) {
            (true, None) => self.key.clone(),
            (_, run) => format!("{}\t{}\t{}", self.key, run.map_or(0, |run| run.0), self.home.as_str()),
        }
    }
}

/// The form in which two keys are equal if they are the same letters, however those were typed. Case counts,
/// and so does the difference between `m²` and `m2`.
pub(crate) fn composed(key: &str) -> Cow<'_, str> {
    if is_nfc(key) { key.into() } else { key.nfc().collect::<String>().into() }
}

/// The slots of a store.
#[derive(Default)]
pub(crate) struct SlotIndex {
    team: Groups<Name, Slot>,
    /// Those whose key is not in its [`composed`] form, under that form.
    decomposed: Groups<(Name, String), Slot>,
}

impl SlotIndex {
    pub(super) fn set(&mut self, team: &Name, slot: &Slot, present: bool) {
        self.team.set(team.clone(), slot.clone(), present);
        if let Cow::Owned(key) = composed(&slot.key) {
            self.decomposed.set((team.clone(), key), slot.clone(), present);
        }
    }
}

pub(crate) fn check_key(key: &str) -> Result<&str> {
    // One composed character is at most four.
    let is_long = |most| is_longer_than(key, most);
    if is_long(4 * KEY_CHARS)
        || (is_long(KEY_CHARS) && is_longer_than(&composed(key), KEY_CHARS))
        || key.contains(char::is_control)
    {
        refuse!(Invalid, "A key is one line of at most {KEY_CHARS} characters. Choose a shorter one.");
    }
    Ok(key)
}

pub(crate) struct Shelf {
    pub team: Name,
    /// In the order in which they are searched. What is written goes to the first.
    homes: Vec<Home>,
    run: Option<RunId>,
    has_all: bool,
}

/// A value or a document.
pub(crate) trait Shelved: Row<Key = (Name, Slot)> {
    fn slots(index: &Self::Index) -> &SlotIndex;
    fn slot(&self) -> &Slot;
    fn updated_at(&self) -> Timestamp;
    fn has_expired(&self, _now: Timestamp) -> bool {
        false
    }
}

impl Shelf {
    pub fn of_gateway(team: &Name) -> Self {
        Self { team: team.clone(), homes: vec![Home::GATEWAY], run: None, has_all: false }
    }

    pub fn of_members(run: &Run) -> Self {
        Self {
            team: run.team.clone(),
            homes: run.readable_homes(),
            run: Some(run.first_id()),
            has_all: false,
        }
    }

    pub fn of_person(team: &Name, asker: Asker<'_>) -> Self {
        Self { team: team.clone(), homes: asker.readable(), run: None, has_all: asker.sees_all() }
    }

    /// What a person has of a run's: what it stores, and not all that its sender let it read.
    pub fn of_visitor(run: &Run, asker: Asker<'_>) -> Self {
        match run.home() {
            home if home.is_gateways() && !asker.keeps_gateway() => Self::of_person(&run.team, asker),
            home => Self { homes: vec![home], ..Self::of_members(run) },
        }
    }

    pub fn has(&self, home: &Home) -> bool {
        self.has_all || self.homes.contains(home)
    }

    pub fn slot(&self, key: &str) -> Slot {
        Slot { key: key.to_owned(), home: self.homes[0].clone(), run: self.run }
    }

    /// The key may be in any Unicode form. A home that has it in several gives the one that was asked for.
    pub fn find<'t, R: Shelved>(&self, table: &'t Table<R>, key: &str, now: Timestamp) -> Option<&'t R> {
        let composed = composed(key);
        let decomposed = R::slots(table.by()).decomposed.iter(&(self.team.clone(), composed.to_string()));
        let decomposed = decomposed.map(|slot| &table[&(self.team.clone(), slot.clone())]);
        self.nearest(self.versions(table, &composed).chain(decomposed), key, now)
    }

    /// Where to write a key: under the spelling that it has, if it is there.
    pub fn slot_in<R: Shelved>(&self, table: &Table<R>, key: &str, now: Timestamp) -> Slot {
        self.slot(self.find(table, key, now).map_or(key, |row| &row.slot().key))
    }

    /// One for each key, from `first` on.
    pub fn all<'t, R: Shelved>(
        &'t self,
        table: &'t Table<R>,
        first: &str,
        now: Timestamp,
    ) -> impl Iterator<Item = &'t R> + use<'t, R> {
        let mut slots = R::slots(table.by()).team.iter_from(&self.team, Slot::first(first)).peekable();
        let of_next_key = move || {
            let key = &slots.next()?.key;
            while slots.next_if(|slot| slot.key == *key).is_some() {}
            Some(self.find(table, key, now).filter(|row| row.slot().key == *key))
        };
        from_fn(of_next_key).flatten()
    }

    /// What goes when this slot's key is written or deleted in its home. One run spares another live run's.
    pub fn displaced<R: Shelved>(&self, table: &Table<R>, slot: &Slot, runs: &Runs) -> Vec<R> {
        let is_spared = |other: &Slot| self.run.is_some() && self.other_live_run(other, runs).is_some();
        let versions = self.versions(table, &slot.key);
        versions.filter(|row| row.slot().home == slot.home && !is_spared(row.slot())).cloned().collect()
    }

    /// The run that wrote it, if that is still under way and is not the shelf's.
    pub fn other_live_run(&self, slot: &Slot, runs: &Runs) -> Option<RunId> {
        runs.live_heir(&self.team, slot.run?).filter(|_| slot.run != self.run)
    }

    /// The run's own, else the nearest home's latest.
    fn nearest<'t, R: Shelved>(
        &self,
        versions: impl Iterator<Item = &'t R>,
        asked: &str,
        now: Timestamp,
    ) -> Option<&'t R> {
        let readable = versions.filter(|row| self.has(&row.slot().home) && !row.has_expired(now));
        readable.min_by_key(|row| {
            let Slot { key, home, run } = row.slot();
            let distance = self.homes.iter().position(|own| own == home).unwrap_or(usize::MAX);
            (distance, key != asked, run.is_none() || *run != self.run, Reverse((row.updated_at(), *run)))
        })
    }

    fn versions<'t, R: Shelved>(&self, table: &'t Table<R>, key: &str) -> impl Iterator<Item = &'t R> {
        let slots = R::slots(table.by()).team.iter_from(&self.team, Slot::first(key));
        slots.take_while(move |slot| slot.key == key).map(|slot| &table[&(self.team.clone(), slot.clone())])
    }
}
