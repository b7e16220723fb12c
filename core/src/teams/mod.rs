//! Teams: runs, their tasks, and the turns that members are woken for.
//!
//! A request changes tasks and runs through [`Tx`]. Tasks keep their *duties* (what some member
//! owes a turn for) in step, and when the request is done the scheduler turns duties into wakes.

mod access;
mod asking;
mod budget;
mod claims;
mod commands;
pub(crate) mod config;
mod ending;
mod escalation;
mod gates;
mod grants;
mod handing_in;
mod history;
mod holds;
mod ids;
mod importing;
mod learnings;
mod moves;
mod notifying;
mod planning;
mod prose;
mod recovery;
mod rework;
mod roster;
mod routing;
mod scheduler;
mod shelf;
mod slash;
mod spawning;
mod standstill;
mod starting;
mod state;
mod status;
mod telling;
mod timers;
mod tools;
mod turns;
mod tx;
mod views;
mod workspace;

pub(crate) use access::attempts;
pub(crate) use commands::call;
pub(crate) use config::{Member, Player, Settings, Spawning, Team, TeamSpec, Teams, member_folder};
pub(crate) use learnings::STATED_CHARS;
pub(crate) use slash::team_command;
#[cfg(test)]
pub(crate) use state::SPAWNED_SUFFIX;
pub(crate) use state::State;
#[cfg(test)]
pub(crate) use status::diagram;
pub(crate) use timers::next_timer;
pub(crate) use tools::{TOOLS, offered_tools, read_call};
pub(crate) use tx::Tx;
