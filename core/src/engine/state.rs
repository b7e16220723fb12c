//! The features' tables, which are stored or rolled back together.

use super::retention::Sweeps;
use crate::base::time::Uptime;
use crate::chat::Bots;
use crate::store::ledger::Ledger;
use crate::store::outbox::Outbox;
use crate::store::storage::Change;
use crate::store::table::AnyTable;
use crate::{handoff, rooms, switching, teams};

/// All that the engine holds in memory, besides its ledger.
#[derive(Default)]
pub(crate) struct State {
    pub(super) outbox: Outbox,
    pub(super) teams: teams::State,
    pub(super) switching: switching::State,
    pub(super) turns: rooms::State,
    pub(super) handoff: handoff::State,
    pub(super) bots: Bots,
    pub(super) sweeps: Sweeps,
}

impl State {
    pub fn tables(&mut self) -> impl Iterator<Item = &mut dyn AnyTable> {
        let own: [&mut dyn AnyTable; 3] = [&mut self.switching.switches, &mut self.bots, &mut self.sweeps];
        self.teams
            .tables()
            .into_iter()
            .chain(self.outbox.tables())
            .chain(own)
            .chain(self.turns.tables())
            .chain(self.handoff.tables())
    }

    pub fn table_of(&mut self, kind: &str) -> Option<&mut dyn AnyTable> {
        self.tables().find(|table| table.kinds().contains(&kind))
    }

    pub fn commit(&mut self, changes: &mut Vec<Change>) {
        self.tables().for_each(|table| table.commit(changes));
        self.switching.routed.commit();
    }

    pub fn roll_back(&mut self) {
        self.tables().for_each(AnyTable::roll_back);
        self.switching.routed.roll_back();
    }

    pub fn next_deadline(&self, ledger: &Ledger) -> Option<Uptime> {
        let of_teams = teams::next_deadline(&self.teams, ledger);
        let deadlines =
            [of_teams, self.turns.next_deadline(), self.handoff.next_deadline(), self.outbox.next_deadline()];
        deadlines.into_iter().chain([self.next_sweep(), self.next_edit()]).flatten().min()
    }

    pub fn next_edit(&self) -> Option<Uptime> {
        self.outbox.next_card().map(|(at, _)| at)
    }

    pub fn next_sweep(&self) -> Option<Uptime> {
        self.sweeps.get(&()).map(|sweep| sweep.due)
    }
}
