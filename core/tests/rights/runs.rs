//! A run is its sender's and its chat's, through `/team` and through the tools alike.

use serde_json::json;
use troupe_core::{Origin, calls};

use crate::world::*;

/// All that a person can get shown of r0001.
fn shown(world: &mut World, origin: &Origin) -> String {
    let lines = ["status", "status t", "status r0001", "why t0001", "result r0001", "result t0001", "list"];
    let mut replies = Vec::from(lines.map(|line| world.command(origin, &format!("/team {line}"))));
    let tools = [
        ("team_run", json!({ "action": "status" })),
        ("team_run", json!({ "action": "status", "run_id": "r0001" })),
        ("team_task", json!({ "action": "query" })),
        ("team_task", json!({ "action": "query", "task_id": "t0001" })),
        ("team_task", json!({ "action": "query", "run_id": "r0001" })),
    ];
    replies.extend(tools.map(|(tool, args)| world.call(origin, tool, args)));
    replies.push(world.send(calls::context(origin)));
    format!("{replies:?}")
}

/// Whether they see the goal, and the result.
fn sees(host: &serde_json::Value, starter: &Origin, origin: &Origin) -> [bool; 2] {
    let mut world = World::new(host.clone());
    world.start(starter, "the goal").unwrap();
    let live = shown(&mut world, origin);
    world.report(json!({ "result": "the outcome" }));
    let ended = shown(&mut world, origin);
    assert_eq!(live.contains("the goal"), ended.contains("the goal"));
    [live.contains("the goal"), ended.contains("the outcome")]
}

#[test]
fn a_run_is_seen_by_its_sender_its_chat_and_the_owner() {
    let (all, board, nothing) = ([true; 2], [true, false], [false; 2]);
    let other_group = authorised(&with(&in_group(8), json!({ "conversation": "-200", "session": "other" })));
    let unnamed = with(&in_private(7), json!({ "sender": null, "owner": false }));
    let in_webchat = |session: &str, owner: bool| {
        let webchat = json!({ "channel": "webchat", "conversation": null, "sender": "gateway-client" });
        with(&with(&in_private(7), webchat), json!({ "session": session, "owner": owner }))
    };
    let cases = [
        (in_webchat("a", true), in_webchat("b", false), nothing),
        (in_webchat("a", false), in_webchat("a", false), all),
        (in_webchat("a", false), in_webchat("b", true), all),
        (in_private(7), in_private(7), all),
        (in_private(7), in_group(7), all),
        (in_private(7), in_group(1), all),
        (in_private(7), terminal(), all),
        (in_private(7), authorised(&in_private(8)), nothing),
        (in_private(7), authorised(&in_group(8)), nothing),
        (in_private(7), with(&in_private(7), json!({ "channel": "discord" })), nothing),
        (in_private(7), unnamed, nothing),
        (in_group(7), authorised(&in_group(8)), all),
        (in_group(7), authorised(&with(&in_group(8), json!({ "thread": "3" }))), all),
        (in_group(7), in_group(8), board),
        (in_group(7), other_group, nothing),
        (terminal(), authorised(&in_private(8)), nothing),
        (terminal(), in_private(1), all),
    ];
    for (starter, origin, expected) in cases {
        assert_eq!(sees(&open_team(), &starter, &origin), expected, "{starter:?} {origin:?}");
    }
}

#[test]
fn with_no_owner_the_terminals_runs_are_the_authorised_senders_and_no_others_are() {
    let host = merged(open_team(), json!({ "commands": null }));
    assert_eq!(sees(&host, &terminal(), &authorised(&in_group(8))), [true; 2]);
    assert_eq!(sees(&host, &terminal(), &in_group(8)), [false; 2]);
    assert_eq!(sees(&host, &in_private(7), &authorised(&in_group(8))), [false; 2]);
}

