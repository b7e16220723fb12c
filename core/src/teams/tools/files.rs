//! `team_files`. The host's `read` refuses a folder, so a member without `exec` needs this to find anything.
//!
//! In a project, members without `exec` have this tool, to find files in their worktree.

use schemars::JsonSchema;
use serde::Deserialize;

use super::declaration::declare;
use crate::base::refusal::Result;
use crate::feature::tools::{Tool, required};
use crate::protocol::FILES_TOOL;
use crate::protocol::teams::projects::{LookAtFiles, ReadDiff};
use crate::protocol::teams::{Subject, TeamCommand};

pub(super) const TOOL: Tool = declare::<Args>(
    FILES_TOOL,
    &[r#"{"action":"list","path":"src"}"#, r#"{"action":"search","text":"…"}"#, r#"{"action":"diff"}"#],
);

pub(super) const ABOUT: &str =
    "List or search the files in your folder, or get the diff of the run or a task.";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    action: Action,
    /// Only this folder or file.
    path: Option<String>,
    /// search: plain text, in any letter case.
    text: Option<String>,
    task_id: Option<String>,
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Search,
    Diff,
}

pub(super) fn read(Args { action, path, text, task_id, cursor }: Args) -> Result<(Subject, TeamCommand)> {
    let command = match action {
        Action::List => LookAtFiles { path, text: None }.into(),
        Action::Search => {
            let text = required(text.as_ref(), "text", "what to search for")?;
            LookAtFiles { path, text: Some(text.to_owned()) }.into()
        }
        Action::Diff => ReadDiff { cursor }.into(),
    };
    Ok((Subject { task: task_id, ..Subject::default() }, command))
}
