use serde_json::{Value, json};
use troupe_core::{Severity, parse_document};

use crate::harness::*;

fn problems(config: &Value, severity: Severity) -> String {
    load(config)
        .problems()
        .iter()
        .filter(|problem| problem.severity == severity)
        .map(|problem| format!("{problem}\n"))
        .collect()
}

#[test]
fn each_mistake_is_one_error_with_its_path_and_a_fix() {
    let member = |web: Value| json!({ "members": { "web": web } });
    let gate = |status: &str, gate: Value| json!({ "workflow": { "gates": { status: gate } } });
    let template = |stages: Value, handlers: Value| json!({ "workflow": { "template": { "stages": stages, "fail_handlers": handlers } } });
    let two = json!([{ "name": "a" }, { "name": "b" }]);
    let cases = [
        (json!({ "description": null }), "description: Required"),
        (json!({ "description": [] }), "description: Expected text"),
        (
            json!({ "coordination": "pear" }),
            "coordination: \"pear\" is not a choice here. Did you mean \"peer\"?",
        ),
        (json!({ "orchestrator": null }), "orchestrator: Required"),
        (json!({ "orchestrator": "pmm" }), "orchestrator: There is no member \"pmm\". Did you mean \"pm\"?"),
        (json!({ "workfow": {} }), "workfow: Unknown key. Did you mean \"workflow\"?"),
        (json!({ "max_rounds": 3 }), "max_rounds: Unknown key here. It belongs inside \"workflow\"."),
        (json!({ "workflow": { "timeout": -1 } }), "workflow.timeout: Expected a whole number from 0"),
        (
            json!({ "workflow": { "max_attempts": 0 } }),
            "workflow.max_attempts: Expected a whole number from 1",
        ),
        (json!({ "routing": { "fallback": "random" } }), "routing.fallback: There is no member"),
        (json!({ "requesters": [123456789012345678_u64] }), "requesters[0]: This number is too large"),
        (json!({ "members": { "WEB": { "role": "Twin" } } }), "members.WEB: The same name as \"web\""),
        (json!({ "members": { "a/b": { "role": "Slash" } } }), "members.a/b: A name cannot contain"),
        (json!({ "members": { "all": { "role": "All" } } }), "members.all: \"all\" addresses the whole team"),
        (member(json!({ "role": null })), "members.web.role: Required"),
        (
            member(json!({ "role": null, "role_file": "gone.md" })),
            "members.web.role_file: Cannot use gone.md: no such file",
        ),
        (
            member(json!({ "role_file": "/etc/passwd" })),
            "members.web.role_file: The file's name must end in .md or .txt",
        ),
        (
            member(json!({ "tools": { "deny": "team_*" } })),
            "members.web.tools.deny: \"team_*\" denies a team tool",
        ),
        (
            member(json!({ "agent": "coder", "model": "a/b" })),
            "members.web.model: An existing agent keeps its own",
        ),
        (gate("SHIPPED", json!({})), "workflow.gates.SHIPPED: Not a task status"),
        (
            gate("COMPLETED", json!({ "approver": "boss" })),
            "workflow.gates.COMPLETED.approver: There is no member",
        ),
        (
            gate("COMPLETED", json!({ "verify": "npm test" })),
            "workflow.gates.COMPLETED.verify: Give the program and each argument apart",
        ),
        (
            gate("FAILED", json!({ "approver": "human" })),
            "workflow.gates.FAILED.approver: This works only on the COMPLETED gate",
        ),
        (template(json!([]), json!({})), "workflow.template.stages: A template needs"),
        (template(json!([{ "role": "web" }]), json!({})), "workflow.template.stages[0].name: Required"),
        (
            template(json!([{ "name": "a" }, { "name": "A" }]), json!({})),
            "workflow.template.stages[1].name: The same name",
        ),
        (
            template(json!([{ "name": "a", "role": "ops", "run": ["make"] }]), json!({})),
            "workflow.template.stages[0].role: No member has",
        ),
        (
            template(two.clone(), json!({ "b": "c" })),
            "workflow.template.fail_handlers.b: There is no stage \"c\"",
        ),
        (template(two, json!({ "a": "b" })), "workflow.template.fail_handlers.a: \"b\" comes later"),
    ];
    for (settings, expected) in cases {
        let found = problems(&led(settings), Severity::Error);
        assert!(
            found.starts_with(&format!("teams.dev.{expected}")) && found.lines().count() == 1,
            "{expected}\n{found}"
        );
    }
}

