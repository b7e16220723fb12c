//! Whose turn it is, where several runs need one member.

use serde::{Deserialize, Serialize};

use crate::base::ids::RunId;
use crate::store::table::{Row, Table, read_only};
use crate::teams::terms::Seat;

/// The member goes through the runs in their order, one turn for each.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Rotation {
    pub seat: Seat,
    pub last_served: RunId,
    /// Later runs wait for the next time round, or a stream of new ones would starve the old.
    pub newest: RunId,
}

impl Row for Rotation {
    const KIND: &'static str = "rotation";
    type Key = Seat;
    type Index = ();

    fn key(&self) -> Seat {
        self.seat.clone()
    }

    fn storage_key(&self) -> String {
        format!("{}/{}", self.seat.0.folded(), self.seat.1.folded())
    }

    fn index(&self, (): &mut (), _: bool) {}
}

#[derive(Default)]
pub(crate) struct Rotations(Table<Rotation>);

read_only!(Rotations, Rotation);

impl Rotations {
    /// `newest` is the last run that waits for the member now.
    pub fn note_served(&mut self, seat: &Seat, run: RunId, newest: RunId) {
        let under_way = self.get(seat).filter(|it| it.last_served < run && run <= it.newest);
        match under_way.map_or(newest, |it| it.newest) {
            newest if newest > run => self.0.put(Rotation { seat: seat.clone(), last_served: run, newest }),
            _ => self.0.remove(seat),
        }
    }
}
