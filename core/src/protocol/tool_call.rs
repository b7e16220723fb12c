//! What a host tells of the tools that a turn used.

use serde::{Deserialize, Serialize};

/// A model's call of a tool, in short. It is stored and shown to people, so leave secrets out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ToolCall {
    /// The tool's name.
    pub tool: String,
    /// Its arguments. Troupe keeps one line of them.
    #[serde(default)]
    pub detail: String,
    /// Whether the tool answered with an error.
    #[serde(default)]
    pub failed: bool,
}

impl ToolCall {
    /// A call that was made.
    pub fn new(tool: &str, detail: &str, failed: bool) -> Self {
        Self { tool: tool.to_owned(), detail: detail.to_owned(), failed }
    }
}
