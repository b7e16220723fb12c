//! The tool as models read it. Doc comments here become schema descriptions, which every turn pays for.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::shape::schema_of;
use crate::feature::tools::Tool;
use crate::protocol::HANDOFF_TOOL;

pub(crate) const TOOL: &str = HANDOFF_TOOL;

pub(crate) static DECLARATION: Tool = Tool {
    name: TOOL,
    schema: schema_of::<Args>,
    examples: &[r#"{"action":"send","to":"…","task":"…"}"#, r#"{"action":"finish","result":"…"}"#],
    repair: |_, _| {},
    room_for_long_texts: "in a file",
};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    pub action: Action,
    /// send: the agent.
    pub to: Option<String>,
    /// send: what to do.
    pub task: Option<String>,
    /// send: the material, however long.
    pub content: Option<String>,
    /// send, read: a file in the shared folder.
    pub file: Option<String>,
    /// ask, answer, error: the question, answer or cause.
    pub message: Option<String>,
    /// finish: the outcome.
    pub result: Option<String>,
    /// A hand-off. Default: yours.
    pub id: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Action {
    Send,
    Ask,
    Answer,
    Finish,
    Error,
    Read,
    Context,
    Status,
}
