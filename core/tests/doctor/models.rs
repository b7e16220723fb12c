//! Fallback models.

use serde_json::{Value, json};

use crate::host::*;

fn default_fallbacks(models: &[&str]) -> Value {
    json!({ "agents": { "defaults": { "model": { "primary": "p/m", "fallbacks": models } } } })
}

#[test]
fn fallbacks_that_setup_has_yet_to_write_are_a_warning() {
    let host = Host::with(team(json!({ "members": { "a": { "model": "p/own" } } })));
    host.quiet("agents");
    let behind = host.edit(default_fallbacks(&["p/x"]));
    behind.fires("agents", &["Warning", "fallback models of a", "troupe setup"]);
    let current = behind.set_up();
    current.quiet("agents");
    current.edit(default_fallbacks(&["p/y"])).fires("agents", &["Warning", "out of date"]);
}

#[test]
fn a_refusal_that_keeps_a_member_with_no_tools_from_its_fallbacks_is_named() {
    let host = Host::with(team(json!({ "members": { "b": { "role": "B", "tools": "none" } } })))
        .edit(entry(json!({ "llm": { "allowModelOverride": false } })));
    host.quiet("agents");
    host.edit(default_fallbacks(&["p/x"])).fires("agents", &["Warning", "llm.allowModelOverride is false"]);
}
