//! What members owe turns for, and the sessions in which they take them. Only this folder writes either.
//! Who is woken, and when, is for `scheduling` to say.

mod duties;
mod duty;
mod session;
mod sessions;

pub(crate) use duties::Duties;
pub(crate) use duty::{Duty, DutyState};
#[cfg(test)]
pub(crate) use session::SPAWNED_SUFFIX;
pub(crate) use session::{Rank, Session};
pub(crate) use sessions::{Sessions, TURN_KIND, turn_key};
