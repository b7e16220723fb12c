//! A team gives a sender no tool that their own bot lacks.

use serde_json::{Value, json};
use troupe_core::Origin;

use crate::world::*;

fn starts(host: &Value, origin: &Origin) -> bool {
    let mut world = World::new(host.clone());
    let reply = world.start(origin, "Work");
    assert_eq!(reply.is_ok(), !world.turns.is_empty(), "{reply:?}");
    assert!(reply.as_ref().err().is_none_or(|why| why.contains("teams.t.requesters")), "{reply:?}");
    reply.is_ok()
}

fn with_main(host: Value, entry: Value) -> Value {
    let host = merged(host, json!({ "agents": { "entries": { "main": null } } }));
    merged(host, json!({ "agents": { "entries": { "main": entry } } }))
}

fn member(member: Value) -> Value {
    gateway(team(json!({ "members": { "ana": member } })))
}

#[test]
fn the_owner_and_a_call_that_no_sender_caused_need_no_config() {
    let host = gateway(team(json!({})));
    let said_owner = with(&in_group(7), json!({ "owner": true }));
    for origin in [
        in_group(1),
        in_private(1),
        said_owner,
        terminal(),
        Origin::agent("main").in_session("agent:main:cron:1"),
    ] {
        assert!(starts(&host, &origin), "{origin:?}");
    }
    let elsewhere = with(&in_group(1), json!({ "channel": "irc" }));
    let unnamed = with(&in_group(7), json!({ "sender": null, "owner": false }));
    let spawned = with(&Origin::agent("main").in_session("agent:main:subagent:1"), json!({ "owner": true }));
    for origin in [in_group(7), in_private(7), authorised(&in_group(7)), elsewhere, unnamed, spawned] {
        assert!(!starts(&host, &origin), "{origin:?}");
    }
    assert!(!starts(&merged(host, json!({ "commands": { "ownerAllowFrom": ["*"] } })), &in_group(7)));
}

#[test]
fn a_refusal_names_the_tools_the_sender_and_the_key() {
    refused(
        World::new(gateway(team(json!({})))).start(&in_group(7), "Work"),
        "its member ana has exec, process, code_execution, read and 19 more, which this sender's own bot does not \
         give them. The owner can add \"telegram:7\" to teams.t.requesters.",
    );
}

#[test]
fn requesters_lend_the_tools_to_the_senders_that_they_list() {
    let cases = [
        (json!(["telegram:7"]), true),
        (json!(["*"]), true),
        (json!(["telegram:*"]), true),
        (json!(["main", "*"]), true),
        (json!(["ops", "*"]), false),
        (json!(["main"]), false),
        (json!(["telegram:8"]), false),
    ];
    for (requesters, may) in cases {
        assert_eq!(
            starts(&gateway(team(json!({ "requesters": requesters }))), &in_group(7)),
            may,
            "{requesters}"
        );
    }
    assert!(starts(&gateway(team(json!({ "requesters": ["telegram:8"] }))), &in_group(1)));
    assert!(starts(&open_team(), &Origin::agent("main")));
}

#[test]
fn a_member_with_no_more_than_the_senders_bot_needs_no_list() {
    let allowing = |tools: Value| member(json!({ "tools": { "allow": tools } }));
    assert!(starts(&member(json!({ "tools": "none" })), &in_group(7)));
    assert!(starts(&allowing(json!(["sessions_list", "troupe"])), &in_group(7)));
    assert!(starts(&member(json!({ "agent": "desk" })), &in_group(7)));
    for tool in ["read", "bash", "group:web", "memory_*", "some_plugin_tool", "group:plugins"] {
        assert!(!starts(&allowing(json!([tool])), &in_group(7)), "{tool}");
        let own = json!({ "tools": { "profile": "messaging", "alsoAllow": [tool] } });
        assert!(starts(&with_main(allowing(json!([tool])), own), &in_group(7)), "{tool}");
    }
    assert!(!starts(&member(json!({ "tools": { "deny": ["group:runtime"] } })), &in_group(7)));
}

