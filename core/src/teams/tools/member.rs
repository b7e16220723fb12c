//! `team_member`.
//!
//! Only the orchestrator of a dynamic team has this tool. It also understands Planck's arguments `description`,
//! `provider`, `identifier` and `agent_id`, and ignores Planck's `skills`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::MEMBER_TOOL;
use super::declaration::declare;
use crate::feature::tools::Tool;
use crate::protocol::teams::members::{DestroyMember, InterruptMember, ListRoster, SpawnMember};
use crate::protocol::teams::{Subject, TeamCommand};

pub(super) const TOOL: Tool = Tool {
    repair: from_planck,
    ..declare::<Args>(MEMBER_TOOL, &[r#"{"action":"spawn_agent","name":"…","system_prompt":"…"}"#])
};

pub(super) const ABOUT: &str = "Add members to this run, or remove, interrupt or list them.";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    action: Action,
    name: Option<String>,
    /// spawn: a skill to route tasks by.
    #[serde(rename = "type")]
    kind: Option<String>,
    /// spawn: its role.
    system_prompt: Option<String>,
    /// spawn: those of yours that it gets. Default: only team tools.
    #[serde(default)]
    #[schemars(extend("x-commas" = true))]
    tools: Vec<String>,
    /// spawn: default yours.
    model_id: Option<String>,
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    SpawnAgent,
    DestroyAgent,
    InterruptAgent,
    ListTeam,
}

pub(super) fn read(args: Args) -> (Subject, TeamCommand) {
    let Args { action, name, kind: skill, system_prompt, tools, model_id: model, cursor } = args;
    let command = match action {
        Action::SpawnAgent => {
            SpawnMember { name, skill, role: system_prompt.unwrap_or_default(), tools, model }.into()
        }
        Action::DestroyAgent => DestroyMember { name: name.unwrap_or_default() }.into(),
        Action::InterruptAgent => InterruptMember { name: name.unwrap_or_default() }.into(),
        Action::ListTeam => ListRoster { cursor }.into(),
    };
    (Subject::default(), command)
}

/// Rewrites the arguments that Planck's prompts teach, which the schema has no room for.
fn from_planck(_tool: &str, args: &mut Value) {
    let Some(fields) = args.as_object_mut() else { return };
    // A spawned member has its orchestrator's skills, and is known by its name alone.
    fields.retain(|key, value| {
        !["skills", "identifier_type", "verbose"].contains(&key.as_str()) && *value != ""
    });
    let mut take = |key: &str| {
        let text = fields.get(key)?.as_str()?.trim().to_owned();
        fields.shift_remove(key);
        Some(text).filter(|text| !text.is_empty())
    };
    let name = ["name", "identifier", "agent_id"].map(&mut take).into_iter().flatten().next();
    let role = ["description", "system_prompt"]
        .map(&mut take)
        .into_iter()
        .flatten()
        .reduce(|first, rest| format!("{first}\n\n{rest}"));
    let model = match (take("provider"), take("model_id")) {
        (Some(provider), Some(id)) if !id.starts_with(&format!("{provider}/")) => {
            Some(format!("{provider}/{id}"))
        }
        (_, id) => id,
    };
    for (key, text) in [("name", name), ("system_prompt", role), ("model_id", model)] {
        fields.extend(text.map(|text| (key.to_owned(), text.into())));
    }
}
