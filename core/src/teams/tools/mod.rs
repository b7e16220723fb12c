//! The tools that models call.

mod activity;
mod args;
mod documents;
mod inbox;
mod intent;
mod list;
mod member;
mod memory;
mod moves;
mod offer;
mod output;
mod run;
mod send;
mod task;
mod turn_end;
mod update;

use serde_json::Value;

pub(super) use args::TaskSpec;
pub(super) use documents::{admitted_type, document_key};
pub(crate) use list::TOOLS;
pub(super) use memory::check_key;
pub(crate) use offer::offered_tools;

use super::tx::Tx;
use crate::base::page;
use crate::base::refusal::Result;
use crate::feature::tools::{required, typed};
use crate::protocol::{MEMBER_TOOL, Origin};

impl Tx<'_> {
    pub fn call_tool(&mut self, origin: &Origin, tool: &str, args: Value) -> Result<Value> {
        let args = self.config.tools.normalize(tool, args)?;
        let mut reply = match tool {
            "team_run" => self.team_run_tool(origin, &typed(args)?),
            "team_task" => self.team_task_tool(origin, typed(args)?),
            "team_memory" => self.team_memory_tool(origin, &typed(args)?),
            "team_send" => self.team_send_tool(origin, &typed(args)?),
            MEMBER_TOOL => self.team_member_tool(origin, &typed(args)?),
            _ => self.team_inbox_tool(origin, &typed(args)?),
        }?;
        reply["question"] = self.question_waiting_for(origin).into();
        page::drop_empty_fields(&mut reply);
        Ok(reply)
    }
}
