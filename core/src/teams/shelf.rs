//! The part of a team's values and documents that one caller has. Each chat has its own under a key, and so
//! has each live run, so that none reads or overwrites another's.

use std::cmp::Reverse;
use std::iter::from_fn;

use super::ids::RunId;
use super::state::{Document, Entry, Run, Slot};
use super::tx::Tx;
use crate::base::name::Name;
use crate::base::time::Timestamp;
use crate::chat::rights::{Asker, Home};
use crate::store::table::{Groups, Row, Table};

pub(super) struct Shelf {
    pub team: Name,
    /// In the order in which they are searched. What is written goes to the first.
    homes: Vec<Home>,
    run: Option<RunId>,
    has_all: bool,
}

/// A value or a document.
pub(super) trait Shelved: Row<Key = (Name, Slot)> {
    fn slots(index: &Self::Index) -> &Groups<Name, Slot>;
    fn slot(&self) -> &Slot;
    fn updated_at(&self) -> Timestamp;
    fn has_expired(&self, _now: Timestamp) -> bool {
        false
    }
}

impl Shelved for Entry {
    fn slots(index: &Self::Index) -> &Groups<Name, Slot> {
        &index.team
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

impl Shelved for Document {
    fn slots(index: &Self::Index) -> &Groups<Name, Slot> {
        &index.team
    }

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn updated_at(&self) -> Timestamp {
        self.updated_at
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

    fn versions<'t, R: Shelved>(&self, table: &'t Table<R>, key: &str) -> impl Iterator<Item = &'t R> {
        let slots = R::slots(table.by()).iter_from(&self.team, Slot::first(key));
        slots.take_while(move |slot| slot.key == key).map(|slot| &table[&(self.team.clone(), slot.clone())])
    }
}

impl Tx<'_> {
    pub(super) fn shelved<'t, R: Shelved>(
        &self,
        table: &'t Table<R>,
        shelf: &Shelf,
        key: &str,
    ) -> Option<&'t R> {
        self.nearest(shelf, shelf.versions(table, key))
    }

    /// The run's own, else the nearest home's latest.
    fn nearest<'t, R: Shelved>(&self, shelf: &Shelf, versions: impl Iterator<Item = &'t R>) -> Option<&'t R> {
        let readable =
            versions.filter(|row| shelf.has(&row.slot().home) && !row.has_expired(self.ledger.now));
        readable.min_by_key(|row| {
            let Slot { home, run, .. } = row.slot();
            let distance = shelf.homes.iter().position(|own| own == home).unwrap_or(usize::MAX);
            (distance, run.is_none() || *run != shelf.run, Reverse((row.updated_at(), *run)))
        })
    }

    /// One for each key, from `first` on.
    pub(super) fn all_shelved<'t, R: Shelved>(
        &'t self,
        table: &'t Table<R>,
        shelf: &'t Shelf,
        first: &str,
    ) -> impl Iterator<Item = &'t R> + use<'t, R> {
        let mut slots = R::slots(table.by()).iter_from(&shelf.team, Slot::first(first)).peekable();
        let of_next_key = move || {
            let key = &slots.peek().copied()?.key;
            let same = from_fn(|| slots.next_if(|slot| slot.key == *key));
            Some(self.nearest(shelf, same.map(|slot| &table[&(shelf.team.clone(), slot.clone())])))
        };
        from_fn(of_next_key).flatten()
    }

    /// What goes when this slot's key is written or deleted in its home. One run spares another live run's.
    pub(super) fn displaced<R: Shelved>(&self, table: &Table<R>, shelf: &Shelf, slot: &Slot) -> Vec<R> {
        let is_spared = |other: &Slot| shelf.run.is_some() && self.other_live_run(shelf, other).is_some();
        let versions = shelf.versions(table, &slot.key);
        versions.filter(|row| row.slot().home == slot.home && !is_spared(row.slot())).cloned().collect()
    }

    /// The run that wrote it, if that is still under way and is not the shelf's.
    pub(super) fn other_live_run(&self, shelf: &Shelf, slot: &Slot) -> Option<RunId> {
        self.live_writer(&shelf.team, slot).filter(|_| slot.run != shelf.run)
    }

    /// The run that wrote it, or that goes on from that one, if it is under way.
    pub(super) fn live_writer(&self, team: &Name, slot: &Slot) -> Option<RunId> {
        let writer = slot.run?;
        let mut later = self.state.runs.by().working.iter_from(team, writer);
        later.find(|run| self.state.runs[run].first_id() == writer).copied()
    }
}
