//! A member, as a `TEAM.json` or a program declares it.

use schemars::JsonSchema;
use serde::Deserialize;

pub(super) const ORCHESTRATOR: &str = "orchestrator";

/// One member, as `TEAM.json` has it.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct AgentSpec {
    /// Its `type`, by which tasks are routed to it. One member's is `orchestrator`.
    #[serde(rename = "type")]
    pub kind: String,
    /// Its name. Default: its type.
    pub name: Option<String>,
    /// What its teammates are told of it.
    pub description: Option<String>,
    /// Who provides its model.
    pub provider: String,
    /// Its model.
    pub model_id: String,
    /// Its role. In `TEAM.json` it may be a file, whose text is here once the team is loaded.
    pub system_prompt: Option<String>,
    /// The host's tools that it may use. Default: none in a folder, and all in a dynamic team.
    #[schemars(extend("x-commas" = true))]
    pub tools: Option<Vec<String>>,
    /// The host's skills that it may use, with the same default.
    #[schemars(extend("x-commas" = true))]
    pub skills: Option<Vec<String>>,
}

impl AgentSpec {
    /// An orchestrator on this model.
    pub fn orchestrator(provider: impl Into<String>, model_id: impl Into<String>) -> Self {
        Self {
            kind: ORCHESTRATOR.to_owned(),
            provider: provider.into(),
            model_id: model_id.into(),
            ..Self::default()
        }
    }

    pub(super) fn known_as(&self) -> &str {
        self.name.as_deref().map(str::trim).filter(|name| !name.is_empty()).unwrap_or(self.kind.trim())
    }
}
