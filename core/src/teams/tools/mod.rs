//! The tools that models call: what each is offered, and how its arguments are read into a command.
//!
//! Each tool's file has its schema, its examples and its reading. The doc comments of a schema's fields become
//! descriptions, and every word of them is paid for in every turn.

mod declaration;
mod files;
mod inbox;
mod intent;
mod member;
mod memory;
mod offer;
mod run;
mod send;
mod task;

use serde_json::Value;

pub(crate) use offer::offered_tools;
pub(super) use task::TOOL as TASK_TOOL;

use crate::base::refusal::Result;
use crate::feature::tools::{Tool, typed};
use crate::protocol::{Command, FILES_TOOL, MEMBER_TOOL};

pub(crate) static TOOLS: [Tool; 7] =
    [run::TOOL, task::TOOL, memory::TOOL, send::TOOL, inbox::TOOL, member::TOOL, files::TOOL];

/// The command that a call means. Its arguments have been fitted to the tool's schema.
pub(crate) fn read_call(tool: &str, args: Value) -> Result<Command> {
    let (about, command) = match tool {
        "team_run" => run::read(typed(args)?),
        "team_task" => task::read(typed(args)?)?,
        "team_memory" => memory::read(typed(args)?),
        "team_send" => send::read(typed(args)?),
        MEMBER_TOOL => member::read(typed(args)?),
        FILES_TOOL => files::read(typed(args)?)?,
        _ => inbox::read(typed(args)?)?,
    };
    Ok(Command::Team(about, command))
}
