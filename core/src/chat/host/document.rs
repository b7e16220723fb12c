//! Reads the parts of `openclaw.json` that Troupe depends on.

use serde_json::Value;
use wildcard::WildcardBuilder;

use crate::base::problem::is_within;
use crate::base::shape::join;

pub(crate) const PLUGIN_ID: &str = "troupe";

/// How the ids of the agents that setup writes begin.
pub(crate) const GENERATED_PREFIX: &str = "at--";

/// The agent that a host with no roster has.
pub(crate) const IMPLICIT_AGENT: &str = "main";

pub(crate) fn is_host_config(document: &Value) -> bool {
    ["plugins", "agents", "gateway", "channels", "bindings", "platforms"]
        .iter()
        .any(|key| document.get(key).is_some())
}

pub(crate) fn is_generated_agent(id: &str) -> bool {
    id.to_ascii_lowercase().strip_prefix(GENERATED_PREFIX).is_some_and(|rest| rest.contains("--"))
}

pub(crate) fn plugin_config(host: &Value) -> &Value {
    &host["plugins"]["entries"][PLUGIN_ID]["config"]
}

/// The paths of the host's `$include` keys that may hold some of Troupe's config. The host replaces them
/// before a plugin sees its config, so they are found only in a file that is read directly.
pub(crate) fn includes(document: &Value, path: &str, found: &mut Vec<String>) {
    const WAY_IN: &str = "plugins.entries.troupe.config";
    for (key, value) in document.as_object().into_iter().flatten() {
        let inner = join(path, key);
        if key == "$include" {
            found.push(inner);
        } else if is_within(WAY_IN, &inner) || is_within(&inner, WAY_IN) {
            includes(value, &inner, found);
        }
    }
}

/// The agents that the config spells out, in `agents.entries` or the older `agents.list`.
pub(crate) fn agents(host: &Value) -> Vec<(&str, &Value)> {
    let entries = host["agents"]["entries"].as_object().into_iter().flatten();
    let listed = host["agents"]["list"].as_array().into_iter().flatten();
    let listed = listed.filter_map(|entry| Some((entry["id"].as_str()?, entry)));
    entries.map(|(id, entry)| (id.as_str(), entry)).chain(listed).collect()
}

pub(crate) fn agent<'a>(host: &'a Value, id: &str) -> Option<(&'a str, &'a Value)> {
    agents(host).into_iter().find(|(known, _)| known.eq_ignore_ascii_case(id))
}

pub(crate) fn agent_ids(host: &Value) -> Vec<String> {
    let ids: Vec<_> = agents(host).into_iter().map(|(id, _)| id.to_ascii_lowercase()).collect();
    if ids.is_empty() { vec![IMPLICIT_AGENT.to_owned()] } else { ids }
}

/// Whether an entry of a host tool list, which may hold `*` wildcards, takes in a plugin tool.
pub(crate) fn pattern_covers(pattern: &str, tool: &str) -> bool {
    let pattern = pattern.trim().to_ascii_lowercase();
    pattern == PLUGIN_ID || pattern == "group:plugins" || matches_wildcards(&pattern, tool)
}

/// As in the host's lists, only `*` is special.
pub(crate) fn matches_wildcards(pattern: &str, name: &str) -> bool {
    let pattern = WildcardBuilder::new(pattern.as_bytes()).without_one_metasymbol().without_escape().build();
    pattern.is_ok_and(|pattern| pattern.is_match(name.as_bytes()))
}
