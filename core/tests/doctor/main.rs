//! Each of the doctor's checks, where it must speak and where it must not.

mod host;
mod models;
mod projects;
mod schedules;

use host::*;
use serde_json::{Value, json};
use troupe_core::doctor::{examine, needs};
use troupe_core::setup::plan;
use troupe_core::storage::Record;
use troupe_core::{Config, NoFiles};

#[test]
fn a_healthy_host_has_no_problem_and_the_counts_follow_the_checks() {
    let host = Host::with(merged(merged(team(json!({})), room()), json!({ "switching": {} })));
    host.report().checks.iter().for_each(|check| host.quiet(check.id));
    let report =
        host.fact(json!({ "free_bytes": 100 << 20, "is_writable": false, "lock": { "pid": 8 } })).report();
    assert_eq!((report.errors, report.warnings), (2, 1));
}

#[test]
fn the_hosts_version_is_compared_with_the_tested_one() {
    let host = Host::with(room());
    let on =
        |version: &str| host.fact(json!({ "host_version": version, "gateway": { "host_version": version } }));
    let package: Value = serde_json::from_str(include_str!("../../../package.json")).unwrap();
    let declared = |pointer| package["openclaw"].pointer(pointer).and_then(Value::as_str).unwrap();
    let oldest = declared("/compat/minGatewayVersion");
    on(&format!("{}-1", declared("/build/openclawVersion"))).quiet("host");
    on(oldest).fires("host", &["Warning", "older", "tested"]);
    on("2026.9.4").fires("host", &["Error", "older", oldest, "openclaw update"]);
    on("2026.10.1").fires("host", &["Warning", "newer"]);
    on("unknown").fires("host", &["Warning", "unknown"]);
    host.fact(json!({ "gateway": { "host_version": "2026.9.5" } })).fires("host", &["2026.9.5", "restart"]);
}

#[test]
fn config_errors_have_their_path_but_not_their_value() {
    let host = Host::before_setup(team(
        json!({ "members": { "a": { "rol": "x", "skills": { "k": "sk-planted" } } } }),
    ));
    host.fires("config", &["Error", "teams.dev.members.a.rol", "Did you mean"]);
    host.fires("config", &["Error", "teams.dev.members.a.skills", "Expected"]);
    assert!(!host.said("config").concat().contains("sk-planted"));
    Host::before_setup(json!({})).fires("config", &["Warning", "troupe init"]);
    Host::with(room())
        .fact(json!({ "config_faults": ["gateway.port: bad"] }))
        .fires("config", &["Error", "gateway.port"]);
}

#[test]
fn an_older_plugin_counts_while_it_can_load() {
    let host = Host::with(room());
    let with = |id: &str, entry: Value| host.edit(json!({ "plugins": { "entries": { id: entry } } }));
    with("agent-teams", json!({})).fires("older_plugins", &["Error", "plugins disable agent-teams"]);
    with("response-framework", json!({ "enabled": true }))
        .fires("older_plugins", &["Error", "troupe import"]);
    with("agent-switcher", json!({})).fires("older_plugins", &["Warning", "agent-switcher"]);
    host.fact(json!({ "gateway": { "plugins": ["agent-teams"] } })).fires("older_plugins", &["agent-teams"]);
    with("agent-teams", json!({ "enabled": false })).quiet("older_plugins");
    for list in [json!({ "deny": ["agent-teams"] }), json!({ "allow": ["troupe"] })] {
        with("agent-teams", json!({})).edit(json!({ "plugins": list })).quiet("older_plugins");
    }
}

#[test]
fn the_gateway_must_run_troupe_on_this_folder() {
    let host = Host::with(room());
    let gateway = |gateway: Value| host.fact(json!({ "gateway": gateway }));
    gateway(json!({ "state": "absent" })).fires("gateway", &["Warning", "gateway start"]);
    gateway(json!({ "state": "unreachable", "cause": "unauthorized" }))
        .fires("gateway", &["Error", "unauthorized"]);
    gateway(json!({ "failure": "It is locked." })).fires("gateway", &["Error", "It is locked."]);
    gateway(json!({ "folder": "/other" })).fires("gateway", &["Error", "/other", "OPENCLAW_STATE_DIR"]);
    let behind = json!({ "gateway": { "ready_teams": [] } });
    Host::with(team(json!({}))).fact(behind.clone()).fires("gateway", &["Warning", "yet: dev", "restart"]);
    Host::before_setup(team(json!({}))).fact(behind).quiet("gateway");
    let without = gateway(json!({ "state": "without_troupe" }));
    without.fires("gateway", &["Error", "gateway restart"]);
    without.edit(entry(json!({ "enabled": false }))).fires("gateway", &["plugins enable troupe"]);
}

