//! The old plugins' config, as Troupe's. Their memory is tested on the addon, in tests/wrapper.

use serde_json::{Value, json};
use troupe_core::import::{Conversion, Note, OldFiles, Plan, Transfer};
use troupe_core::{Config, ConfigFiles, Severity, Timestamp};

struct Files;

impl ConfigFiles for Files {
    fn read(&self, path: &str) -> Result<String, String> {
        let is_there = ["here.md", "~/.openclaw/rex.md"].contains(&path);
        is_there.then(|| "A role".to_owned()).ok_or_else(|| "no such file".to_owned())
    }
}

impl OldFiles for Files {
    fn list(&self, _: &str) -> Result<Vec<String>, String> {
        Ok(Vec::new())
    }

    fn read(&self, _: &str, _: usize) -> Result<String, String> {
        Err("no such file".to_owned())
    }
}

fn host(entries: Value) -> Value {
    json!({ "agents": { "entries": { "main": {}, "rex": {} } }, "plugins": { "entries": entries } })
}

fn old(id: &str, config: Value) -> Value {
    host(json!({ id: { "config": config } }))
}

fn team(more: Value) -> Value {
    let mut team =
        json!({ "description": "Works", "coordination": "peer", "members": { "ann": { "role": "Writes" } } });
    team.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    team
}

fn teams(teams: Value) -> Value {
    old("agent-teams", json!({ "teams": teams }))
}

/// Troupe's new config, and the plan. `${SECRET}` stands for "hunter2", and `${AGENT}` for "rex".
fn convert(authored: &Value) -> (Value, Plan) {
    let resolve = |config: &Value| -> Value {
        serde_json::from_str(&config.to_string().replace("${SECRET}", "hunter2").replace("${AGENT}", "rex"))
            .unwrap()
    };
    let conversion = Conversion::new(&resolve(authored), authored, &Files).unwrap();
    let plan = Transfer::new(&conversion, &Files, Timestamp(0)).plan().clone();
    assert!(!json!(plan).to_string().contains("hunter2"), "{plan:#?}");
    let loaded = Config::load(&resolve(&conversion.host), &Files);
    assert!(
        loaded.problems().iter().all(|problem| problem.severity != Severity::Error),
        "{:?}",
        loaded.problems()
    );
    (conversion.host["plugins"]["entries"]["troupe"]["config"].clone(), plan)
}

fn subjects(notes: &[Note]) -> Vec<&str> {
    notes.iter().map(|note| note.subject.as_str()).collect()
}

#[track_caller]
fn says(notes: &[Note], subject: &str, words: &str) {
    assert!(notes.iter().any(|note| note.subject == subject && note.text.contains(words)), "{notes:#?}");
}

#[test]
fn every_key_of_agent_teams_is_carried_over() {
    let dev = json!({
        "description": "Builds", "coordination": "orchestrator", "orchestrator": "pm", "_why": "A comment",
        "members": {
            "pm": { "role": "Plans", "model": { "primary": "a/b" }, "can_delegate": true, "tools": { "deny": ["exec"] } },
            "web": { "role_file": "here.md", "skills": ["css"], "tools": { "allow": ["read"] } },
            "cc": { "role": "Codes", "cli": "claude", "cli_options": { "cwd": "/src", "thinking": true, "verbose": true, "extra_args": ["-x"] } },
        },
        "shared_memory": { "enabled": true, "stores": {
            "kv": { "max_entries": 9, "ttl": 60 }, "events": { "max_backlog": 9, "retention": "current-task" },
            "docs": { "max_size_mb": 1.5, "allowed_types": ["text", "json"] },
        } },
        "routing": { "fallback": "orchestrator" },
        "workflow": {
            "max_rounds": 0, "timeout": 900,
            "gates": { "COMPLETED": { "require_result": true, "require_deliverables": true, "approver": "orchestrator", "reviewer": "pm" } },
            "template": { "stages": [{ "name": "a", "role": "web" }, { "name": "b", "skills": ["css"] }], "fail_handlers": { "b": "a" } },
        },
        "knowledge": { "consolidation": false, "notify_leader": false, "retention": "current-run", "consolidation_timeout": 5 },
    });
    let (config, plan) = convert(&teams(json!({ "dev": dev })));
    assert_eq!(config, json!({ "teams": { "dev": dev } }));
    assert_eq!(
        (plan.added.clone(), plan.disable.clone()),
        (vec!["teams.dev".into()], vec!["agent-teams".into()])
    );
    assert!(plan.dropped.is_empty() && plan.failed.is_empty(), "{plan:#?}");
    says(&plan.differences, "teams.dev.members", "to others: web, cc.");
    says(&plan.differences, "teams.dev.members.cc.cli", "no longer skips permissions");
    says(&plan.differences, "teams.dev.workflow.gates.COMPLETED", "IN_REVIEW");
    assert!(!subjects(&plan.differences).contains(&"teams.dev.workflow.timeout"));
}

