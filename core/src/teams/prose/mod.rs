//! What models and people read. Nothing here decides anything.

mod account;
mod bare;
pub(super) mod board;
mod briefing;
mod instructions;
mod members;
mod news;
pub(super) mod notices;
pub(super) mod pages;
mod results;
mod roster;
mod sections;
