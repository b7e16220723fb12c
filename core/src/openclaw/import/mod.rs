//! Converts the config and the memory of the plugins that Troupe replaces.

mod differences;
mod environment;
mod keys;
mod leftovers;
mod memory;
mod part;
mod settings;
mod stores;
mod transfer;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use memory::Memory;
pub(crate) use memory::{Capacity, Content, Item, Stored};
#[doc(hidden)]
pub use settings::Conversion;
#[doc(hidden)]
pub use transfer::{OldFiles, Transfer};

const AGENT_TEAMS: &str = "agent-teams";
const AGENT_SWITCHER: &str = "agent-switcher";
const RESPONSE_FRAMEWORK: &str = "response-framework";

/// What importing would do, or did. It holds names and paths, and never a secret.
#[doc(hidden)]
#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ImportPlan"))]
#[non_exhaustive]
pub struct Plan {
    /// The new parts of Troupe's config, such as `teams.dev`.
    pub added: Vec<String>,
    /// What each team's memory gains.
    pub memory: Vec<Tally>,
    /// What Troupe has already, and keeps as it is.
    pub kept: Vec<Note>,
    /// What has no place in Troupe.
    pub dropped: Vec<Note>,
    /// What could be imported once its fault is mended.
    pub failed: Vec<Note>,
    /// What works otherwise from now on.
    pub differences: Vec<Note>,
    /// The ids of the old plugins that are not disabled.
    pub disable: Vec<String>,
}

/// Something to know about a setting, a file or an entry.
#[doc(hidden)]
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ImportNote"))]
#[non_exhaustive]
pub struct Note {
    /// Its path or name.
    pub subject: String,
    /// What happens to it, and what to do.
    pub text: String,
}

/// How much of a team's memory is imported.
#[doc(hidden)]
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ImportTally"))]
#[non_exhaustive]
pub struct Tally {
    /// The team's name.
    pub team: String,
    /// New entries of the key-value store.
    pub entries: usize,
    /// New documents.
    pub documents: usize,
    /// New learnings.
    pub learnings: usize,
    /// How many of all three an earlier import brought.
    pub imported_before: usize,
}

impl Note {
    pub(crate) fn new(subject: impl Into<String>, text: impl Into<String>) -> Self {
        Self { subject: subject.into(), text: text.into() }
    }
}

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
