//! What goes into the engine and what comes out. The wrapper's types are generated from these.

mod activity;
mod actor;
mod attempt;
mod command;
mod command_reply;
mod effect;
pub mod git;
pub(crate) mod handoff;
pub(crate) mod imported;
mod launch;
mod message;
mod origin;
mod outcome;
mod reply;
mod request;
mod status;
pub(crate) mod teams;
mod tool;
pub mod view;

pub use activity::Activity;
pub(crate) use actor::{Actor, Role};
pub use attempt::Attempt;
pub use command::BuiltCommand;
pub(crate) use command::{Command, PostsCommand, SwitchCommand};
pub(crate) use command_reply::{CommandReply, ProcessFact, ProcessQuery};
pub use effect::{Effect, NoticeKind, WakeReason};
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