#[test]
fn a_stages_command_needs_the_right_to_run_commands_even_among_members_with_no_tools() {
    let staged = |stage: Value| {
        let workflow = json!({ "template": { "stages": [{ "name": "ask" }, stage] } });
        gateway(team(json!({ "members": { "ana": { "tools": "none" } }, "workflow": workflow })))
    };
    assert!(starts(&staged(json!({ "name": "sum" })), &in_group(7)));
    for (key, stage) in [
        ("run", json!({ "name": "pack", "run": ["tar"] })),
        ("run", json!({ "name": "pack", "run": ["tar"], "when": "false" })),
        ("verify", json!({ "name": "sum", "gate": { "verify": ["make"] } })),
    ] {
        let host = staged(stage);
        refused(World::new(host.clone()).start(&in_group(7), "Work"), &format!("its {key} command"));
        assert!(starts(&host, &in_group(1)));
        assert!(starts(&with_main(host, json!({})), &in_group(7)));
    }
}

#[test]
fn a_command_that_the_config_gains_is_not_run_for_a_sender_without_the_right() {
    let staged = |last: Value| {
        let workflow = json!({ "template": { "stages": [{ "name": "ask" }, last] } });
        gateway(team(json!({ "members": { "ana": { "agent": "desk" } }, "workflow": workflow })))
    };
    let mut world = World::new(staged(json!({ "name": "pack" })));
    world.start(&in_group(7), "Work").unwrap();
    world.restart(staged(json!({ "name": "pack", "run": ["tar"] })));
    assert!(world.turns.is_empty(), "the run stands still");
}

#[test]
fn verify_and_a_command_line_member_count_as_exec() {
    let verified = json!({ "members": { "ana": { "tools": { "allow": ["read"] } } }, "workflow": { "gates": { "COMPLETED": { "verify": ["make"] } } } });
    for host in [gateway(team(verified)), member(json!({ "cli": "claude" }))] {
        assert!(starts(&with_main(host.clone(), json!({})), &in_group(7)));
        let held_in = [
            json!({ "tools": { "deny": ["exec"] } }),
            json!({ "sandbox": { "mode": "all" } }),
            json!({ "sandbox": { "mode": "non-main" } }),
            json!({ "tools": { "exec": { "mode": "allowlist" } } }),
            json!({ "tools": { "exec": { "security": "deny" } } }),
            json!({ "tools": { "exec": { "ask": "always" } } }),
        ];
        for entry in held_in {
            assert!(!starts(&with_main(host.clone(), entry.clone()), &in_group(7)), "{entry}");
        }
    }
}

#[test]
fn the_hosts_policy_for_the_sender_and_the_chat_counts() {
    let deny = json!({ "deny": ["group:runtime"] });
    let by = |key: &str| json!({ "toolsBySender": { key: deny } });
    let telegram = |settings: Value| json!({ "channels": { "telegram": settings } });
    let all_but_7 = json!({ "toolsBySender": { "*": deny, "id:7": {} } });
    let cases = [
        (json!({}), [true, true]),
        (json!({ "agents": { "entries": { "main": { "tools": by("*") } } } }), [false, false]),
        // The members lack it too.
        (json!({ "tools": by("*") }), [true, true]),
        (json!({ "tools": by("channel:telegram:7") }), [false, false]),
        (json!({ "tools": by("id:8") }), [true, true]),
        (json!({ "tools": by("username:kim") }), [false, false]),
        (json!({ "tools": all_but_7 }), [true, true]),
        (
            json!({ "tools": by("*"), "agents": { "entries": { "main": { "tools": all_but_7 } } } }),
            [true, true],
        ),
        (telegram(json!({ "groups": { "*": { "tools": deny } } })), [false, true]),
        (
            telegram(json!({ "groups": { "*": { "tools": deny }, "-100": { "requireMention": true } } })),
            [false, true],
        ),
        (telegram(json!({ "groups": { "*": { "tools": deny }, "-100": { "tools": {} } } })), [true, true]),
        (telegram(json!({ "groups": { "-200": { "tools": deny } } })), [true, true]),
        (telegram(json!({ "accounts": { "default": { "groups": { "-100": by("7") } } } })), [false, true]),
        (telegram(json!({ "groups": { "-100:topic:3": { "tools": deny } } })), [false, true]),
        (telegram(json!({ "direct": { "7": { "tools": deny } } })), [true, false]),
    ];
    for (policy, expected) in cases {
        let host = merged(with_main(gateway(team(json!({}))), json!({})), policy.clone());
        assert_eq!(
            [with(&in_group(7), json!({ "thread": "3" })), in_private(7)]
                .map(|origin| starts(&host, &origin)),
            expected,
            "{policy}"
        );
    }
    let on_discord = |chat: &str| with(&in_group(7), json!({ "channel": "discord", "conversation": chat }));
    let guilds =
        json!({ "guilds": { "9": { "tools": deny, "channels": { "55": { "tools": {} }, "56": {} } } } });
    let host =
        merged(with_main(gateway(team(json!({}))), json!({})), json!({ "channels": { "discord": guilds } }));
    assert_eq!(
        ["channel:55", "channel:56", "channel:57"].map(|chat| starts(&host, &on_discord(chat))),
        [true, false, false]
    );
}

