//! What can be asked of the engine. A tool call, a slash command and a program all ask in these terms.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Attachment;
use super::handoff::HandoffCommand;
use super::teams::{Subject, TeamCommand, Variant};
use crate::base::limits::{LIST_ENTRIES, TEXT_BYTES};
use crate::base::refusal::{Result, refuse};

/// A command, with the feature that carries it out.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Command {
    Team(Subject, TeamCommand),
    /// With the id of the hand-off that it is about, if the actor gave one.
    Handoff(Option<String>, HandoffCommand),
    Switch(SwitchCommand),
    Posts(PostsCommand),
}

impl Command {
    /// Its struct, if that is a `C`.
    pub fn fields<C: Variant>(&mut self) -> Option<&mut C> {
        if let Self::Team(_, command) = self { C::of(command) } else { None }
    }

    /// Its attachments, if it is one of those that pass them on.
    pub fn attachments(&mut self) -> Option<&mut Vec<Attachment>> {
        match self {
            Self::Handoff(_, HandoffCommand::Send(send)) => Some(&mut send.attachments),
            Self::Handoff(_, HandoffCommand::Answer(answer)) => Some(&mut answer.attachments),
            Self::Team(_, command) => command.attachments(),
            _ => None,
        }
    }
}

/// `/agent`: who answers in a chat.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SwitchCommand {
    /// Shows who answers here, and why.
    Explain,
    /// Shows the agents with their roles. So does `/agents`, on the platforms where the host does not have that
    /// name.
    List,
    Help,
    /// Switches this conversation to the agent with this id or name, across restarts. `master` and `default`
    /// name the master: `switching.defaultAgent`, else the agent that is flagged `master` or `default`, else
    /// `main`, else the first. The new agent is told whom it takes over from, and does not see that agent's
    /// history.
    To {
        agent: String,
    },
    /// Ends the switch. So do `/agent reset` and `/agent clear`.
    End,
}

/// Lists the posts that did not reach their chat. `retry` sends those that were given up again, and `drop`
/// deletes them. Each person sees and changes only the posts of what is theirs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PostsCommand {
    List,
    Retry,
    Drop,
}

/// A command that a program has built with [`calls`](crate::calls).
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BuiltCommand(pub(crate) Box<Command>);

impl BuiltCommand {
    /// Holds a program to the limits that a model's arguments meet when they are read.
    pub(crate) fn within_limits(self) -> Result<Command> {
        let room = match *self.0 {
            Command::Team(..) => "with team_memory (store \"docs\") or in a file",
            _ => "in a file",
        };
        check_sizes("", &json!(self.0), room)?;
        Ok(*self.0)
    }
}

fn check_sizes(name: &str, field: &Value, room: &str) -> Result<()> {
    match field {
        // The stores set their own limits for "value".
        Value::String(text) if text.len() > TEXT_BYTES && name != "value" => {
            refuse!(Limit, "A text in \"{name}\" is over 256 KiB. Store it {room}, and refer to that.")
        }
        Value::Array(items) if items.len() > LIST_ENTRIES => {
            refuse!(
                Limit,
                "{name}: It has {} entries, and the limit is {LIST_ENTRIES}. Use fewer.",
                items.len()
            )
        }
        Value::Array(items) => items.iter().try_for_each(|item| check_sizes(name, item, room)),
        Value::Object(fields) => fields.iter().try_for_each(|(name, field)| check_sizes(name, field, room)),
        _ => Ok(()),
    }
}
