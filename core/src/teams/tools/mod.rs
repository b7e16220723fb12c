//! The five tools that models call.

mod args;
mod documents;
mod inbox;
mod memory;
mod moves;
mod output;
mod page;
mod run;
mod send;
mod task;
mod update;

use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(super) use args::TaskSpec;

use super::config::{Team, Teams};
use super::is_generated_agent;
use super::state::Session;
use super::tx::Tx;
use crate::json::is_too_deep;
use crate::limits::{JSON_DEPTH, TEXT_BYTES};
use crate::protocol::{Origin, ToolDefinition};
use crate::refusal::{Refusal, Result, refusal, refuse};
use crate::shape::{Fitter, Writer, schema_of, with_keywords};
use crate::text::{one_line, quoted, suggest};

pub(crate) const TOOL_NAMES: [&str; 5] = ["team_run", "team_task", "team_memory", "team_send", "team_inbox"];

/// In the order of [`TOOL_NAMES`].
static SCHEMAS: LazyLock<[Value; 5]> = LazyLock::new(|| {
    [
        schema_of::<args::RunArgs>(),
        schema_of::<args::TaskArgs>(),
        schema_of::<args::MemoryArgs>(),
        schema_of::<args::SendArgs>(),
        schema_of::<args::InboxArgs>(),
    ]
});

/// Puts a model's arguments in the form that the tool's schema asks for: a status in any letter
/// case, null or "" for an omitted field, one string for a list, JSON sent as text.
///
/// # Errors
/// The tool is unknown, or the arguments cannot be made to fit.
pub fn normalize_arguments(tool: &str, args: Value) -> std::result::Result<Value, Refusal> {
    let unknown = || refusal!("There is no tool {}. {}", quoted(tool), suggest(tool, TOOL_NAMES));
    let position = TOOL_NAMES.iter().position(|name| *name == tool).ok_or_else(unknown)?;
    if is_too_deep(&args) {
        refuse!("The arguments are nested more than {JSON_DEPTH} levels deep. Flatten them.");
    }
    let mut problems = Vec::new();
    let mut fitter = Fitter { writer: Writer::Model, problems: &mut problems };
    let args = if args.is_null() || args == "" { json!({}) } else { args };
    let fitted = fitter.fit(args, &SCHEMAS[position], "").unwrap_or_else(|| json!({}));
    if !problems.is_empty() {
        refuse!("{}", problems.iter().take(8).map(ToString::to_string).collect::<Vec<_>>().join(" "));
    }
    // The stores set their own limits for "value".
    let mut fields = fitted.as_object().into_iter().flatten().filter(|(name, _)| *name != "value");
    if let Some((name, _)) = fields.find(|(_, value)| has_oversize_text(value)) {
        refuse!(
            "A text in \"{name}\" is over 256 KiB. Store it with team_memory (store \"docs\") or in a file, and refer to that."
        );
    }
    Ok(fitted)
}

fn has_oversize_text(value: &Value) -> bool {
    match value {
        Value::String(text) => text.len() > TEXT_BYTES,
        Value::Array(items) => items.iter().any(has_oversize_text),
        Value::Object(fields) => fields.values().any(has_oversize_text),
        _ => false,
    }
}

fn typed<T: DeserializeOwned>(args: Value) -> Result<T> {
    serde_json::from_value(args).map_err(|error| refusal!("The arguments do not fit the tool: {error}"))
}

/// An argument that this action cannot do without.
fn required<'v>(value: Option<&'v String>, name: &str, what: &str) -> Result<&'v str> {
    value.map(String::as_str).ok_or_else(|| refusal!("\"{name}\" is required: {what}."))
}

impl Tx<'_> {
    pub fn call_tool(&mut self, origin: &Origin, tool: &str, args: Value) -> Result<Value> {
        let args = normalize_arguments(tool, args)?;
        let mut reply = match tool {
            "team_run" => self.team_run_tool(origin, &typed(args)?),
            "team_task" => self.team_task_tool(origin, typed(args)?),
            "team_memory" => self.team_memory_tool(origin, &typed(args)?),
            "team_send" => self.team_send_tool(origin, &typed(args)?),
            _ => self.team_inbox_tool(origin, &typed(args)?),
        }?;
        page::drop_empty_fields(&mut reply);
        Ok(reply)
    }
}

pub(crate) fn offered_tools(teams: &Teams, origin: &Origin) -> Vec<ToolDefinition> {
    let is_member = origin.session.as_deref().and_then(Session::member_part).is_some();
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
        _ => None,
    };
    let define = |(name, schema): (&str, &Value)| {
        let description = describe(name)?;
        let parameters =
            with_keywords(schema, &["type", "description", "properties", "required", "items", "enum"]);
        Some(ToolDefinition { name: name.to_owned(), description, parameters })
    };
    TOOL_NAMES.into_iter().zip(&*SCHEMAS).filter_map(define).collect()
}

fn run_description(open: &[&Team], teams: &Teams) -> String {
    let valid = open.iter().map(|team| format!("{} ({})", team.name, one_line(&team.description, 120)));
    let disabled = teams.disabled.iter().map(|(name, _)| format!("{name} (disabled)"));
    format!("{} Teams: {}.", args::RUN_FOR_REQUESTERS, crate::text::list(valid.chain(disabled)))
}
