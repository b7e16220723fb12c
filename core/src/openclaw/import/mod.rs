//! Converts the config and the memory of the plugins that Troupe replaces.

mod differences;
mod environment;
mod keys;
mod leftovers;
mod part;
mod settings;
mod stores;
mod transfer;

use serde::Serialize;
use serde_json::Value;

pub(crate) use crate::protocol::imported::{Capacity, Content, Item, Stored};
pub use crate::protocol::imported::{Memory, Note, Tally};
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

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
