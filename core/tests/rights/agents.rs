//! A switch or a hand-off gives a sender no agent with more than their own bot has.

use serde_json::{Value, json};
use troupe_core::Turn;

use crate::world::*;

fn with_full_main(host: Value) -> Value {
    merged(host, json!({ "agents": { "entries": { "main": { "tools": { "profile": "full" } } } } }))
}

fn confined_to_desk(more: Value) -> Value {
    let rules = json!([{ "agent": "desk", "conversations": ["-100"] }]);
    with_full_main(gateway(json!({ "switching": merged(json!({ "rules": rules }), more) })))
}

#[test]
fn no_route_of_switching_leads_to_more_tools() {
    let routes = [
        json!({ "defaultAgent": "ops" }),
        json!({ "rules": [{ "agent": "ops", "conversations": ["-100"] }] }),
        json!({ "rules": [{ "agent": "ops", "keywords": ["deploy"] }] }),
        json!({ "rules": [{ "agent": "ops", "sticky": ["deploy"] }] }),
    ];
    for route in routes {
        let mut world = World::new(gateway(json!({ "switching": route })));
        assert_eq!(world.chat(&authorised(&in_group(1)), "deploy").agent, "ops");
        assert_eq!(world.chat(&authorised(&in_group(7)), "deploy").agent, "main");
        for listed in ["telegram:7", "*"] {
            world.restart(gateway(
                json!({ "switching": merged(route.clone(), json!({ "allow": { "ops": [listed] } })) }),
            ));
            assert_eq!([1, 7].map(|sender| world.chat(&in_group(sender), "deploy").agent), ["ops", "ops"]);
        }
    }
    let mut world = World::new(gateway(json!({ "switching": {} })));
    refused(
        world.command(&authorised(&in_group(7)), "/agent ops"),
        "add \"telegram:7\" to switching.allow.ops",
    );
    world.command(&authorised(&in_group(7)), "/agent desk").unwrap();
    assert_eq!(world.chat(&in_group(8), "Hello").agent, "desk");
}

#[test]
fn anothers_switch_does_not_end_a_rules_confinement() {
    for target in ["ops", "main"] {
        let mut world = World::new(confined_to_desk(json!({})));
        world.command(&authorised(&in_group(1)), &format!("/agent {target}")).unwrap();
        assert_eq!(world.chat(&in_group(1), "Hello").agent, target);
        let verdict = world.chat(&in_group(7), "Hello");
        assert_eq!((&*verdict.agent, verdict.confined), ("desk", Some(true)));
    }
}

#[test]
fn a_rule_whose_agent_is_closed_does_not_drop_the_sender_on_a_stronger_one() {
    let guarded = json!({ "agents": { "entries": { "main": { "tools": { "profile": "coding", "exec": { "mode": "ask" } } } } } });
    let mut world = World::new(merged(confined_to_desk(json!({})), guarded.clone()));
    let verdict = world.chat(&in_group(7), "Hello");
    assert_eq!(verdict.turn, Turn::Skip);
    has(verdict.notice.unwrap(), "desk has message, which this sender's own bot does not give them");
    world.restart(merged(confined_to_desk(json!({ "allow": { "desk": ["*"] } })), guarded));
    assert_eq!(world.chat(&in_group(7), "Hello").agent, "desk");
}

#[test]
fn a_policy_that_may_be_someone_elses_opens_no_agent() {
    let none = json!({ "deny": ["*"] });
    let by_name = json!({ "toolsBySender": { "username:kim": none } });
    let guilds = json!({ "guilds": { "1": { "tools": none }, "2": {} } });
    let doubts = [
        json!({ "agents": { "entries": { "ops": { "tools": by_name } } } }),
        json!({ "tools": by_name }),
        json!({ "channels": { "telegram": guilds } }),
    ];
    for doubt in doubts {
        let mut world = World::new(merged(gateway(json!({ "switching": {} })), doubt));
        refused(world.command(&authorised(&in_group(7)), "/agent ops"), "switching.allow.ops");
        world.command(&authorised(&in_group(7)), "/agent desk").unwrap();
    }
}

