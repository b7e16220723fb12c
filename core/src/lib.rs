//! Troupe's engine. It coordinates agents, in teams and in chats, and performs no I/O: the time is an argument,
//! and what must be stored or done comes back as data. [`Engine`] documents how to drive it.
//!
//! [`settings`] builds a config, [`calls`] makes requests, and [`view`] has what they show. Most programs
//! want `troupe-runtime` too, which adds storage, a clock and a test harness.
//!
//! What this documentation does not show is for Troupe's own crates, and may change.

#![forbid(unsafe_code)]

pub mod calls;
mod chat;
mod config;
#[cfg(test)]
mod defaults;
#[doc(hidden)]
pub mod doctor;
mod engine;
mod folders;
#[cfg(test)]
mod generated;
mod handoff;
#[doc(hidden)]
pub mod import;
mod json;
mod ledger;
mod limits;
mod name;
mod no_archive;
mod outbox;
mod page;
mod protocol;
mod reading;
mod refusal;
mod rights;
pub mod settings;
#[doc(hidden)]
pub mod setup;
mod shape;
mod step;
pub mod storage;
#[doc(hidden)]
pub mod stored;
mod switching;
mod table;
mod teams;
mod text;
mod time;
mod tools;
mod turns;
pub mod view;

pub use chat::{HistoryPost, HistoryQuery, Message, SaidOutcome, Turn, Verdict};
#[doc(hidden)]
pub use chat::{as_chat_text, without_controls};
pub use config::{Config, ConfigFiles, NoFiles, Problem, Severity};
pub use engine::{Engine, Outcome};
pub use folders::{AgentSpec, TeamDefinition, TeamSource};
pub use json::parse_document;
#[doc(hidden)]
pub use json::parse_request;
#[doc(hidden)]
pub use limits::{CONFIG_BYTES as MAX_CONFIG_BYTES, REQUEST_BYTES as MAX_REQUEST_BYTES};
pub use protocol::{
    Attempt, CheckOutcome, Effect, NoticeKind, Origin, PostOutcome, Pruned, Request, ToolDefinition,
    TurnOutcome, WakeReason,
};
pub use refusal::Refusal;
pub use teams::{CliKind, CliLaunch, Grant, Launch};
pub use time::Timestamp;
