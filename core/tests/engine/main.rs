//! The engine's rules, through its public interface and on virtual time.

mod asking;
mod attempts;
mod chats;
mod cli_members;
mod config;
mod deadlines;
mod dynamic;
mod gates;
mod harness;
mod learnings;
mod loose_calls;
mod loose_config;
mod memory;
mod messages;
mod permissions;
mod prompts;
mod questions;
mod recovery;
mod routing;
mod runs;
mod scheduling;
mod setup;
mod states;
#[path = "../support/mod.rs"]
mod support;
mod switching;
mod telling;
mod toolless;
mod transcripts;
mod turn_ends;
mod turns;
mod words;
mod workflows;
