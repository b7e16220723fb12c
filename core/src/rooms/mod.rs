//! Turn-taking between the bots that share a room.
//!
//! Each message opens a *round*, with a *seat* for every companion, in the order that they may speak.
//! A bot's copy of the message fills its seat, and the seats are let go as those ahead finish.

mod arrival;
mod briefing;
mod chatter;
mod config;
mod follow_ups;
mod pacing;
mod remarks;
mod round;
mod seating;
mod talk;
mod tx;
mod unanswered;

pub(crate) use config::{Turns, TurnsSpec, hide_malformed_token};
pub(crate) use tx::{State, Tx};
