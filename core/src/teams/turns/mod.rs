//! What members owe turns for, the sessions in which they take them, and the outages that they wait out.
//! Only this folder writes those.
//! Who is woken, and when, is for `scheduling` to say.

mod duties;
mod duty;
mod outages;
mod rotations;
mod session;
mod sessions;

pub(crate) use duties::Duties;
pub(crate) use duty::{Duty, DutyState};
pub(crate) use outages::{Outage, Outages, Phase};
pub(crate) use rotations::Rotations;
#[cfg(test)]
pub(crate) use session::SPAWNED_SUFFIX;
pub(crate) use session::{Rank, Session};
pub(crate) use sessions::{Sessions, TURN_KIND, archived_turn, charged, turn_key};
