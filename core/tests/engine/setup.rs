use serde_json::{Value, json};
use troupe_core::Config;
use troupe_core::setup::{Plan, Receipt, plan, plan_removal};

use crate::harness::*;

fn host(team: Value, rest: Value) -> Value {
    let members =
        json!({ "a": { "role": "A", "model": "p/m", "tools": { "allow": ["read"], "deny": ["exec"] } } });
    let team = merged(json!({ "description": "d", "coordination": "peer", "members": members }), team);
    merged(
        json!({ "plugins": { "entries": { "troupe": { "config": { "teams": { "dev": team } } } } } }),
        rest,
    )
}

fn set_up(host: &Value, receipt: &Receipt) -> Plan {
    plan(&load(host), host, receipt, "/ws").unwrap()
}

fn start_on(host: &Value) -> Reply {
    World::with(Config::load_live(host, &troupe_core::NoFiles)).call_from(
        &troupe_core::Origin::agent("main"),
        "team_run",
        json!({ "action": "start", "goal": "Go" }),
    )
}

#[test]
fn setup_writes_the_agents_once_and_removal_gives_back_the_original() {
    let before = host(json!({}), json!({}));
    refused(start_on(&before), "run `openclaw troupe setup`");
    let first = set_up(&before, &Receipt::default());
    let agent = json!({ "workspace": "/ws/dev/a", "model": { "primary": "p/m" }, "tools": { "allow": ["read", "troupe"], "deny": ["exec"] } });
    assert_eq!(first.config["agents"], json!({ "entries": { "main": {}, "at--dev--a": agent } }));
    has(&first.changes.join("\n"), "+ plugins.entries.troupe.hooks.allowConversationAccess: true");
    has(&first.notes.join("\n"), "keep main answering");
    start_on(&first.config).unwrap();
    let second = set_up(&first.config, &first.receipt);
    assert_eq!((second.changes.len(), &second.receipt), (0, &first.receipt));
    let removal = plan_removal(&first.config, &first.receipt);
    assert_eq!((removal.config, removal.removed_agents), (before, vec!["main".into(), "at--dev--a".into()]));
}

#[test]
fn a_team_whose_limits_changed_does_not_start_until_setup_has_run_again() {
    let first = set_up(&host(json!({}), json!({})), &Receipt::default());
    for member in [
        json!({ "tools": { "deny": ["write"] } }),
        json!({ "tools": { "allow": [] } }),
        json!({ "model": "p/other" }),
        json!({ "host_skills": [] }),
    ] {
        let edited = merged(first.config.clone(), host(json!({ "members": { "a": member } }), json!({})));
        refused(start_on(&edited), "out of date");
        start_on(&set_up(&edited, &first.receipt).config).unwrap();
    }
}

#[test]
fn a_member_that_left_loses_its_agent_unless_the_operator_has_edited_it() {
    let first = set_up(&host(json!({ "members": { "b": { "role": "B" } } }), json!({})), &Receipt::default());
    let mut edited = first.config.clone();
    edited["plugins"]["entries"]["troupe"]["config"]["teams"]["dev"]["members"]["a"] = json!(null);
    assert_eq!(set_up(&edited, &first.receipt).removed_agents, ["at--dev--a"]);
    edited["agents"]["entries"]["at--dev--a"]["name"] = json!("Mine now");
    let removal = plan_removal(&edited, &first.receipt);
    assert_eq!(removal.removed_agents, ["at--dev--b"]);
    assert_eq!(removal.config["agents"]["entries"]["at--dev--a"], edited["agents"]["entries"]["at--dev--a"]);
}

