//! The state that turn-taking works on, and the ids by which the host knows a turn.

use super::config::Turns;
use super::round::Round;
use super::talk::Talk;
use crate::base::time::Uptime;
use crate::chat::Bots;
use crate::protocol::Effect;
use crate::store::ledger::Ledger;
use crate::store::table::{AnyTable, Table};

#[derive(Default)]
pub(crate) struct State {
    pub(super) rounds: Table<Round>,
    pub(super) talks: Table<Talk>,
}

impl State {
    pub fn tables(&mut self) -> [&mut dyn AnyTable; 2] {
        [&mut self.rounds, &mut self.talks]
    }

    pub fn next_deadline(&self) -> Option<Uptime> {
        self.rounds.by().deadline.first().map(|(at, _)| *at)
    }
}

pub(crate) struct Tx<'a> {
    /// None while rooms take no turns.
    pub turns: Option<&'a Turns>,
    pub state: &'a mut State,
    pub bots: &'a mut Bots,
    pub ledger: &'a mut Ledger,
    pub effects: &'a mut Vec<Effect>,
}

impl Tx<'_> {
    pub(super) fn round_key(&self, round: u64) -> String {
        self.ledger.host_key(format_args!("m{round}"))
    }

    pub(super) fn turn_id(&self, round: u64, agent: &str) -> String {
        format!("{}-{agent}", self.round_key(round))
    }

    /// The round of a turn and its seat there, unless the round is over.
    pub(super) fn find_turn(&self, id: &str) -> Option<(&Round, usize)> {
        let (round, agent) = self.ledger.id_in(id)?.strip_prefix('m')?.split_once('-')?;
        let round = self.state.rounds.get(&round.parse().ok()?)?;
        Some((round, round.seat_of(agent)?))
    }
}