#[test]
fn a_tool_that_is_held_in_one_way_does_not_stand_for_one_held_in_another() {
    let sandboxed = json!({ "sandbox": { "mode": "all" } });
    let exec = |settings: Value| json!({ "tools": { "exec": settings } });
    let cases = [
        (sandboxed.clone(), sandboxed.clone(), true),
        (sandboxed.clone(), merged(sandboxed.clone(), exec(json!({ "host": "gateway" }))), false),
        (sandboxed, exec(json!({ "mode": "auto" })), false),
        (exec(json!({ "mode": "ask" })), exec(json!({ "mode": "ask" })), true),
        (exec(json!({ "mode": "ask" })), exec(json!({ "mode": "auto" })), false),
        (exec(json!({ "host": "node" })), json!({}), false),
    ];
    for (own, other, may) in cases {
        let mut host = gateway(json!({ "handoff": {} }));
        host["agents"]["entries"] = json!({ "main": own, "ops": other });
        assert_eq!(World::new(host).hand_off(&in_group(7), "ops").is_ok(), may, "{own} {other}");
    }
}

#[test]
fn a_receiver_lends_no_tool_that_its_own_turn_lacks() {
    let deny = json!({ "deny": ["group:runtime"] });
    for policy in [json!({ "subagents": { "tools": deny } }), json!({ "toolsBySender": { "*": deny } })] {
        let settings =
            merged(team(json!({ "members": { "ana": { "cli": "claude" } } })), json!({ "handoff": {} }));
        let mut host = merged(gateway(settings), json!({ "tools": policy }));
        host["agents"]["entries"]["main"] = json!({ "tools": deny });
        let mut world = World::new(host);
        world.hand_off(&in_group(7), "ops").unwrap();
        let receiver = world.latest().origin.clone();
        refused(world.start(&receiver, "Work"), "closed to this sender");
    }
}

#[test]
fn a_chain_that_a_guest_has_answered_has_no_more_than_the_guests_rights() {
    for (answerer, may) in [(1, true), (7, false)] {
        let mut world = World::new(gateway(merged(team(json!({})), json!({ "handoff": {} }))));
        world.hand_off(&in_group(1), "desk").unwrap();
        let receiver = world.latest().origin.clone();
        world.call(&receiver, "team_handoff", json!({ "action": "ask", "message": "What now?" })).unwrap();
        world
            .call(&in_group(answerer), "team_handoff", json!({ "action": "answer", "message": "Run ls" }))
            .unwrap();
        assert_eq!(
            [world.hand_off(&receiver, "ops").is_ok(), world.start(&receiver, "Work").is_ok()],
            [may; 2]
        );
    }
}

#[test]
fn a_config_that_cannot_be_read_lets_nobody_through_to_more_tools() {
    let settings = |settings: Value| with_full_main(gateway(settings));
    let many_mistakes = Value::from_iter((0..2000).map(|number| (format!("key{number}"), json!(1))));
    let broken = [
        confined_to_desk(json!({ "alow": {} })),
        confined_to_desk(json!({ "defaultAgent": "dsk" })),
        settings(json!({ "swiching": { "defaultAgent": "desk" } })),
        settings(merged(many_mistakes, json!({ "switching": { "defaultAgent": "desk" } }))),
    ];
    for host in broken {
        let mut world = World::new(host);
        assert_eq!(world.chat(&in_group(1), "Hello").turn, Turn::Go);
        let [first, second] = [7, 8].map(|sender| world.chat(&in_group(sender), "Hello"));
        assert_eq!([first.turn, second.turn], [Turn::Skip; 2]);
        has(first.notice.unwrap(), "config has an error");
        assert_eq!(second.notice, None);
    }
    let mut world = World::new(gateway(json!({ "switching": { "alow": {} } })));
    assert_eq!(world.chat(&in_group(7), "Hello").turn, Turn::Go, "no agent has less than main");
}

#[test]
fn a_chain_keeps_its_senders_rights_at_every_hop_and_in_every_turn() {
    for (sender, may) in [(1, true), (7, false)] {
        let mut world = World::new(gateway(merged(team(json!({})), json!({ "handoff": {} }))));
        assert_eq!(world.hand_off(&in_group(sender), "ops").is_ok(), may);
        world.hand_off(&in_group(sender), "desk").unwrap();
        let receiver = world.latest().origin.clone();
        assert_eq!(world.hand_off(&receiver, "ops").is_ok(), may);
        assert_eq!(world.start(&receiver, "Work").is_ok(), may);
        world.call(&receiver, "team_handoff", json!({ "action": "ask", "message": "Will you?" })).unwrap();
        let initiator = world.latest().origin.clone();
        assert_eq!(initiator.agent, "main");
        let intruder = with(&initiator, json!({ "authorized": false }));
        refused(world.start(&intruder, "Work"), "closed to this sender");
        refused(world.hand_off(&intruder, "ops"), "switching.allow.ops");
        assert_eq!(world.start(&with(&initiator, json!({ "owner": null })), "Work").is_ok(), may);
        assert_eq!(world.hand_off(&initiator, "ops").is_ok(), may);
        assert_eq!(world.start(&initiator, "Work").is_ok(), may);
    }
}