#[test]
fn errors_come_together_and_disable_only_their_own_team() {
    let mut config = led(json!({}));
    config["teams"]["dev.old"] = json!({ "descripton": "x", "coordination": 3, "members": { "a": {} } });
    config["taems"] = json!({});
    assert_eq!(problems(&config, Severity::Error).lines().count(), 5);
    let mut world = World::with(load(&config));
    refused(
        world.call("requester", "team_run", json!({ "action": "start", "goal": "Go", "team": "dev.old" })),
        "is disabled until",
    );
    assert_eq!(world.start(json!([]))["status"], "WORKING");
    let listed = world.command("list").unwrap();
    [
        "dev (orchestrator pm, 4 members): Builds. Working on r0001.",
        "dev.old is disabled",
        "Config error: taems",
    ]
    .into_iter()
    .for_each(|line| has(&listed, line));
}

#[test]
fn every_key_of_the_schema_loads() {
    let stores = json!({
        "kv": { "max_entries": 256, "ttl": 3600 },
        "events": { "max_backlog": 500, "retention": "current-task" },
        "docs": { "max_size_mb": 50, "allowed_types": ["text", "json", "csv", "image"] },
    });
    let cli = json!({ "cli": "Claude", "cli_options": { "cwd": "/src", "thinking": true, "verbose": false, "edit": true, "trust_folder": true, "extra_args": ["-x"] } });
    let config = led(json!({
        "_note": "a comment", "$schema": 1, "// why": [],
        "members": {
            "web": { "role_file": "role.md", "model": { "primary": "a/b" }, "can_delegate": true, "tools": { "allow": ["read"], "deny": ["exec"] }, "host_skills": ["github"] },
            "api": cli,
        },
        "shared_memory": { "enabled": true, "stores": stores },
        "routing": { "fallback": "orchestrator" },
        "workflow": { "max_rounds": 0, "timeout": "900", "gates": { "COMPLETED": { "require_result": true, "approver": "orchestrator", "reviewer": "qa" } } },
        "knowledge": { "consolidation": true, "notify_leader": false, "retention": "ACROSS_RUNS", "consolidation_timeout": 30 },
    }));
    assert_eq!(problems(&config, Severity::Error), "");
    let mut world = World::with(load(&config));
    world.start(json!([task("web")]));
    has(&world.turn("web").system, "## Your role\nFrom the file\n\n");
}

#[test]
fn a_whole_host_config_supplies_the_roster() {
    let settings = led(json!({ "members": { "web": { "agent": "Coder" } } }));
    let host = |agents: Value| json!({ "agents": agents, "plugins": { "entries": { "troupe": { "config": settings } } } });
    assert_eq!(problems(&host(json!({ "entries": { "coder": {} } })), Severity::Error), "");
    assert_eq!(problems(&host(json!({ "list": [{ "id": "coder" }] })), Severity::Error), "");
    has(
        &problems(&host(json!({ "entries": { "codr": {} } })), Severity::Error),
        "no agent \"coder\". Did you mean \"codr\"?",
    );
}

#[test]
fn any_name_gets_a_valid_and_distinct_agent_id() {
    let long = "n".repeat(70);
    let names = ["Alice", "设计师", "设计", "a b", "a--b", "-", "Straße", &long, &format!("{long}x")];
    let members: Value = names.iter().map(|name| (*name, json!({ "role": "Works" }))).collect();
    let config =
        json!({ "teams": { "Dev": { "description": "d", "coordination": "peer", "members": members } } });
    let mut world = World::running(config, names.map(task).to_vec().into());
    let ids: std::collections::BTreeSet<_> =
        world.wakes.iter().map(|wake| wake.origin.agent.clone()).collect();
    assert_eq!(ids.len(), names.len());
    assert!(
        ids.iter().all(|id| id.len() <= 64
            && id.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == b'-')),
        "{ids:?}"
    );
    // Operators' configs hold these, so they can never change.
    assert_eq!(world.turn("Alice").origin.agent, "at--dev--alice");
    assert_eq!(world.turn("a b").origin.agent, "at--dev--a-b-10a3f9f2");
    assert_eq!(
        world.create("requester", json!({ "assign_to": "STRASSE" })).unwrap()["assigned_to"],
        "Straße"
    );
}

#[test]
fn files_may_be_json5_within_limits() {
    let parsed = |text: &str| parse_document(text).map_err(|refusal| refusal.to_string());
    assert_eq!(
        parsed("\u{feff}{\r\n// why\r\nteams: {a: 'b',},}").unwrap(),
        json!({ "teams": { "a": "b" } })
    );
    refused(parsed("{\n\"teams\": }"), "line 2");
    refused(parsed("{a: 1, a: 2}"), "\"a\" is set twice");
    refused(parsed(&"[".repeat(1_000_000)), "more than 64 levels");
    refused(parsed(&" ".repeat(5 << 20)), "larger than 4 MiB");
    let crowd: Value = (0..65).map(|n| (format!("m{n}"), json!({ "role": "Works" }))).collect();
    has(&problems(&peers(json!({ "members": crowd })), Severity::Error), "at most 64 members");
}
