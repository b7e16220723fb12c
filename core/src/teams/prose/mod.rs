//! What models and people read. Nothing here decides anything.

mod bare;
mod board;
mod briefing;
mod instructions;
mod members;
mod news;
pub(super) mod notices;
mod results;
mod roster;
mod sections;
