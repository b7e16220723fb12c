//! Keeps what setup does for members from giving the team tools to agents that no team names.

use serde_json::Value;

use super::edits::{Edit, at};
use super::needs::named_requesters;
use super::paths::agent_path;
use crate::chat::host::{self, PLUGIN_ID, is_generated_agent};
use crate::chat::rights::{Block, Policy, Seat};
use crate::engine::config::Config;
use crate::protocol::TOOL_NAMES;
use crate::teams::Team;

fn own_agents(host: &Value) -> impl Iterator<Item = String> {
    host::agent_ids(host).into_iter().filter(|id| !is_generated_agent(id))
}

fn outsiders(config: &Config, host: &Value) -> Vec<String> {
    let names = |team: &Team, id: &String| {
        named_requesters(team).contains(id) || team.members.iter().any(|member| member.agent == *id)
    };
    own_agents(host).filter(|id| !config.teams.valid.iter().any(|team| names(team, id))).collect()
}

fn gains(agent: &str, seat: Seat<'_>, before: &Value, after: &Value) -> Vec<&'static str> {
    let has = |host, tool| Policy::of(host, agent).block(tool, seat).is_none();
    TOOL_NAMES.into_iter().filter(|tool| has(after, tool) && !has(before, tool)).collect()
}

/// The outsiders who have a team tool in `after` that they lack in `before`, themselves or in their subagents.
pub(super) fn gainers(config: &Config, before: &Value, after: &Value) -> Vec<String> {
    let gains_any = |id: &String| {
        [Seat::Own, Seat::Subagent].into_iter().any(|seat| !gains(id, seat, before, after).is_empty())
    };
    outsiders(config, after).into_iter().filter(gains_any).collect()
}

/// The global allowlist binds members too, so it has to be opened. This denies an outsider what that gave it.
pub(super) fn shield(config: &Config, before: &Value, host: &Value, lifted: &[Edit]) -> Option<Edit> {
    outsiders(config, host).iter().find_map(|id| {
        let list = agent_path(host, id, &["tools", "deny"]);
        let gained = [Seat::Own, Seat::Group].map(|seat| gains(id, seat, before, host));
        let gained = gained.into_iter().find(|tools| !tools.is_empty())?;
        let may_hand_off = config
            .handoff
            .valid()
            .is_some_and(|section| section.agents.as_ref().is_none_or(|named| named.contains(id)));
        let entry = if gained.len() == TOOL_NAMES.len() && !may_hand_off { PLUGIN_ID } else { gained[0] };
        Edit::towards(host, list, entry.into(), true)
            .filter(|edit| lifted.iter().all(|old| old.path != edit.path))
    })
}

/// The shields that the operator has since taken away, which is their way to let an agent start teams.
pub(super) fn lifted(host: &Value, written: &[Edit]) -> Vec<Edit> {
    let is_lifted = |edit: &&Edit| {
        matches!(&edit.path[..], [_, _, id, _, list] if list == "deny" && !is_generated_agent(id))
            && at(host, &edit.path).as_array().is_none_or(|entries| !entries.contains(&edit.value))
    };
    written.iter().filter(is_lifted).cloned().collect()
}

/// How to let an agent start a team from a chat, if none can.
pub(super) fn way_in(config: &Config, host: &Value) -> Option<String> {
    config.teams.valid.iter().find(|team| named_requesters(team).is_empty())?;
    let block = |id: &str| Policy::of(host, id).block("team_run", Seat::Own);
    let agent = &config.catalog.host_default()?.id;
    let step = match block(agent).filter(|_| own_agents(host).all(|id| block(&id).is_some()))? {
        Block::Denied(list) => format!("remove Troupe's tools from {list}"),
        Block::Unlisted(list) => format!("add \"{PLUGIN_ID}\" to {list}"),
        Block::Profile(_) => return None,
    };
    Some(format!(
        "No agent has the tools to start a team when you ask it in a chat. To give them to {agent}, {step}."
    ))
}
