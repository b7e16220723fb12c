//! What goes into the engine and what comes out. The wrapper's types are generated from these.
//!
//! A program that embeds Troupe is its host. It sends [requests](#requests), carries out [effects](#effects),
//! and reads [views](#views). In C and in `troupe simulate` all three are JSON. Later releases may add kinds
//! and fields, which a host can ignore unless its config uses the feature that they are for.

mod activity;
mod actor;
mod attempt;
mod buttons;
mod command;
mod command_reply;
mod diff;
mod effect;
mod files_in;
mod files_out;
pub mod git;
pub(crate) mod handoff;
pub(crate) mod imported;
pub mod kept_files;
mod launch;
mod message;
mod origin;
mod outcome;
mod reply;
mod request;
mod status;
pub(crate) mod teams;
mod tool;
mod tool_call;
pub mod view;

pub use activity::Activity;
pub(crate) use actor::{Actor, Role};
pub use attempt::Attempt;
pub use buttons::{Button, ButtonStyle, Heard, Pressed};
pub use command::BuiltCommand;
pub(crate) use command::{Command, PostsCommand, SwitchCommand};
pub(crate) use command_reply::{CommandReply, ProcessFact, ProcessQuery};
pub use effect::{Effect, Given, NoticeKind, WakeReason};
pub use files_in::{Attached, Attachment};
pub use files_out::OutFile;
pub use launch::{CliKind, CliLaunch, Grant, Launch};
pub use message::{HistoryPost, HistoryQuery, Message, SaidOutcome, Turn, Verdict};
pub use origin::Origin;
pub use outcome::{CheckOutcome, PostOutcome, TurnOutcome};
pub(crate) use reply::Reply;
pub use reply::{Done, Words};
pub use request::{Pruned, Request};
pub use status::{DeliverableKind, RunStatus, TaskStatus};
pub use tool::{FILES_TOOL, ToolDefinition};
pub(crate) use tool::{HANDOFF_TOOL, MEMBER_TOOL, TOOL_NAMES, tool_names};
pub use tool_call::ToolCall;