#[test]
fn allowlists_are_opened_only_where_the_team_needs_it() {
    let locked = json!({ "tools": { "allow": ["read"] } });
    let entries =
        json!({ "main": locked, "coder": locked, "family": locked, "open": { "tools": { "allow": ["*"] } } });
    let team = json!({ "requesters": ["main", "open"], "members": { "b": { "agent": "coder" } } });
    let before = host(
        team,
        json!({ "agents": { "entries": entries }, "tools": { "allow": ["read"], "subagents": locked } }),
    );
    let done = set_up(&before, &Receipt::default());
    let opened: Vec<_> =
        done.changes.iter().filter_map(|line| line.strip_suffix(".allow[]: \"troupe\"")).collect();
    let expected = [
        "agents.entries.at--dev--a.tools",
        "agents.entries.coder.tools",
        "agents.entries.main.tools",
        "tools",
        "tools.subagents.tools",
    ];
    assert_eq!(opened, expected.map(|path| format!("+ {path}")));
    assert_eq!(plan_removal(&done.config, &done.receipt).config, before);
}

#[test]
fn a_sandbox_gets_the_tools_and_a_deny_list_is_reported() {
    let rest = json!({ "agents": { "defaults": { "sandbox": { "mode": "all" } } }, "tools": { "deny": ["group:plugins"] } });
    let done = set_up(&host(json!({}), rest), &Receipt::default());
    let own = &done.config["agents"]["entries"]["at--dev--a"];
    assert_eq!(own["tools"]["sandbox"]["tools"]["alsoAllow"], json!(["troupe"]));
    has(&done.notes.join("\n"), "tools.deny takes team_task from a");
    refused(start_on(&done.config), "tools.deny takes team_task");
}

#[test]
fn the_hosts_own_additions_go_only_when_one_agent_is_left() {
    let before = host(json!({}), json!({}));
    let Plan { config, mut receipt, .. } = set_up(&before, &Receipt::default());
    let binding = json!({ "agentId": "main", "match": { "channel": "telegram", "accountId": "*" } });
    let added = json!({ "agents": { "ownership": "explicit", "entries": { "main": { "workspace": "/w" } } }, "bindings": [binding] });
    let written = merged(config, added);
    receipt.note_host_edits(&before, &written);
    assert_eq!(plan_removal(&written, &receipt).config, before);
    assert_eq!(set_up(&written, &receipt).changes, [""; 0]);
    let grown = merged(written, json!({ "agents": { "entries": { "coder": {} } } }));
    assert_eq!(plan_removal(&grown, &receipt).config["bindings"], json!([binding]));
}

#[test]
fn setup_refuses_a_config_with_errors() {
    let broken = host(json!({ "coordination": null }), json!({}));
    has(
        &plan(&load(&broken), &broken, &Receipt::default(), "/ws").unwrap_err().to_string(),
        "teams.dev.coordination: Required",
    );
}

#[test]
fn a_cli_member_needs_nothing_from_the_host() {
    let members = json!({ "members": { "a": null, "b": { "role": "B", "cli": "codex" } } });
    let locked = host(
        members,
        json!({ "tools": { "allow": ["read"], "subagents": { "tools": { "deny": ["troupe"] } } } }),
    );
    start_on(&locked).unwrap();
    let done = set_up(&locked, &Receipt::default());
    assert_eq!((&done.config["agents"], &done.config["tools"]), (&Value::Null, &locked["tools"]));
    assert!(matches!(&done.notes[..], [only] if only.starts_with("No agent has the tools")));
}

#[test]
fn host_skills_become_the_agents_allowlist() {
    for skills in [json!(["github", "weather"]), json!([])] {
        let before = host(json!({ "members": { "a": { "host_skills": skills } } }), json!({}));
        let done = set_up(&before, &Receipt::default());
        assert_eq!(done.config["agents"]["entries"]["at--dev--a"]["skills"], skills);
        start_on(&done.config).unwrap();
        assert_eq!(plan_removal(&done.config, &done.receipt).config, before);
    }
}