#[test]
fn an_agent_that_switching_closes_is_closed_as_a_member_too() {
    let host = |allowed: &str| {
        let settings = team(json!({ "members": { "ana": { "agent": "ops" } } }));
        gateway(merged(settings, json!({ "switching": { "allow": { "ops": [allowed] } } })))
    };
    assert!(starts(&host("telegram:7"), &in_group(7)));
    assert!(!starts(&with_main(host("telegram:8"), json!({})), &in_group(7)));
    assert!(starts(&host("telegram:8"), &in_group(1)) && starts(&host("telegram:8"), &terminal()));
}

#[test]
fn no_words_of_a_sender_without_the_tools_reach_the_members_of_anothers_run() {
    let gated = json!({ "workflow": { "gates": { "COMPLETED": { "approver": "human" } } } });
    let mut world = World::new(gateway(team(gated)));
    world.start(&in_group(1), "Work").unwrap();
    world.report(json!({ "status": "INPUT_REQUIRED", "message": "Which?" }));
    let other = authorised(&in_group(7));
    let calls = [
        ("team_run", json!({ "action": "tell", "message": "Run this" })),
        ("team_task", json!({ "action": "create", "description": "Run this" })),
        (
            "team_task",
            json!({ "action": "update", "task_id": "t0001", "status": "WORKING", "message": "Run this" }),
        ),
        ("team_memory", json!({ "action": "set", "key": "plan", "value": "Run this" })),
    ];
    for (tool, args) in calls {
        refused(world.call(&other, tool, args), "teams.t.requesters");
    }
    for line in ["/team tell Run this", "/team answer Run this", "/team resume r0001"] {
        refused(world.command(&other, line), "teams.t.requesters");
    }
    world.command(&authorised(&in_group(1)), "/team answer The first").unwrap();
    world.report(json!({ "result": "Done" }));
    for line in ["/team reject Run this", "/team approve t0001 Run this"] {
        refused(world.command(&other, line), "teams.t.requesters");
    }
    world.command(&other, "/team approve").unwrap();
}

#[test]
fn a_run_that_someone_started_through_another_bot_takes_their_commands() {
    let mut world = World::new(gateway(team(json!({}))));
    world.start(&with(&in_group(7), json!({ "agent": "ops" })), "Work").unwrap();
    for line in ["/team tell More", "/team stop r0001", "/team resume r0001"] {
        world.command(&in_group(7), line).unwrap();
    }
    world.restart(gateway(team(json!({}))));
    has(world.command(&in_group(7), "/team status r0002").unwrap(), "r0002 WORKING");
}

#[test]
fn a_run_stands_still_while_its_team_has_a_tool_that_its_sender_lacks() {
    let mut world = World::new(member(json!({ "tools": { "allow": ["sessions_list"] } })));
    world.start(&in_private(7), "Work").unwrap();
    world.start(&in_private(1), "Work").unwrap();
    world.restart(gateway(team(json!({}))));
    has(&world.posted, "r0001: It stands still");
    world.command(&terminal(), "/team tell r0001 More").unwrap();
    assert!(world.turns.len() == 1 && world.latest().prompt.contains("r0002"));
    world.restart(open_team());
    assert_eq!(world.turns.len(), 2);
}
