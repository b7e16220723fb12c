//! What models and people read. Nothing here decides anything.

mod board;
mod briefing;
mod instructions;
mod members;
pub(super) mod notices;
