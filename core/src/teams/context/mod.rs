//! What a rule is given to work with. It may read the whole [`World`], and its signature names each part that
//! it may change:
//!
//! ```text
//! fn retry<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), id: TaskId)
//! ```
//!
//! What else follows is done by the folders that react to its [`Event`]s, before the call that caused them returns.

mod budgets;
mod events;
mod journal;
mod lookup;
mod parts;
mod providers;
mod repository;
mod state;
mod world;

pub(crate) use budgets::Gauge;
pub(crate) use events::Event;
pub(crate) use journal::Journal;
pub(crate) use parts::{
    Context, DirectsHost, TakesTurns, WritesBranches, WritesCosts, WritesLearnings, WritesMail,
    WritesMembers, WritesRuns, WritesSchedules, WritesShelves, WritesTasks, WritesTeams, WritesTurns,
};
pub(crate) use state::State;
pub(crate) use world::World;