#[test]
fn a_tool_call_is_allowed_where_its_command_is() {
    let pairs = [
        ("/team stop r0001", "team_run", json!({ "action": "cancel", "run_id": "r0001" })),
        ("/team stop t", "team_run", json!({ "action": "cancel" })),
        (
            "/team tell r0001 More",
            "team_run",
            json!({ "action": "tell", "run_id": "r0001", "message": "More" }),
        ),
        (
            "/team answer t0001 Yes",
            "team_task",
            json!({ "action": "update", "task_id": "t0001", "message": "Yes" }),
        ),
        ("/team result t0001", "team_task", json!({ "action": "query", "task_id": "t0001" })),
    ];
    let people = [
        (in_group(7), true),
        (in_private(7), true),
        (in_private(1), true),
        (authorised(&in_group(8)), true),
        (in_group(8), false),
        (authorised(&in_private(8)), false),
    ];
    let asking = || {
        let mut world = World::new(open_team());
        world.start(&in_group(7), "Work").unwrap();
        world.report(json!({ "status": "INPUT_REQUIRED", "message": "Which?" }));
        world
    };
    for (line, tool, args) in pairs {
        for (person, may) in &people {
            let replies = [asking().command(person, line), asking().call(person, tool, args.clone())];
            assert!(replies.iter().all(|reply| reply.is_ok() == *may), "{line} {person:?}: {replies:?}");
        }
    }
}

#[test]
fn a_tool_call_that_the_host_says_nothing_of_is_authorised_as_its_config_says() {
    let listing = |key: &str| json!({ "commands": null, "channels": { "telegram": { key: [8] } } });
    let cases = [
        (json!({}), false),
        (json!({ "commands": { "allowFrom": { "telegram": [8] } } }), true),
        (json!({ "commands": { "allowFrom": { "*": ["*"], "telegram": [9] } } }), false),
        (json!({ "channels": { "telegram": { "allowFrom": [8] } } }), false),
        (listing("allowFrom"), true),
        (listing("groupAllowFrom"), true),
        (json!({ "commands": null }), false),
    ];
    for (settings, may) in cases {
        let mut world = World::new(merged(open_team(), settings.clone()));
        world.start(&in_group(7), "Work").unwrap();
        assert_eq!(
            world.call(&in_group(8), "team_run", json!({ "action": "cancel" })).is_ok(),
            may,
            "{settings}"
        );
    }
}

#[test]
fn a_command_with_no_id_means_only_this_chats_run() {
    let gated = team(json!({ "workflow": { "gates": { "COMPLETED": { "approver": "human" } } } }));
    let mut world = World::new(gateway(gated));
    world.start(&in_private(1), "Work").unwrap();
    world.report(json!({ "result": "Done" }));
    for line in ["/team approve", "/team reject Again", "/team tell More"] {
        refused(world.command(&authorised(&in_group(1)), line), "id");
    }
    world.command(&authorised(&in_private(1)), "/team approve").unwrap();
}

#[test]
fn a_persons_last_run_is_found_behind_others() {
    let mut world = World::new(open_team());
    for sender in [7, 8] {
        world.start(&in_private(sender), &format!("For {sender}")).unwrap();
        world.report(json!({ "result": "Done" }));
    }
    has(world.command(&in_private(7), "/team status").unwrap(), "r0001 COMPLETED: For 7");
}

#[test]
fn what_touches_every_chats_runs_is_the_owners() {
    let mut world = World::new(gateway(team(json!({ "members": { "ana": { "cli": "claude" } } }))));
    let [owner, other] = [1, 8].map(|sender| authorised(&in_group(sender)));
    world.start(&in_private(1), "Work").unwrap();
    has(world.command(&other, "/team agents").unwrap(), "working for another chat.");
    refused(world.command(&other, "/team stop-agent t/ana"), "for the owner");
    world.command(&owner, "/team stop-agent t/ana").unwrap();
    refused(world.command(&other, "/team start t/ana"), "for the owner");
    let mut log = |origin| world.command(origin, "/team logs t/ana").unwrap()["processes"][0]["show"].take();
    assert_eq!([log(&owner), log(&other)], ["log_tail", "log_path"]);
}
