//! Turns that Troupe has stopped, and whose cost the host has yet to report. Their run may be archived by then.

use serde::{Deserialize, Serialize};

use crate::base::ids::{AttemptId, RunId};
use crate::base::name::Name;
use crate::base::time::Timestamp;
use crate::protocol::view::TurnRecord;
use crate::store::table::{Row, Table, read_only};

/// After a crash no report comes at all.
const AWAITED_MS: u64 = 3_600_000;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct UnreportedTurn {
    pub attempt: AttemptId,
    /// Its number in its attempt.
    pub turn: u32,
    pub run: RunId,
    pub record: Option<TurnRecord>,
    pub team: Name,
    pub member: Name,
    pub is_spawned: bool,
    pub stopped_at: Timestamp,
}

impl Row for UnreportedTurn {
    const KIND: &'static str = "unreported_turn";
    type Key = AttemptId;
    type Index = ();

    fn key(&self) -> AttemptId {
        self.attempt
    }

    fn storage_key(&self) -> String {
        self.attempt.to_string()
    }

    fn index(&self, (): &mut (), _: bool) {}
}

#[derive(Default)]
pub(crate) struct UnreportedTurns(Table<UnreportedTurn>);

read_only!(UnreportedTurns, UnreportedTurn);

impl UnreportedTurns {
    pub fn add(&mut self, turn: UnreportedTurn) {
        let stale = self.rows().take_while(|old| turn.stopped_at.0.abs_diff(old.stopped_at.0) > AWAITED_MS);
        Vec::from_iter(stale.map(Row::key)).iter().for_each(|attempt| self.0.remove(attempt));
        self.0.put(turn);
    }

    pub fn take(&mut self, attempt: AttemptId, number: u32) -> Option<UnreportedTurn> {
        let turn = self.get(&attempt).filter(|it| it.turn == number)?.clone();
        self.0.remove(&attempt);
        Some(turn)
    }
}