#[test]
fn what_agent_teams_ignored_is_dropped_by_name() {
    let (config, plan) = convert(&teams(json!({ "t": team(json!({
        "api_key": "${SECRET}",
        "members": { "ann": { "role": "Writes", "cli": "codex", "tools": { "deny": ["exec"] } } },
        "shared_memory": { "stores": { "kv": { "ttl": -1 } } },
        "workflow": {
            "gates": { "COMPLETED": { "verify": ["make"] }, "DONE": { "require_result": true } },
            "template": { "stages": [{ "name": "a", "role": "nobody" }, { "role": "ann" }], "fail_handlers": { "a": "z" } },
        },
    })) })));
    let dropped = [
        "api_key",
        "workflow.gates.COMPLETED.verify",
        "workflow.template.stages[1]",
        "members.ann.tools",
        "shared_memory.stores.kv.ttl",
        "workflow.gates.DONE",
        "workflow.template.fail_handlers.a",
    ];
    assert_eq!(subjects(&plan.dropped), dropped.map(|path| format!("teams.t.{path}")));
    let template = json!({ "stages": [{ "name": "a", "role": "nobody" }], "fail_handlers": {} });
    assert_eq!(
        config["teams"]["t"]["workflow"],
        json!({ "gates": { "COMPLETED": {} }, "template": template })
    );
}

#[test]
fn a_team_that_cannot_be_valid_is_left_out_with_the_cause() {
    let (config, plan) = convert(&teams(json!({
        "good": team(json!({})),
        "GOOD": team(json!({})),
        "_hidden": team(json!({})),
        "gated": team(json!({ "workflow": { "gates": { "COMPLETED": { "approver": "boss" } } } })),
        "lost": team(json!({ "members": { "ann": { "role_file": "gone.md" } } })),
        "short": team(json!({ "members": { "ann": { "role": "r" }, "_bob": { "role": "r" } } })),
        "odd": 7,
    })));
    assert_eq!(config, json!({ "teams": { "good": team(json!({})) } }));
    says(&plan.failed, "teams.GOOD", "same name");
    says(&plan.failed, "teams._hidden", "comment");
    says(&plan.failed, "teams.gated.workflow.gates.COMPLETED.approver", "no member \"boss\"");
    says(&plan.failed, "teams.lost.members.ann.role_file", "gone.md");
    says(&plan.failed, "teams.short.members._bob", "comment");
    says(&plan.failed, "teams.odd", "Expected an object");
}

#[test]
fn a_role_file_is_the_one_that_agent_teams_read() {
    let members =
        |there| json!({ "members": { "a": { "role_file": "here.md" }, "b": { "role_file": there } } });
    let (config, _) = convert(&teams(json!({ "t": team(members("${AGENT}.md")) })));
    assert_eq!(config["teams"]["t"], team(members("~/.openclaw/${AGENT}.md")));
}

#[test]
fn troupes_own_teams_and_sections_stay() {
    let own = json!({ "teams": { "Dev": team(json!({})) }, "switching": {}, "turns": { "companions": { "rex": {} } } });
    let (config, plan) = convert(&host(json!({
        "troupe": { "config": own },
        "agent-teams": { "enabled": false, "config": { "teams": { "dev": team(json!({ "description": "Other" })) } } },
        "agent-switcher": { "config": { "defaultAgent": "rex" } },
        "response-framework": { "config": { "companions": { "main": {} } } },
    })));
    assert_eq!(config, own);
    assert_eq!(subjects(&plan.kept), ["teams.dev", "switching", "turns"]);
    assert_eq!(plan.disable, ["agent-switcher", "response-framework"]);
}

