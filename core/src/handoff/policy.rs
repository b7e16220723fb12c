//! The host's settings on which agent may reach which.

use serde_json::Value;

use crate::chat::host::{agent, agent_ids, matches_wildcards};

pub(crate) struct AgentToAgent {
    pub is_enabled: bool,
    /// Empty allows all.
    allow: Vec<String>,
    /// The agents whose own `sessions_send` may not see other agents' sessions.
    confined: Vec<String>,
}

impl AgentToAgent {
    pub fn load(host: Option<&Value>) -> Self {
        let setting = host.map_or(&Value::Null, |host| &host["tools"]["agentToAgent"]);
        let allow = setting["allow"].as_array().into_iter().flatten();
        Self {
            is_enabled: setting["enabled"] != false,
            allow: allow.map(|entry| entry.as_str().unwrap_or_default().trim().to_owned()).collect(),
            confined: host.map(confined_agents).unwrap_or_default(),
        }
    }

    /// Why these agents may not all reach each other.
    pub fn obstacle<'a>(&self, agents: impl IntoIterator<Item = &'a str>) -> Option<String> {
        if !self.is_enabled {
            return Some(
                "The gateway's tools.agentToAgent.enabled is false, so no agent may hand off to another."
                    .into(),
            );
        }
        let left_out = agents.into_iter().find(|agent| !self.lists(agent))?;
        Some(format!(
            "The gateway's tools.agentToAgent.allow leaves out {left_out}, and it must list both ends."
        ))
    }

    pub fn confines(&self, agent: &str) -> bool {
        self.confined.iter().any(|confined| confined == agent)
    }

    /// As the host has it, only an entry with a wildcard matches in any letter case.
    pub fn lists(&self, agent: &str) -> bool {
        let matches = |entry: &String| {
            entry == agent || (entry.contains('*') && matches_wildcards(&entry.to_lowercase(), agent))
        };
        self.allow.is_empty() || self.allow.iter().any(matches)
    }
}

fn confined_agents(host: &Value) -> Vec<String> {
    let sandbox = &host["agents"]["defaults"]["sandbox"];
    let is_sandboxed = |id: &str| {
        let own = agent(host, id).and_then(|(_, entry)| entry["sandbox"]["mode"].as_str());
        own.or(sandbox["mode"].as_str()).is_some_and(|mode| mode != "off")
    };
    let is_narrow = host["tools"]["sessions"]["visibility"].as_str().is_some_and(|reach| reach != "all");
    let mut ids = agent_ids(host);
    ids.retain(|id| is_narrow || (is_sandboxed(id) && sandbox["sessionToolsVisibility"] != "all"));
    ids
}
