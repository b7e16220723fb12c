//! The tools' names, and the form in which the host registers one.

use serde::Serialize;
use serde_json::Value;

/// A tool, as a model is to see it.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ToolDefinition {
    /// The name to call it by.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
}

/// The tools that every member has.
pub(crate) const TOOL_NAMES: [&str; 5] = ["team_run", "team_task", "team_memory", "team_send", "team_inbox"];
/// The tool that only the orchestrator of a dynamic team has.
pub(crate) const MEMBER_TOOL: &str = "team_member";

/// The tool of members who work in a project and cannot run commands.
pub const FILES_TOOL: &str = "team_files";
pub(crate) const HANDOFF_TOOL: &str = "team_handoff";

pub(crate) fn tool_names() -> impl Iterator<Item = &'static str> {
    TOOL_NAMES.into_iter().chain([MEMBER_TOOL, FILES_TOOL, HANDOFF_TOOL])
}