#[test]
fn agents_that_are_missing_or_stale_need_setup() {
    Host::before_setup(team(json!({}))).fires("agents", &["Error", "dev", "troupe setup"]);
    let stale = Host::with(team(json!({})))
        .edit(entry(json!({ "config": team(json!({ "members": { "a": { "model": "p/x" } } })) })));
    stale.fires("agents", &["Error", "out of date"]);
    stale.set_up().quiet("agents");
}

#[test]
fn a_missing_hook_grant_is_an_error_where_something_cannot_do_without() {
    Host::before_setup(team(json!({}))).fires("hooks", &["Warning", "troupe setup"]);
    Host::before_setup(team(json!({ "dynamic": {} }))).fires("hooks", &["Error", "dynamic"]);
    Host::before_setup(room()).fires("hooks", &["Error", "no turns", "troupe setup"]);
    Host::before_setup(json!({})).quiet("hooks");
    let refused = entry(json!({ "hooks": { "allowPromptInjection": false } }));
    Host::with(room())
        .edit(refused)
        .fires("hooks", &["Error", "Remove plugins.entries.troupe.hooks.allowPromptInjection"]);
    let no_models = entry(json!({ "subagent": { "allowModelOverride": false } }));
    Host::with(team(json!({ "dynamic": { "models": ["p/x"] } })))
        .edit(no_models)
        .fires("hooks", &["Error", "allowModelOverride"]);
    let loud = json!({ "agents": { "defaults": { "silentReply": { "group": "disallow" } } } });
    Host::before_setup(room())
        .edit(loud)
        .set_up()
        .fires("hooks", &["Warning", "Set agents.defaults.silentReply.group"]);
}

#[test]
fn each_layer_that_takes_a_team_tool_is_named() {
    let host = Host::with(team(json!({})));
    let deny = json!({ "deny": ["TEAM_*"] });
    let sandboxed = host.edit(json!({ "agents": { "defaults": { "sandbox": { "mode": "non-main" } } } }));
    let cases = [
        (host.tools(json!({ "deny": ["group:plugins"] })), "tools.deny keeps team_task, team_run", "Remove"),
        (host.tools(json!({ "subagents": { "tools": deny } })), "tools.subagents.tools.deny", "Remove"),
        (host.edit(agent("at--dev--a", json!({ "tools": deny }))), "at--dev--a.tools.deny", "Remove"),
        (host.tools(json!({ "byProvider": { "p": deny } })), "tools.byProvider.p.deny", "Remove"),
        (
            host.tools(json!({ "byProvider": { "p/m": { "allow": ["read"] } } })),
            "p/m.allow",
            "Add \"troupe\"",
        ),
        (host.tools(json!({ "allow": ["read"] })), "tools.allow", "troupe setup"),
        (sandboxed.clone(), "tools.sandbox.tools.alsoAllow", "troupe setup"),
        (
            sandboxed.set_up().tools(json!({ "sandbox": { "tools": deny } })),
            "tools.sandbox.tools.deny",
            "Remove",
        ),
    ];
    for (host, setting, fix) in cases {
        host.fires("tools", &["Error", "dev/a", setting, fix]);
    }
    host.tools(json!({ "deny": ["team_send"] })).fires("tools", &["Warning", "team_send"]);
    sandboxed.set_up().quiet("tools");
    for harmless in [
        json!({ "profile": "minimal", "allow": [], "deny": ["group:openclaw", "exec"] }),
        json!({ "allow": ["troupe"], "sandbox": { "tools": deny } }),
        json!({ "byProvider": { "other": deny, "p": deny, "p/m": {} } }),
    ] {
        host.tools(harmless).quiet("tools");
    }
}

#[test]
fn requesters_and_participants_need_their_tools_too() {
    let locked = |id| agent(id, json!({ "tools": { "deny": ["troupe"] } }));
    let open = Host::with(team(json!({})));
    open.edit(locked("main")).quiet("tools");
    open.edit(locked("main")).edit(locked("rex")).fires("tools", &["Warning", "No agent can start team dev"]);
    Host::with(team(json!({ "requesters": ["rex"] })))
        .edit(locked("rex"))
        .fires("tools", &["Error", "team_run from rex"]);
    Host::with(room()).edit(locked("rex")).fires("tools", &["Error", "team_handoff from rex"]);
}

