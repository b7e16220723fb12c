//! Builders and typed calls, for programs that embed the engine.

pub mod calls;
mod engine;
pub mod settings;