/// The command writes a plan only if it lists a change.
#[test]
fn after_any_edit_of_a_list_setup_has_a_change_to_write_or_the_team_starts() {
    let lists =
        [json!(null), json!([]), json!(["a"]), json!(["a", "b"]), json!(["b", "a"]), json!(["a", "a"])];
    let shapes: [fn(&Value) -> Value; 2] =
        [|list| json!({ "host_skills": list }), |list| json!({ "tools": { "allow": list } })];
    for shape in shapes {
        let declared = |list| host(json!({ "members": { "a": shape(list) } }), json!({}));
        for (old, new) in lists.iter().flat_map(|old| lists.iter().map(move |new| (old, new))) {
            let first = set_up(&declared(old), &Receipt::default());
            let mut edited = first.config;
            let section = "/plugins/entries/troupe/config";
            *edited.pointer_mut(section).unwrap() = declared(new).pointer(section).unwrap().clone();
            let second = set_up(&edited, &first.receipt);
            let written = if second.changes.is_empty() { edited } else { second.config };
            assert!(start_on(&written).is_ok(), "{old} to {new}");
            let has_skills = written["agents"]["entries"]["at--dev--a"]["skills"].is_array();
            assert_eq!(has_skills, shape(new)["host_skills"].is_array(), "{old} to {new}");
            assert_eq!(plan_removal(&written, &second.receipt).config, declared(new), "{old} to {new}");
        }
    }
}

#[test]
fn undoing_never_empties_an_allowlist_or_strands_a_binding() {
    let allow =
        |tools: Value| json!({ "agents": { "entries": { "main": { "tools": { "allow": tools } } } } });
    let first = set_up(&host(json!({ "requesters": ["main"] }), allow(json!(["read"]))), &Receipt::default());
    let mut edited = merged(first.config, allow(json!(["troupe"])));
    edited["bindings"] = json!([{ "agentId": "at--dev--a", "match": { "channel": "irc" } }]);
    assert_eq!(set_up(&edited, &first.receipt).changes, [""; 0]);
    assert_eq!(plan_removal(&edited, &first.receipt).config["agents"], edited["agents"]);
}

#[test]
fn the_implicit_agent_stays_while_the_operator_has_another() {
    let first = set_up(&host(json!({}), json!({})), &Receipt::default());
    let grown = merged(first.config, json!({ "agents": { "entries": { "coder": {} } } }));
    assert_eq!(set_up(&grown, &first.receipt).changes, [""; 0]);
    assert_eq!(plan_removal(&grown, &first.receipt).removed_agents, ["at--dev--a"]);
}

#[test]
fn a_member_with_no_tools_gets_leave_to_use_its_model_unless_the_operator_refuses() {
    let bare = json!({ "members": { "a": { "tools": "none" } } });
    let before = host(bare.clone(), json!({ "tools": { "deny": ["*"] } }));
    let first = set_up(&before, &Receipt::default());
    assert_eq!(first.config["plugins"]["entries"]["troupe"]["llm"], json!({ "allowAgentIdOverride": true }));
    let agent = &first.config["agents"]["entries"]["at--dev--a"];
    assert_eq!((&agent["model"]["primary"], &agent["skills"]), (&json!("p/m"), &json!([])));
    start_on(&first.config).unwrap();
    assert_eq!(plan_removal(&first.config, &first.receipt).config, before);

    let refusing = host(
        bare,
        json!({ "plugins": { "entries": { "troupe": { "llm": { "allowAgentIdOverride": false } } } } }),
    );
    refused(start_on(&set_up(&refusing, &Receipt::default()).config), "llm.allowAgentIdOverride is false");
}

fn tools_of<'p>(plan: &'p Plan, agent: &str) -> &'p Value {
    &plan.config["agents"]["entries"][agent]["tools"]
}

#[test]
fn the_only_agent_keeps_its_allowlist_and_the_owner_is_told_the_one_step() {
    let before =
        host(json!({}), json!({ "agents": { "entries": { "main": { "tools": { "allow": ["read"] } } } } }));
    let done = set_up(&before, &Receipt::default());
    assert_eq!(tools_of(&done, "main"), &json!({ "allow": ["read"] }));
    has(&done.notes.join("\n"), "To give them to main, add \"troupe\" to agents.entries.main.tools.allow.");
    assert!(!set_up(&host(json!({}), json!({})), &Receipt::default()).notes.join("").contains("No agent"));
}

