//! Troupe's engine. It coordinates agents, in teams and in chats, and performs no I/O: the time is an argument,
//! and what must be stored or done comes back as data. [`Engine`] documents how to drive it.
//!
//! [`settings`] builds a config, [`calls`] makes requests, and [`view`] has what they show. Most programs
//! want `troupe-runtime` too, which adds storage, a clock and a test harness.
//!
//! What this documentation does not show is for Troupe's own crates, and may change.

#![forbid(unsafe_code)]

mod api;
mod base;
mod chat;
mod engine;
mod feature;
#[cfg(test)]
mod generated;
mod handoff;
mod openclaw;
mod protocol;
mod rooms;
mod store;
mod switching;
mod teams;

pub use api::{calls, settings};
#[doc(hidden)]
pub use base::chat_text::{as_chat_text, without_controls};
pub use base::json::parse_document;
#[doc(hidden)]
pub use base::json::parse_request;
#[doc(hidden)]
pub use base::limits::{
    COMMAND_OUTPUT_BYTES as MAX_COMMAND_OUTPUT_BYTES, CONFIG_BYTES as MAX_CONFIG_BYTES,
    REQUEST_BYTES as MAX_REQUEST_BYTES,
};
pub use base::problem::{Problem, Severity};
pub use base::refusal::{Refusal, RefusalKind};
#[doc(hidden)]
pub use base::text::tail;
pub use base::time::Timestamp;
pub use engine::config::Config;
pub use engine::{Engine, Input, Outcome, Progress, Saving};
#[doc(hidden)]
pub use engine::{rehearsal, stored};
pub use feature::{ConfigFiles, NoFiles};
#[doc(hidden)]
pub use openclaw::{doctor, import, setup};
pub use protocol::view;
pub use protocol::{
    Attached, Attachment, Attempt, Button, ButtonStyle, CheckOutcome, CliKind, CliLaunch, Effect, Given,
    Grant, Heard, HistoryPost, HistoryQuery, Launch, Message, NoticeKind, Origin, OutFile, PostOutcome,
    Pressed, Pruned, Request, SaidOutcome, ToolCall, ToolDefinition, Turn, TurnOutcome, Verdict, WakeReason,
};
#[doc(hidden)]
pub use protocol::{FILES_TOOL, git, kept_files};
#[doc(hidden)]
pub use store::copies;
pub use store::saves::SharedFile;
pub use store::storage;
pub use teams::config::folders::{AgentSpec, TeamDefinition, TeamSource};