#[test]
fn a_profile_that_withholds_what_a_member_is_meant_to_have_is_named() {
    let host = Host::with(team(json!({ "members": { "a": { "tools": { "allow": ["group:fs"] } } } })));
    let narrow = host.tools(json!({ "profile": "messaging" }));
    narrow.fires("tools", &["Warning", "group:fs", "agents.entries.at--dev--a.tools.profile coding"]);
    narrow.edit(agent("at--dev--a", json!({ "tools": { "profile": "coding" } }))).quiet("tools");
    narrow.tools(json!({ "alsoAllow": ["read"] })).quiet("tools");
}

#[test]
fn agent_to_agent_must_list_every_participant() {
    let policy = |host: &Host, policy: Value| host.tools(json!({ "agentToAgent": policy }));
    let (named, all) = (Host::with(room()), Host::with(json!({ "handoff": {} })));
    policy(&named, json!({ "enabled": false })).fires("agent_to_agent", &["Error", "enabled true"]);
    for host in [&named, &all] {
        policy(host, json!({ "allow": ["main", "Rex"] }))
            .fires("agent_to_agent", &["Error", "leaves out rex"]);
        policy(host, json!({ "allow": ["main", "R*"] })).quiet("agent_to_agent");
    }
    policy(&named, json!({ "allow": ["main"] })).quiet("config");
    policy(&all.edit(agent("nova", json!({}))), json!({ "allow": ["main", "rex"] }))
        .fires("agent_to_agent", &["Warning", "nova"]);
    policy(&Host::with(team(json!({}))), json!({ "enabled": false })).quiet("agent_to_agent");
}

#[test]
fn a_full_profile_is_doubted_only_on_a_bot_that_just_chats() {
    let full = json!({ "profile": "full" });
    let rex = |tools: Value| agent("rex", json!({ "tools": tools }));
    Host::with(room())
        .edit(rex(full.clone()))
        .fires("profiles", &["Warning", "agents.entries.rex.tools.profile is", "messaging"]);
    let inherited = Host::with(json!({ "handoff": {} })).tools(full.clone());
    inherited.fires("profiles", &["rex is a bot", "and tools.profile"]);
    inherited.edit(rex(json!({ "profile": "messaging" }))).quiet("profiles");
    inherited.edit(rex(json!({ "allow": ["message"] }))).quiet("profiles");
    inherited
        .edit(entry(json!({ "config": team(json!({ "members": { "b": { "agent": "rex" } } })) })))
        .quiet("profiles");
    let no_room = Host::with(team(json!({}))).tools(full);
    no_room.quiet("profiles");
    let binding = json!({ "agentId": "rex", "match": { "channel": "telegram", "peer": { "kind": "group", "id": "-5" } } });
    no_room.edit(json!({ "bindings": [binding] })).fires("profiles", &["rex"]);
}

/// Anyone in a group may talk to main's bot, which can only chat. rex has every tool, and no bot.
fn public(sections: Value) -> Host {
    let host = Host::with(sections).edit(agent("main", json!({ "tools": { "profile": "messaging" } })));
    host.telegram(json!({ "groupPolicy": "open", "accounts": { "rex": { "enabled": false } } }))
}

fn rule(changes: Value) -> Value {
    json!({ "switching": { "rules": [merged(json!({ "id": "ops", "agent": "rex", "keywords": ["deploy"] }), changes)] } })
}

#[test]
fn memory_that_no_chat_owns_is_noted() {
    let notes = |body: Value| {
        let mut host = Host::with(team(json!({})));
        host.records.push(Record { kind: "entry".into(), key: "dev/k".into(), body: body.to_string() });
        host.report().notes.iter().filter(|note| note.contains("0.1.0")).count()
    };
    assert_eq!([json!({ "key": "k" }), json!({ "key": "k", "home": "telegram:7" })].map(notes), [1, 0]);
}

#[test]
fn a_gateway_with_chats_and_no_owner_is_told_so() {
    let host = Host::with(room());
    for nobody in [json!([]), json!(["*"]), json!(["telegram:*"])] {
        host.edit(json!({ "commands": { "ownerAllowFrom": nobody } }))
            .fires("owner", &["Warning", "ownerAllowFrom"]);
    }
    host.edit(json!({ "commands": null, "channels": null })).quiet("owner");
}

