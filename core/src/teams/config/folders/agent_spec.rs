//! A member, as a `TEAM.json` or a program declares it.

use schemars::JsonSchema;
use serde::Deserialize;

pub(super) const ORCHESTRATOR: &str = "orchestrator";

/// One member, as `TEAM.json` has it.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct AgentSpec {
    /// Its type. Tasks are routed by it, as by a skill. Exactly one member's is `orchestrator`. Required.
    #[serde(rename = "type")]
    pub kind: String,
    /// Its name, which no other member may have. Default: its type.
    pub name: Option<String>,
    /// What its teammates are told of it. This also goes before its prompt.
    pub description: Option<String>,
    /// Who provides its model. The host's model is `provider/model_id`, and `llama_cpp` stands for the host's
    /// `llama-cpp`. Required.
    pub provider: String,
    /// Its model. Required.
    pub model_id: String,
    /// Its role. In `TEAM.json` this may also be the path of a `.md` or `.txt` file inside the team's folder,
    /// whose text takes its place once the team is loaded. Default: `members/NAME.md`, if there is one.
    pub system_prompt: Option<String>,
    /// The host's tools that it may use, besides the team tools. Of Planck's names, `bash` means `exec`, and
    /// `delegate_task` and `send_agent` let it delegate. Those for asking, answering and listing the team are
    /// the team tools, and those for spawning are `team_member` if the team has `dynamic`. A tool that is not
    /// found gets a warning and is still granted, since a plugin may provide it. Default: none in a folder, and
    /// all in a dynamic team that a program defines.
    #[schemars(extend("x-commas" = true))]
    pub tools: Option<Vec<String>>,
    /// The host's skills that it may use. Tasks are routed by these too. They are looked for among the bundled
    /// skills, in `skills/` in the host's state folder, in `~/.agents/skills` and in `skills.load.extraDirs`.
    /// Default: as for `tools`.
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
