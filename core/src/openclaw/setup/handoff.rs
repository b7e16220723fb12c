//! What the host's config must hold for agents to hand work to each other.

use serde_json::Value;

use super::edits::Edit;
use super::needs::{allow, allow_in_sandbox, subagents_list};
use super::paths::{agent_path, path};
use crate::handoff::{Handoff, TOOL};

/// Adds the tool, which only participants are offered, to the shared allowlists and to those of the agents
/// that the section names. Any other agent with an allowlist was locked down on purpose.
pub(super) fn tool_grant(host: &Value, handoff: &Handoff) -> Option<Edit> {
    let named = || handoff.agents.iter().flatten();
    let shared = [path(&["tools", "allow"]), subagents_list()];
    let mut lists = named().map(|agent| agent_path(host, agent, &["tools", "allow"])).chain(shared);
    lists
        .find_map(|list| allow(host, list, &[TOOL]))
        .or_else(|| named().find_map(|id| allow_in_sandbox(host, id, &[TOOL])))
}