#[test]
fn a_rule_that_leads_a_group_to_stronger_tools_is_named() {
    let host = public(rule(json!({})));
    host.fires(
        "exposure",
        &[
            "Note",
            "rule \"ops\" to rex",
            "exec",
            "groups on telegram",
            "only the owner",
            "switching.allow.rex",
        ],
    );
    host.edit(entry(json!({ "config": { "switching": { "allow": { "rex": ["*"] } } } })))
        .fires("exposure", &["Warning", "rule \"ops\" to rex opens exec", "to all who may talk"]);
    public(rule(json!({ "conversations": ["-100"] }))).fires("exposure", &["telegram:-100"]);
    public(rule(json!({ "senders": ["telegram:*"] }))).fires("exposure", &["ops"]);
    for narrow in [
        json!({ "senders": ["telegram:1"] }),
        json!({ "channels": ["irc"] }),
        json!({ "conversations": ["42", "discord:7"] }),
    ] {
        public(rule(narrow)).quiet("exposure");
    }
    host.edit(entry(json!({ "config": { "switching": { "allow": { "rex": ["telegram:1"] } } } })))
        .quiet("exposure");
    host.edit(agent("rex", json!({ "tools": { "profile": "minimal" } }))).quiet("exposure");
    host.edit(agent("main", json!({ "tools": { "profile": "coding" } }))).quiet("exposure");
    host.telegram(json!({ "groups": { "*": { "tools": { "allow": ["message"] } } } })).quiet("exposure");
}

#[test]
fn a_group_counts_when_more_than_the_owner_may_talk_in_it() {
    let closed = public(rule(json!({}))).telegram(json!({ "groupPolicy": "allowlist" }));
    closed.quiet("exposure");
    closed.telegram(json!({ "groupAllowFrom": ["*"] })).fires("exposure", &["ops"]);
    closed
        .telegram(json!({ "groups": { "-7": { "groupPolicy": "open" } } }))
        .fires("exposure", &["in telegram:-7 "]);
    closed.telegram(json!({ "allowFrom": [1] })).quiet("exposure");
    closed.telegram(json!({ "allowFrom": [1, 2] })).fires("exposure", &["ops", "direct chats on telegram"]);
    let two = closed.telegram(json!({ "groupAllowFrom": [1, 2] }));
    two.fires("exposure", &["/agent to rex"]);
    two.edit(json!({ "commands": { "ownerAllowFrom": ["telegram:1", "2"] } })).quiet("exposure");
    two.telegram(json!({ "groupPolicy": "disabled" })).quiet("exposure");
    let guild = |guild: Value| {
        closed.edit(json!({ "channels": { "discord": { "allowFrom": ["1"], "guilds": { "9": guild } } } }))
    };
    guild(json!({})).fires("exposure", &["groups on discord"]);
    guild(json!({ "users": ["1"] })).quiet("exposure");
    guild(json!({ "users": ["1"], "roles": ["55"] })).fires("exposure", &["groups on discord"]);
    let second = json!({ "channels": { "discord": { "guilds": { "10": { "users": ["*"] } } } } });
    guild(json!({ "users": ["1"] })).edit(second).fires("exposure", &["groups on discord"]);
}

#[test]
fn a_team_or_a_hand_off_that_leads_a_group_to_stronger_tools_is_named() {
    public(team(json!({}))).fires("exposure", &["Team dev", "exec", "requesters"]);
    public(team(json!({ "requesters": ["main"] }))).fires("exposure", &["Team dev"]);
    public(team(json!({ "requesters": ["*"] }))).fires("exposure", &["Team dev opens exec"]);
    public(team(json!({ "requesters": ["telegram:1"] }))).quiet("exposure");
    public(team(json!({})))
        .edit(agent("main", json!({ "tools": { "deny": ["team_run"] } })))
        .quiet("exposure");
    let member = |member: Value| public(team(json!({ "members": { "a": member } })));
    member(json!({ "tools": { "allow": ["group:web"] } })).fires("exposure", &["needs web_search"]);
    member(json!({ "tools": { "allow": ["sessions_list"] } })).quiet("exposure");
    member(json!({ "cli": "claude", "cli_options": { "edit": true } })).fires("exposure", &["needs exec,"]);
    let guests = json!({ "toolsBySender": { "*": { "deny": ["group:runtime"] } } });
    Host::with(team(json!({})))
        .telegram(json!({ "groupPolicy": "open" }))
        .edit(agent("main", json!({ "tools": guests })))
        .fires("exposure", &["needs exec, process, code_execution, so"]);
    public(json!({ "handoff": {} })).fires("exposure", &["hand-off to rex", "switching.allow.rex"]);
    public(json!({ "handoff": {}, "switching": {} }))
        .fires("exposure", &["hand-off to rex", "switching.allow.rex"]);
    let commands = |senders| {
        public(json!({ "switching": {} })).edit(json!({ "commands": { "allowFrom": { "*": senders } } }))
    };
    commands(["*"]).fires("exposure", &["/agent to rex"]);
    commands(["1"]).quiet("exposure");
    public(json!({ "handoff": {}, "switching": { "allow": { "rex": [] } } })).quiet("exposure");
}