#[test]
fn opening_the_global_allowlist_gives_an_outsider_nothing_until_the_owner_says_so() {
    let before = host(json!({}), json!({ "tools": { "allow": ["read"] } }));
    let first = set_up(&before, &Receipt::default());
    assert_eq!(first.config["tools"]["allow"], json!(["read", "troupe"]));
    assert_eq!(tools_of(&first, "main"), &json!({ "deny": ["troupe"] }));
    has(&first.notes.join("\n"), "remove Troupe's tools from agents.entries.main.tools.deny");
    assert_eq!(plan_removal(&first.config, &first.receipt).config, before);

    let mut edited = first.config.clone();
    edited["agents"]["entries"] = merged(edited["agents"]["entries"].take(), json!({ "later": {} }));
    edited["agents"]["entries"]["main"] = json!({});
    let second = set_up(&edited, &first.receipt);
    assert_eq!(second.changes, ["+ agents.entries.later.tools.deny[]: \"troupe\""]);
    assert_eq!(set_up(&second.config, &second.receipt).changes, [""; 0]);
}

#[test]
fn an_outsider_keeps_the_tools_that_it_had_and_its_hand_offs() {
    let handoff = json!({ "plugins": { "entries": { "troupe": { "config": { "handoff": {} } } } } });
    let before = host(json!({}), merged(handoff, json!({ "tools": { "allow": ["team_run"] } })));
    let denied = json!({ "deny": ["team_task", "team_memory", "team_send", "team_inbox"] });
    assert_eq!(tools_of(&set_up(&before, &Receipt::default()), "main"), &denied);
}

#[test]
fn the_subagents_allowlist_is_left_to_the_owner_where_it_holds_back_an_outsider() {
    let before = host(json!({}), json!({ "tools": { "subagents": { "tools": { "allow": ["read"] } } } }));
    let done = set_up(&before, &Receipt::default());
    assert_eq!(done.config["tools"], before["tools"]);
    let step = "tools.subagents.tools.allow keeps the team tools from a. Add \"troupe\" to it";
    has(&done.notes.join("\n"), step);
    refused(start_on(&done.config), step);
    let opened = json!({ "tools": { "subagents": { "tools": { "allow": ["read", "troupe"] } } } });
    start_on(&merged(done.config, opened)).unwrap();
}

#[test]
fn a_members_sandbox_list_is_its_own_and_keeps_what_the_global_one_gave_it() {
    let tools = json!({ "sandbox": { "tools": { "alsoAllow": ["web_fetch"] } } });
    let before = host(
        json!({}),
        json!({ "agents": { "defaults": { "sandbox": { "mode": "all" } } }, "tools": tools }),
    );
    let done = set_up(&before, &Receipt::default());
    assert_eq!((&done.config["tools"], tools_of(&done, "main")), (&tools, &Value::Null));
    assert_eq!(
        tools_of(&done, "at--dev--a")["sandbox"]["tools"]["alsoAllow"],
        json!(["web_fetch", "troupe"])
    );
    start_on(&done.config).unwrap();
    assert_eq!(plan_removal(&done.config, &done.receipt).config, before);
}

fn with_default_fallbacks(member: Value) -> Value {
    let models = json!({ "model": { "primary": "p/main", "fallbacks": ["p/x", "why"] }, "models": { "p/y": { "alias": "Why" } } });
    host(json!({ "members": { "a": member } }), json!({ "agents": { "defaults": models } }))
}

fn model_of(plan: &Plan) -> &Value {
    &plan.config["agents"]["entries"]["at--dev--a"]["model"]
}

#[test]
fn a_member_that_names_a_model_keeps_the_default_fallbacks_unless_it_lists_its_own() {
    for (model, fallbacks) in [
        (json!("p/m"), json!(["p/x", "why"])),
        (json!({ "primary": "p/m", "fallbacks": ["p/z"] }), json!(["p/z"])),
        (json!({ "primary": "p/m", "fallbacks": [] }), json!([])),
    ] {
        let before = with_default_fallbacks(json!({ "model": model }));
        let first = set_up(&before, &Receipt::default());
        assert_eq!(model_of(&first), &json!({ "primary": "p/m", "fallbacks": fallbacks }));
        start_on(&first.config).unwrap();
        assert_eq!(set_up(&first.config, &first.receipt).changes, [""; 0]);
        assert_eq!(plan_removal(&first.config, &first.receipt).config, before);
    }
}

