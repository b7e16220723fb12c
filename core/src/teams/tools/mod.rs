//! The tools that models call.

mod args;
mod documents;
mod inbox;
mod member;
mod memory;
mod moves;
mod output;
mod run;
mod send;
mod task;
mod update;

use serde_json::Value;

pub(super) use args::TaskSpec;
pub(super) use documents::{admitted_type, document_key};
pub(crate) use member::from_planck;
pub(super) use memory::check_key;

use super::config::{Team, Teams};
use super::state::{Rank, Session};
use super::tx::Tx;
use crate::config::Config;
use crate::config::host::is_generated_agent;
use crate::page;
use crate::protocol::{Origin, ToolDefinition};
use crate::refusal::Result;
use crate::shape::schema_of;
use crate::text::one_line;
use crate::tools::{required, tool_names, typed};

/// The tools that every member has.
pub(crate) const TOOL_NAMES: [&str; 5] = ["team_run", "team_task", "team_memory", "team_send", "team_inbox"];
/// The tool that only the orchestrator of a dynamic team has.
pub(crate) const MEMBER_TOOL: &str = "team_member";

/// In the order of [`TOOL_NAMES`], then that of [`MEMBER_TOOL`].
pub(crate) fn tool_schemas() -> [Value; 6] {
    [
        schema_of::<args::RunArgs>(),
        schema_of::<args::TaskArgs>(),
        schema_of::<args::MemoryArgs>(),
        schema_of::<args::SendArgs>(),
        schema_of::<args::InboxArgs>(),
        schema_of::<args::MemberArgs>(),
    ]
}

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

pub(crate) fn offered_tools(config: &Config, origin: &Origin) -> Vec<ToolDefinition> {
    let teams = &config.teams;
    let rank = origin.session.as_deref().and_then(Session::member_part).map(|part| Rank::split_off(part).1);
    let is_member = rank.is_some();
    let is_open = |team: &&Team| match is_member {
        true => team.members.iter().any(|member| member.agent.eq_ignore_ascii_case(&origin.agent)),
        false => team.admits_agent(origin),
    };
    let open: Vec<_> = teams.valid.iter().filter(is_open).collect();
    // The tool is how a user who asks for a disabled team learns what is wrong with it.
    let explains_errors = !is_member && !is_generated_agent(&origin.agent) && !teams.disabled.is_empty();
    let describe = |tool: &str| match tool {
        "team_run" if is_member && !open.is_empty() => Some(args::RUN_FOR_MEMBERS.to_owned()),
        "team_run" if !open.is_empty() || explains_errors => Some(run_description(&open, teams)),
        _ if open.is_empty() => None,
        "team_task" if is_member => Some(args::TASK_FOR_MEMBERS.to_owned()),
        "team_task" => Some(args::TASK_FOR_REQUESTERS.to_owned()),
        "team_memory" => open.iter().any(|team| team.memory.enabled).then(|| args::MEMORY.to_owned()),
        "team_send" if is_member => Some(args::SEND.to_owned()),
        "team_inbox" if is_member => Some(args::INBOX.to_owned()),
        MEMBER_TOOL if rank == Some(Rank::Spawner) => Some(args::MEMBER.to_owned()),
        _ => None,
    };
    tool_names().filter_map(|name| Some(config.tools.define(name, describe(name)?))).collect()
}

fn run_description(open: &[&Team], teams: &Teams) -> String {
    let valid = open.iter().map(|team| format!("{} ({})", team.name, one_line(&team.description, 120)));
    let disabled = teams.disabled.iter().map(|(name, _)| format!("{name} (disabled)"));
    format!("{} Teams: {}.", args::RUN_FOR_REQUESTERS, crate::text::list(valid.chain(disabled)))
}
