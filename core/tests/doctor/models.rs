//! Fallback models, and the models that a budget in dollars cannot hold.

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

fn budgeted(changes: Value) -> Host {
    let sections = team(merged(json!({ "workflow": { "budget": { "max_usd": 2 } } }), changes));
    Host::with(sections).fact(json!({ "priced_models": ["p/m", "p/x"] }))
}

fn with_b(member: Value) -> Host {
    budgeted(json!({ "members": { "b": merged(json!({ "role": "B" }), member) } }))
}

#[test]
fn a_budget_cannot_hold_for_a_model_with_no_price() {
    for model in ["p/x", "P/X@work", "x"] {
        with_b(json!({ "model": model })).quiet("money");
    }
    let unpriced = ["Warning", "workflow.budget.max_usd cannot hold for dev/b", "p/xl has no price"];
    with_b(json!({ "model": "p/xl" })).fires("money", &unpriced);
    with_b(json!({ "model": { "fallbacks": ["p/x", "p/xl"] } })).fires("money", &unpriced);
    with_b(json!({ "model": "p/x" })).edit(default_fallbacks(&["p/xl"])).fires("money", &unpriced);
    budgeted(json!({ "dynamic": { "models": ["p/xl"] } })).fires("money", &["dev/a", "p/xl has no price"]);
    let aliased = json!({ "agents": { "defaults": { "models": { "p/x": { "alias": "small" } } } } });
    with_b(json!({ "model": "small" })).edit(aliased).quiet("money");
}

#[test]
fn a_budget_cannot_hold_for_a_program_that_reports_no_cost() {
    with_b(json!({ "cli": "claude" })).quiet("money");
    with_b(json!({ "cli": "codex" })).fires("money", &["dev/b", "codex reports no cost", "max_tokens"]);
    with_b(json!({ "cli": "gemini" })).fires("money", &["gemini reports no cost"]);
    with_b(json!({ "model": "claude-cli/opus" })).fires("money", &["claude-cli runtime"]);
    let on_claude = json!({ "agentRuntime": { "id": "claude-cli" } });
    for change in [
        json!({ "agents": { "defaults": { "models": { "p/m": on_claude } } } }),
        json!({ "models": { "providers": { "p": on_claude } } }),
    ] {
        budgeted(json!({})).edit(change).fires("money", &["dev/a", "claude-cli runtime"]);
    }
}

#[test]
fn prices_matter_only_under_a_budget_in_dollars() {
    Host::with(team(json!({ "workflow": { "budget": { "max_tokens": 9 } } }))).quiet("money");
    Host::with(merged(team(json!({})), json!({ "budget": { "per_month": 9 } })))
        .fires("money", &[": budget.per_month cannot hold for dev/a"]);
}