#[test]
fn a_new_order_of_fallbacks_is_a_change() {
    let listing =
        |models| with_default_fallbacks(json!({ "model": { "primary": "p/m", "fallbacks": models } }));
    let first = set_up(&listing(["p/x", "p/z"]), &Receipt::default());
    let edited = merged(first.config.clone(), listing(["p/z", "p/x"]));
    refused(start_on(&edited), "out of date");
    let second = set_up(&edited, &first.receipt);
    has(&second.changes.join("\n"), r#"+ agents.entries.at--dev--a.model.fallbacks: ["p/z","p/x"]"#);
    start_on(&second.config).unwrap();
}

#[test]
fn a_team_starts_without_the_fallbacks_that_it_would_only_inherit() {
    for member in [json!({}), json!({ "tools": "none" })] {
        let first = set_up(&host(json!({ "members": { "a": member } }), json!({})), &Receipt::default());
        let edited = merged(first.config, with_default_fallbacks(member));
        start_on(&edited).unwrap();
        assert_eq!(model_of(&set_up(&edited, &first.receipt))["fallbacks"], json!(["p/x", "why"]));
    }
}

#[test]
fn what_the_operator_wrote_in_an_agents_model_survives_setup() {
    for (own, fallbacks) in
        [(json!("p/m"), json!(["p/x", "why"])), (json!({ "fallbacks": ["p/own"] }), json!(["p/own"]))]
    {
        let entries = json!({ "agents": { "entries": { "main": {}, "at--dev--a": { "model": own } } } });
        let first = set_up(&merged(with_default_fallbacks(json!({})), entries), &Receipt::default());
        assert_eq!(model_of(&first), &json!({ "primary": "p/m", "fallbacks": fallbacks }));
        assert_eq!(set_up(&first.config, &first.receipt).changes, [""; 0]);
    }
}

#[test]
fn troupe_gets_leave_to_choose_just_the_fallbacks_that_it_must_try_itself() {
    let entry =
        |host: &Value| set_up(host, &Receipt::default()).config["plugins"]["entries"]["troupe"].clone();
    let bare = with_default_fallbacks(json!({ "tools": "none" }));
    let leave =
        json!({ "allowAgentIdOverride": true, "allowedModels": ["p/x", "p/y"], "allowModelOverride": true });
    assert_eq!(entry(&bare)["llm"], leave);
    let refusal =
        json!({ "plugins": { "entries": { "troupe": { "llm": { "allowModelOverride": false } } } } });
    assert_eq!(
        entry(&merged(bare, refusal))["llm"],
        json!({ "allowModelOverride": false, "allowAgentIdOverride": true })
    );
    assert_eq!(entry(&with_default_fallbacks(json!({})))["llm"], Value::Null);

    let dynamic =
        json!({ "coordination": "orchestrator", "orchestrator": "a", "dynamic": { "models": ["p/cheap"] } });
    let spawner = merged(with_default_fallbacks(json!({})), host(dynamic, json!({})));
    assert_eq!(entry(&spawner)["subagent"]["allowedModels"], json!(["p/cheap", "p/x", "p/y"]));
}

#[test]
fn fallbacks_that_cannot_be_used_are_refused() {
    let problems = |member: Value| {
        let config = host(json!({ "members": { "b": merged(json!({ "role": "B" }), member) } }), json!({}));
        Config::load(&config, &troupe_core::NoFiles)
            .problems()
            .iter()
            .map(ToString::to_string)
            .collect::<String>()
    };
    let on = |cli, models: &[&str]| problems(json!({ "cli": cli, "model": { "fallbacks": models } }));
    has(&on("codex", &["m"]), "codex has no option for fallback models");
    has(&on("gemini", &["m"]), "members.b.model.fallbacks");
    has(&on("claude", &["m", " "]), "has no name");
    assert_eq!(on("claude", &["m"]) + &on("codex", &[]), "");
}