#[test]
fn a_rule_is_not_widened_by_what_is_dropped() {
    let law = json!({ "id": "law", "agent": "rex", "keywords": ["legal"] });
    let rules = json!([law, { "agent": "rex", "regex": "^x" }, { "agent": "rex", "prefix": ["x"], "enabled": false }, { "agent": "rex", "keywords": ["code"], "users": ["42"] }]);
    let (config, plan) = convert(&old("agent-switcher", json!({ "defaultAgent": "main", "rules": rules })));
    assert_eq!(config["switching"], json!({ "defaultAgent": "main", "rules": [law] }));
    says(&plan.dropped, "switching.rules[1]", "more chats");
    says(&plan.dropped, "switching.rules[3]", "more chats");
    says(&plan.dropped, "switching.rules[2]", "disabled");
    says(&plan.differences, "switching.rules", "whole words");
}

#[test]
fn a_switcher_with_no_config_counts_unless_it_was_uninstalled() {
    assert_eq!(
        convert(&host(json!({ "agent-switcher": { "enabled": true } }))).0,
        json!({ "switching": {} })
    );
    assert_eq!(convert(&host(json!({ "agent-switcher": { "enabled": false } }))).0, Value::Null);
}

#[test]
fn companions_keep_their_order_and_their_token() {
    let turns = |first, second| json!({ "companions": { "rex": { "order": second }, "main": { "order": first } }, "discordBotToken": "hunter2" });
    let (config, plan) = convert(&old("response-framework", turns(json!(0), json!(0.5))));
    assert_eq!(config["turns"], turns(json!(1), json!(2)));
    says(&plan.differences, "turns.channels", "every platform");
}

#[test]
fn references_are_copied_and_their_values_are_checked_but_never_shown() {
    let (config, _) = convert(&old("agent-switcher", json!({ "defaultAgent": "${AGENT}" })));
    assert_eq!(config["switching"]["defaultAgent"], "${AGENT}");
    let (_, plan) = convert(&old("agent-switcher", json!({ "defaultAgent": "${SECRET}" })));
    says(&plan.failed, "switching.defaultAgent", "no agent \"${SECRET}\"");
    let (_, plan) = convert(&old("response-framework", json!({ "companions": [{ "token": "hunter2" }] })));
    says(&plan.failed, "turns.companions", "Expected an object");
}

#[test]
fn the_agents_that_agent_teams_left_are_accounted_for() {
    let mut host = teams(json!({ "t": team(json!({})) }));
    host["agents"] = json!({ "list": [{ "id": "at--t--Ann" }, { "id": "at--t--gone" }] });
    host["tools"] = json!({ "agentToAgent": { "allow": ["at--t--ann"] } });
    let (_, plan) = convert(&host);
    says(&plan.differences, "agents", "workspaces: at--t--Ann.");
    says(&plan.differences, "agents", "disabled: at--t--gone.");
    says(&plan.differences, "agents", "such as main");
    says(&plan.differences, "tools.agentToAgent.allow", "hand-offs");
}

#[test]
fn any_value_in_any_place_is_reported_and_never_a_panic() {
    fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
        value
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, item)| pointers(item, format!("{at}/{key}"), all));
        let items = value.as_array().into_iter().flatten().enumerate();
        items.for_each(|(index, item)| pointers(item, format!("{at}/{index}"), all));
        all.push(at);
    }
    let entries: Value = serde_json::from_str(include_str!("../../tests/import/entries.json")).unwrap();
    let mut all = Vec::new();
    pointers(&entries, "/plugins/entries".to_owned(), &mut all);
    for at in all.iter().filter(|at| at.len() > "/plugins/entries".len()) {
        for odd in [json!(null), json!(-1.5), json!("${SECRET}"), json!([[]]), json!({ "": {} })] {
            let mut host = host(entries.clone());
            *host.pointer_mut(at).unwrap() = odd;
            convert(&host);
        }
    }
}
