//! What can be asked of the engine. A tool call, a slash command and a program all ask in these terms.

use serde::{Deserialize, Serialize};

use super::teams::{Subject, TeamCommand};

/// A command, with the feature that carries it out.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Command {
    Team(Subject, TeamCommand),
}
