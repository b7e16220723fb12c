//! The tool as models read it, and how a call is read into a command. The doc comments of the schema's fields
//! become descriptions, which every turn pays for.
//!
//! The agents that take part in `handoff` have this tool. A chain of hand-offs can be seen only from its own
//! sessions and its own chat, by whoever began it, and by the owner.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::tx::Tx;
use crate::base::refusal::Result;
use crate::base::shape::schema_of;
use crate::feature::tools::{Tool, typed};
use crate::protocol::handoff::{HandOff, HandoffCommand, Statement};
use crate::protocol::{Command, HANDOFF_TOOL};

pub(crate) const TOOL: &str = HANDOFF_TOOL;

pub(crate) static DECLARATION: Tool = Tool {
    name: TOOL,
    schema: schema_of::<Args>,
    examples: &[r#"{"action":"send","to":"…","task":"…"}"#, r#"{"action":"finish","result":"…"}"#],
    repair: |_, _| {},
    room_for_long_texts: "in a file",
};

#[derive(Deserialize, JsonSchema)]
struct Args {
    action: Action,
    /// send: the agent.
    to: Option<String>,
    /// send: what to do.
    task: Option<String>,
    /// send: the material, however long.
    content: Option<String>,
    /// send, read: a file in the shared folder.
    file: Option<String>,
    /// ask, answer, error: the question, answer or cause.
    message: Option<String>,
    /// finish: the outcome.
    result: Option<String>,
    /// A hand-off. Default: yours.
    id: Option<String>,
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Send,
    Ask,
    Answer,
    Finish,
    Error,
    Read,
    Context,
    Status,
}

pub(crate) fn read_call(tx: &Tx<'_>, args: Value) -> Result<Command> {
    // With hand-offs off, a model must not be asked to mend its arguments.
    tx.config.valid()?;
    let mut args: Args = typed(tx.config.tools.normalize(TOOL, args)?)?;
    let (id, cursor) = (args.id.take(), args.cursor.take());
    let command = match args.action {
        Action::Send => {
            let Args { to, task, message, content, file, .. } = args;
            HandoffCommand::Send(HandOff {
                to,
                task: task.or(message),
                content,
                file,
                attachments: Vec::new(),
            })
        }
        Action::Ask => HandoffCommand::Ask(statement(args)),
        Action::Answer => HandoffCommand::Answer(statement(args)),
        Action::Finish => HandoffCommand::Finish(statement(args)),
        Action::Error => HandoffCommand::Fail(statement(args)),
        Action::Read => match args.file {
            Some(file) => HandoffCommand::ReadFile { file, cursor },
            None => HandoffCommand::ReadContent { cursor },
        },
        Action::Context => HandoffCommand::Context { cursor },
        Action::Status => HandoffCommand::Status { cursor },
    };
    Ok(Command::Handoff(id, command))
}

/// Models put a text in whichever fields come to mind, and none of them is dropped.
fn statement(Args { result, message, content, task, file, .. }: Args) -> Statement {
    let parts = [result, message, content].into_iter().flatten();
    let text = parts.reduce(|first, next| format!("{first}\n\n{next}"));
    Statement { text: text.or(task.filter(|_| file.is_none())), file, attachments: Vec::new() }
}
