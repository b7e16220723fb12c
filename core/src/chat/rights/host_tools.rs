//! The host's tools, and the names by which its lists take them in.

use std::collections::BTreeSet;

use serde_json::Value;

use super::strings;
use crate::chat::host::{PLUGIN_ID, matches_wildcards, pattern_covers};

/// Tools that the host's groups and profiles treat alike.
struct Family {
    tools: &'static [&'static str],
    group: &'static str,
    /// Besides "full".
    profiles: &'static [&'static str],
}

const CODING: &[&str] = &["coding"];

/// It leaves out those that only an owner ever gets, and those that reach nothing outside the turn.
const FAMILIES: [Family; 10] = [
    Family { tools: &["exec", "process", "code_execution"], group: "group:runtime", profiles: CODING },
    Family { tools: &["read", "write", "edit", "apply_patch"], group: "group:fs", profiles: CODING },
    Family { tools: &["browser", "canvas", "dashboard"], group: "group:ui", profiles: &[] },
    Family { tools: &["web_search", "web_fetch", "x_search"], group: "group:web", profiles: CODING },
    Family { tools: &["memory_search", "memory_get"], group: "group:memory", profiles: CODING },
    Family {
        tools: &["sessions_list", "sessions_history", "sessions_search", "sessions_send", "sessions_spawn"],
        group: "group:sessions",
        profiles: &["coding", "messaging"],
    },
    Family { tools: &["message"], group: "group:messaging", profiles: &["messaging"] },
    Family { tools: &["skill_workshop"], group: "group:agents", profiles: CODING },
    Family {
        tools: &["view_image", "image_generate", "music_generate", "video_generate"],
        group: "group:media",
        profiles: CODING,
    },
    Family { tools: &["tts", "pdf"], group: "group:media", profiles: &[] },
];
/// The host's other tools, which are no plugin's though no family has them.
const UNCOMPARED: &str = "agents_list ask_user automations computer conversations_list conversations_send \
    conversations_turn create_goal cron dismiss_task gateway get_goal heartbeat_respond mobile_ui nodes openclaw \
    plugins portal progress_card screen session_status sessions sessions_yield show_widget subagents suggest_task \
    terminal theme tool_call tool_describe tool_search update_goal";
const ALIASES: [(&str, &str); 2] = [("bash", "exec"), ("apply-patch", "apply_patch")];
const MCP_GROUP: &str = "bundle-mcp";
/// Only the running host knows these, so one name stands for all that no list names.
const UNNAMED: [&str; 2] = ["MCP tools (server__tool)", "other plugins' tools"];

/// Those that reach into the gateway's machine, unless a sandbox holds them.
pub(super) const MACHINE: [&str; 7] = ["exec", "process", "read", "write", "edit", "apply_patch", "browser"];
/// The host keeps these from every subagent.
pub(super) const NOT_FOR_SUBAGENTS: [&str; 2] = ["message", "sessions_send"];

fn all() -> impl Iterator<Item = &'static str> {
    FAMILIES.iter().flat_map(|family| family.tools).copied()
}

fn family_of(tool: &str) -> Option<&'static Family> {
    FAMILIES.iter().find(|family| family.tools.contains(&tool))
}

pub(super) fn group_of(tool: &str) -> &'static str {
    family_of(tool).map_or("group:plugins", |family| family.group)
}

fn is_troupes(tool: &str) -> bool {
    tool.starts_with("team_")
}

fn is_from_mcp(tool: &str) -> bool {
    tool.contains("__")
}

/// The host's tools that an entry of a list takes in.
pub(crate) fn host_tools_in(entry: &str) -> impl Iterator<Item = &'static str> {
    all().filter(|tool| covers(entry, tool))
}

pub(crate) fn covers(entry: &str, tool: &str) -> bool {
    if is_troupes(tool) {
        return pattern_covers(entry, tool);
    }
    let (entry, group) = (entry.trim().to_ascii_lowercase(), group_of(tool));
    match entry.as_str() {
        "group:openclaw" => {
            group != "group:plugins" && group != "group:fs" && !["exec", "process", "canvas"].contains(&tool)
        }
        MCP_GROUP => is_from_mcp(tool),
        entry => entry == group || ALIASES.contains(&(entry, tool)) || matches_wildcards(entry, tool),
    }
}

/// Troupe's manifest puts its own tools in every profile.
pub(super) fn is_in_profile(profile: &str, tool: &str) -> bool {
    match (profile, family_of(tool)) {
        ("minimal" | "coding" | "messaging", Some(family)) => family.profiles.contains(&profile),
        ("minimal", None) => is_troupes(tool),
        ("coding" | "messaging", None) => is_troupes(tool) || is_from_mcp(tool),
        _ => true,
    }
}

/// What a sandbox has when its `allow` is not set.
pub(super) fn is_in_default_sandbox(tool: &str) -> bool {
    ["group:runtime", "group:fs", "group:sessions"].contains(&group_of(tool)) || tool == "view_image"
}

/// The host's tools, and those of plugins that any list in its config names.
pub(super) fn named_in(host: &Value) -> Vec<String> {
    let mut names = BTreeSet::new();
    ["agents", "channels", "tools"].iter().for_each(|key| collect(&host[key], *key == "tools", &mut names));
    all().chain(UNNAMED).map(str::to_owned).chain(names).collect()
}

fn collect(settings: &Value, is_about_tools: bool, names: &mut BTreeSet<String>) {
    for (key, value) in settings.as_object().into_iter().flatten() {
        match key.as_str() {
            // It lists agents.
            "agentToAgent" => {}
            "allow" | "alsoAllow" | "deny" if is_about_tools => {
                names.extend(strings(value).filter_map(plugin_tool));
            }
            "list" => value.as_array().into_iter().flatten().for_each(|agent| collect(agent, false, names)),
            key => collect(value, is_about_tools || key.starts_with("tools"), names),
        }
    }
}

/// The tool that an entry of a list names, if it is another plugin's.
pub(super) fn plugin_tool(entry: &str) -> Option<String> {
    let entry = entry.trim().to_ascii_lowercase();
    let is_other = [PLUGIN_ID, MCP_GROUP, ""].contains(&entry.as_str())
        || entry.starts_with("group:")
        || is_troupes(&entry)
        || host_tools_in(&entry).next().is_some()
        || UNCOMPARED.split(' ').any(|tool| matches_wildcards(&entry, tool));
    (!is_other).then_some(entry)
}