#[test]
fn each_bot_in_a_room_needs_an_account_and_a_handle() {
    let known = Host::with(room());
    let unknown = Host { records: known.records[..1].to_vec(), ..known.clone() };
    let identity = |of: Value| entry(json!({ "config": { "handoff": { "identities": of } } }));
    unknown.fires("bots", &["Warning", "rex's bot on telegram", "handoff.identities.rex.telegram"]);
    unknown.edit(identity(json!({ "rex": "@rex_bot" }))).quiet("bots");
    known.edit(identity(json!({ "rex": "@Rex_Bot" }))).quiet("bots");
    known.edit(identity(json!({ "rex": "@old_bot" }))).fires("bots", &["@old_bot", "rex_bot"]);
    let matrix = known.edit(json!({ "channels": { "matrix": {} } }));
    matrix.fires("bots", &["main's bot on matrix"]);
    matrix.edit(identity(json!({ "main": { "matrix": "@m:x.org" } }))).quiet("bots");
    known.edit(json!({ "bindings": [] })).fires("bots", &["rex has no bot", "--agent rex --bind telegram:"]);
}

#[test]
fn programs_and_folders_that_a_team_needs_are_looked_for() {
    let member = json!({ "cli": "codex", "cli_options": { "cwd": "~/shop" } });
    let gates = json!({ "gates": { "COMPLETED": { "verify": ["npm", "test"] } } });
    let host = Host::with(team(json!({ "members": { "a": member }, "workflow": gates })));
    host.quiet("programs");
    let bare = host.fact(json!({ "missing": needs(&Config::load(&host.config, &NoFiles)) }));
    bare.fires("programs", &["Error", "dev/a", "the gateway's PATH", "npm install -g @openai/codex"]);
    bare.fires("programs", &["Error", "~/shop", "cli_options.cwd"]);
    bare.fact(json!({ "gateway": { "state": "absent" } }))
        .fires("programs", &["verifies work with \"npm\"", "this shell's"]);
}

#[test]
fn the_programs_of_a_workflows_stages_are_looked_for() {
    let stages = json!([
        { "name": "build", "gate": { "verify": ["make"] } },
        { "name": "pack", "run": ["tar"] },
        { "name": "own", "run": ["./made-by-build"] },
    ]);
    let host = Host::with(team(json!({ "workflow": { "template": { "stages": stages } } })));
    host.quiet("programs");
    let bare = host.fact(json!({ "missing": needs(&Config::load(&host.config, &NoFiles)) }));
    bare.fires("programs", &["Error", "runs \"tar\"", "stages[1].run"]);
    bare.fires("programs", &["Error", "verifies work with \"make\""]);
    assert_eq!(bare.said("programs").len(), 2);
}

#[test]
fn only_the_gateway_may_hold_the_lock() {
    let host = Host::with(room());
    host.fact(json!({ "lock": { "pid": 8 } })).fires("lock", &["Error", "Process 8"]);
    host.fact(json!({ "gateway": { "state": "absent" } })).fires("lock", &["Error", "Process 7"]);
    host.fact(json!({ "gateway": { "state": "absent" }, "lock": null })).quiet("lock");
    host.fact(json!({ "lock": { "pid": null } })).quiet("lock");
}

#[test]
fn the_disk_and_the_database_are_judged() {
    let host = Host::with(room());
    host.fact(json!({ "free_bytes": 1 << 20 })).fires("disk", &["Error", "1 MiB", "Free some space"]);
    host.fact(json!({ "free_bytes": 1 << 30 })).quiet("disk");
    host.fact(json!({ "free_bytes": 1 << 30, "database_bytes": 1u64 << 31 }))
        .fires("disk", &["Warning", "backup"]);
    host.fact(json!({ "free_bytes": null })).fires("disk", &["Warning", "cannot be read"]);
    host.fact(json!({ "database_fault": "Permission denied" }))
        .fires("database", &["Error", "Permission denied"]);
    host.fact(json!({ "database_fault": "It is too new.", "database_remedy": "Upgrade Troupe." }))
        .fires("database", &["Error", "It is too new.", "Stop the gateway. Upgrade Troupe."]);
}

