//! What the teams have used in each day and month. Only this folder writes that.

mod totals;
mod unreported;

pub(crate) use totals::Totals;
pub(crate) use unreported::{UnreportedTurn, UnreportedTurns};
