//! Hand-offs between bots.
//!
//! A bot that hands work to another opens a *chain* and is its *initiator*. Each hand-off is a
//! *stage* of it, which the receiver works on in a session of its own, and may hand on from.
//!
//! [`commands`] first puts a call to [`access`], which only reads. [`stages`] then makes the change, with
//! [`turns`] to wake an agent and [`posts`] to tell the chat. [`chains`] and [`echoes`] each own a table, the first of them in [`live`].

mod access;
mod args;
mod caller;
mod chain;
mod chains;
mod commands;
mod config;
mod echoes;
mod files;
mod hearing;
mod identity;
mod live;
mod offer;
mod policy;
mod posts;
mod prose;
mod stages;
mod turns;
mod tx;

pub(crate) use args::{DECLARATION, TOOL, read_call};
pub(crate) use commands::dispatch;
pub(crate) use config::{Handoff, HandoffSpec, Settings};
pub(crate) use hearing::Voice;
pub(crate) use offer::offered_tool;
pub(crate) use tx::{State, Tx};
