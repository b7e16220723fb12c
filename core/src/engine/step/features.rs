//! Lends each feature its own config and state for the length of a call.

use super::Step;
use crate::base::refusal::Result;
use crate::engine::state::State;
use crate::{handoff, rooms, switching, teams};

impl Step<'_> {
    pub(super) fn try_teams<T>(&mut self, work: impl FnOnce(&mut teams::Step<'_>) -> Result<T>) -> Result<T> {
        let State { teams, outbox, .. } = &mut *self.state;
        let mut step = teams::Step::new(self.config.for_teams(), teams, outbox, self.ledger, self.archive);
        let reply = work(&mut step)?;
        let (changes, effects) = step.finish();
        self.changes.extend(changes);
        self.effects.extend(effects);
        Ok(reply)
    }

    pub(super) fn teams(&mut self, work: impl FnOnce(&mut teams::Step<'_>)) {
        let infallible = |step: &mut teams::Step<'_>| {
            work(step);
            Ok(())
        };
        self.try_teams(infallible).unwrap_or_default();
    }

    pub(super) fn switching(&mut self) -> switching::Tx<'_> {
        switching::Tx {
            config: self.config.for_switching(),
            state: &mut self.state.switching,
            ledger: self.ledger,
        }
    }

    pub(super) fn handoff(&mut self) -> handoff::Tx<'_> {
        handoff::Tx {
            config: self.config.for_handoff(),
            state: &mut self.state.handoff,
            outbox: &mut self.state.outbox,
            bots: &mut self.state.bots,
            ledger: self.ledger,
            archive: self.archive,
            saves: self.saves,
            changes: &mut self.changes,
            effects: &mut self.effects,
        }
    }

    pub(super) fn turns(&mut self) -> rooms::Tx<'_> {
        rooms::Tx {
            turns: self.config.turns.valid(),
            state: &mut self.state.turns,
            bots: &mut self.state.bots,
            ledger: self.ledger,
            effects: &mut self.effects,
        }
    }
}