#[test]
fn a_budget_key_that_is_not_set_is_a_note_and_no_problem() {
    for (budget, notes) in
        [(json!({}), 2), (json!({ "max_turns": 9 }), 1), (json!({ "max_turns": 9, "max_tokens": 0 }), 0)]
    {
        let Host { config, facts, records } =
            Host::before_setup(team(json!({ "workflow": { "budget": budget } }))).set_up();
        let report = examine(
            &Config::load(&config, &NoFiles),
            &config,
            &serde_json::from_value(facts).unwrap(),
            &records,
        );
        let of_budget =
            report.notes.iter().filter(|note| note.contains("workflow.budget") && note.contains("dev"));
        assert_eq!((report.errors, report.warnings, of_budget.count()), (0, 0, notes));
    }
}

#[test]
fn a_post_that_has_failed_is_named_with_its_cause_and_without_its_text() {
    let mut host = Host::with(team(json!({})));
    let to = json!({ "agent": "main", "channel": "telegram", "conversation": "-100" });
    let unsent = json!({ "id": 1, "kind": "result", "team": "dev", "run": "r0001", "text": "Secret", "to": to, "failures": 0, "retry_at": null });
    host.records.push(Record { kind: "notice".into(), key: "1".into(), body: unsent.to_string() });
    host.quiet("posts");
    let trouble = json!({ "since": 0, "cause": "bot was kicked", "is_given_up": true });
    host.records[2].body = merged(unsent, json!({ "failures": 300, "trouble": trouble })).to_string();
    host.fires("posts", &["r0001 to telegram:-100", "given up: bot was kicked", "/team posts retry"]);
    assert!(!host.said("posts")[0].contains("Secret"));
}

#[test]
fn a_key_that_a_command_line_member_no_longer_gets_is_named_until_its_env_is_set() {
    let coder = |options| {
        team(json!({ "members": { "b": { "role": "B", "cli": "claude", "cli_options": options } } }))
    };
    let key = json!({ "gateway": { "variables": ["PATH", "ANTHROPIC_API_KEY"] } });
    Host::with(coder(json!({})))
        .fact(key.clone())
        .fires("programs", &["Warning", "dev/b", "ANTHROPIC_API_KEY"]);
    Host::with(coder(json!({ "env": [] }))).fact(key).quiet("programs");
    Host::with(coder(json!({})))
        .fact(json!({ "gateway": { "variables": ["CODEX_API_KEY"] } }))
        .quiet("programs");
}

#[test]
fn a_sandboxed_members_verify_is_noted_and_not_looked_for_on_the_gateway() {
    let host = |on_host: bool| {
        let gate = json!({ "verify": ["make"], "verify_on_host": on_host });
        Host::with(team(json!({ "workflow": { "gates": { "COMPLETED": gate } } })))
            .edit(json!({ "agents": { "defaults": { "sandbox": { "mode": "non-main" } } } }))
            .fact(json!({ "missing": [{ "kind": "program", "name": "make" }] }))
    };
    let is_noted = |host: &Host| host.report().notes.iter().any(|note| note.contains("verify_on_host"));
    host(false).quiet("programs");
    host(true).fires("programs", &["Error", "make"]);
    assert_eq!([false, true].map(|on_host| is_noted(&host(on_host))), [true, false]);
}

#[test]
fn tools_that_the_setup_of_0_1_0_gave_to_outsiders_are_named_and_taken_back() {
    let old: Value = serde_json::from_str(include_str!("../../../tests/releases/0.1.0/set-up.json")).unwrap();
    let host = Host { config: old["config"].clone(), ..Host::with(room()) };
    let warning = ["Warning", "An earlier setup gave the team tools to", "counsel"];
    host.fact(json!({ "receipt": old["receipt"] })).fires("tools", &warning);

    let receipt = serde_json::from_value(old["receipt"].clone()).unwrap();
    let again =
        plan(&Config::load(&host.config, &NoFiles), &host.config, &receipt, "/srv/workspaces").unwrap();
    assert!(again.changes.iter().any(|line| line.starts_with("+ agents.entries.counsel.tools.deny")));
    let mended = Host { config: again.config, ..host }.fact(json!({ "receipt": again.receipt }));
    assert!(!mended.said("tools").join("").contains("earlier setup"));
}