#[test]
fn a_turn_that_may_be_for_either_of_two_people_is_not_the_owners() {
    let mut world = World::new(gateway(merged(team(json!({})), json!({ "handoff": {} }))));
    for sender in [1, 7] {
        world.hand_off(&in_group(sender), "desk").unwrap();
        let receiver = world.latest().origin.clone();
        world.call(&receiver, "team_handoff", json!({ "action": "ask", "message": "Will you?" })).unwrap();
    }
    let initiator = world.latest().origin.clone();
    refused(world.start(&initiator, "Work"), "closed to this sender");
}

#[test]
fn a_question_wakes_no_bot_with_tools_that_the_host_keeps_from_the_sender() {
    let policy = json!({ "tools": { "toolsBySender": { "id:7": { "deny": ["group:runtime"] } } } });
    let mut world = World::new(merged(with_full_main(gateway(json!({ "handoff": {} }))), policy));
    world.hand_off(&in_group(7), "desk").unwrap();
    let receiver = world.latest().origin.clone();
    world.call(&receiver, "team_handoff", json!({ "action": "ask", "message": "Run ls?" })).unwrap();
    assert!(world.turns.iter().all(|turn| turn.origin.agent == "desk"));
    world.call(&in_group(7), "team_handoff", json!({ "action": "answer", "message": "No" })).unwrap();
}

#[test]
fn a_shared_file_is_for_the_chat_that_it_came_from() {
    let mut world = World::new(with_full_main(gateway(json!({ "handoff": { "spillLongReplies": true } }))));
    let long = "secret ".repeat(2000);
    let send = json!({ "action": "send", "to": "desk", "task": "Sum up", "content": long });
    let file = world.call(&in_private(7), "team_handoff", send).unwrap()["file"].take();
    let (receiver, read) = (world.latest().origin.clone(), json!({ "action": "read", "file": file }));
    for reader in [receiver, in_private(7), in_group(7), in_group(1), terminal()] {
        has(
            world.call(&with(&reader, json!({ "agent": "desk" })), "team_handoff", read.clone()).unwrap(),
            "secret",
        );
    }
    let pass_on = json!({ "action": "send", "to": "desk", "task": "Read it out", "file": file });
    for other in [in_private(8), authorised(&in_group(8))] {
        refused(world.call(&other, "team_handoff", read.clone()), "not shared in this chat");
        refused(world.call(&other, "team_handoff", pass_on.clone()), "not shared in this chat");
        refused(
            world.call(&other, "team_handoff", json!({ "action": "read", "id": "h0001" })),
            "no hand-off",
        );
    }
    world.call(&in_group(7), "team_handoff", pass_on).unwrap();
    world.call(&in_group(8), "team_handoff", read).unwrap();

    world.send(troupe_core::calls::outgoing(&in_group(7), &long)).unwrap();
    let reply = world.store.shared.borrow().keys().find(|path| path.contains("-reply-")).cloned();
    let read = json!({ "action": "read", "file": reply });
    world.call(&in_group(8), "team_handoff", read.clone()).unwrap();
    refused(world.call(&in_private(8), "team_handoff", read), "not shared in this chat");
}

#[test]
fn a_file_that_someone_put_in_the_shared_folder_needs_a_bot_that_reads_files() {
    let mut world = World::new(gateway(json!({ "handoff": { "sharedDir": "/shared" } })));
    world.store.shared.borrow_mut().insert("/shared/notes.md".into(), "Notes".into());
    let read = json!({ "action": "read", "file": "notes.md" });
    refused(world.call(&in_group(7), "team_handoff", read.clone()), "not shared in this chat");
    world.call(&with(&in_group(7), json!({ "agent": "ops" })), "team_handoff", read).unwrap();
}
