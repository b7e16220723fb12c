//! Hand-offs between bots.
//!
//! A bot that hands work to another opens a *chain* and is its *initiator*. Each hand-off is a
//! *stage* of it, which the receiver works on in a session of its own, and may hand on from.

mod args;
mod chain;
mod commands;
mod config;
mod files;
mod hearing;
mod history;
mod identity;
mod lookup;
mod policy;
mod posts;
mod progress;
mod prose;
mod questions;
mod relay;
mod send;
mod standstill;
mod tool;
mod tx;

pub(crate) use args::{DECLARATION, TOOL, read_call};
pub(crate) use commands::dispatch;
pub(crate) use config::{Handoff, HandoffSpec, Settings};
pub(crate) use hearing::Voice;
pub(crate) use tool::offered_tool;
pub(crate) use tx::{State, Tx};
