use serde_json::json;

use crate::world::*;

#[test]
fn work_passes_through_two_bots_with_two_acks_and_one_finish() {
    let mut world = World::new(json!({}));
    world.begin(send("rex")).unwrap();
    world.pass("rex", "nova");
    world.end("nova", "It is 42.");

    assert_eq!(world.woken(), ["rex", "nova"]);
    assert_eq!(world.receipts(), ["a [HANDOFF]", "b [ACK]", "b [HANDOFF]", "c [ACK]", "c [FINISH]"]);
    assert_eq!(world.only("[FINISH]"), "[FINISH] @aria_bot Nova finished h0001.\nIt is 42.");
    for post in &world.posts {
        assert_eq!(
            (post.to.conversation.as_deref(), post.to.thread.as_deref()),
            (Some("telegram:-100"), Some("7"))
        );
        assert_eq!(post.informs, post.text.starts_with("[FINISH]"));
    }
    for wake in &world.wakes {
        assert!(wake.message.starts_with("[ROUTING ENVELOPE]\nGroupId: -100\nReplyToUsername: @aria_bot\n"));
    }
    assert!(!world.has_live("chain") && !world.has_live("handoff_line"));
}

#[test]
fn an_explicit_finish_is_the_result_and_nothing_after_it_counts() {
    let mut world = World::new(json!({}));
    world.begin(send("rex")).unwrap();
    refused(world.call("rex", json!({ "action": "finish" })), "\"result\" is required");
    world.call("rex", json!({ "action": "finish", "result": "Done well" })).unwrap();
    refused(world.call("rex", json!({ "action": "finish", "result": "Again" })), "has ended");
    refused(world.call("rex", send("nova")), "has ended");
    world.end("rex", "Thanks!");
    has(world.only("[FINISH]"), "Done well");
    assert_eq!(world.posts.len(), 3);
}

#[test]
fn a_chain_ends_when_all_its_branches_have() {
    let mut world = World::new(json!({}));
    world.begin(send("rex")).unwrap();
    world.call("rex", send("nova")).unwrap();
    world.end("nova", "Chart");
    assert!(world.tagged("[FINISH]").is_empty(), "Rex may still send more");
    world.call("rex", send("coder")).unwrap();
    world.pass("rex", "main");
    world.end("main", "NO_REPLY");
    world.call("coder", json!({ "action": "error", "message": "No compiler" })).unwrap();

    has(world.only("[ERROR]"), "@aria_bot coder could not finish h0001-3: No compiler");
    has(
        world.only("[FINISH]"),
        "(1 hand-off of this chain failed.)\n\nNova: Chart\n\nAria: (It gave no result.)",
    );
}

#[test]
fn a_receiver_that_hands_half_on_keeps_its_own_half_in_the_result() {
    let finish_after = |last_words: &str| {
        let mut world = World::new(json!({}));
        world.begin(send("rex")).unwrap();
        world.call("rex", merged(send("nova"), json!({ "task": "Chart the sales" }))).unwrap();
        world.end("rex", last_words);
        world.restart();
        world.end("nova", "sales.png");
        world.only("[FINISH]").split_once('\n').unwrap().1.to_owned()
    };
    for share in ["The total is 4,711. I passed the rest to Nova.", "No.", "合计四千"] {
        assert_eq!(finish_after(share), format!("Rex: {share}\n\nNova: sales.png"));
    }
    for receipt in ["", "NO_REPLY", "Done.", "I've asked Nova to chart the sales (h0001-2)."] {
        assert_eq!(finish_after(receipt), "sales.png");
    }
}

#[test]
fn a_ring_stops_at_the_limit_with_one_notice_however_slow_and_across_restarts() {
    let mut world = World::new(json!({ "maxHops": 5, "timeoutMs": 100_000 }));
    world.begin(send("rex")).unwrap();
    let ring = ["rex", "nova", "main"];
    for hop in 0..4 {
        world.advance(99_000);
        world.restart();
        assert_eq!(world.pass(ring[hop % 3], ring[(hop + 1) % 3])["status"], "sent");
    }
    for _ in 0..2 {
        has(world.call("nova", send("main")).unwrap()["error"].as_str().unwrap(), "hop limit of 5");
    }
    world.restart();
    world.end("nova", "Forwarded.");

    has(
        world.only("[ERROR]"),
        "hop limit of 5 (handoff.maxHops), so Nova did not hand this to Aria: Work for main",
    );
    assert_eq!((world.tagged("[ACK]").len(), world.tagged("[FINISH]").len()), (5, 0));
    assert!(!world.has_live("chain"));
}

#[test]
fn branches_share_the_hops_and_a_receiver_at_the_limit_may_still_finish() {
    let mut world = World::new(json!({ "maxHops": 2 }));
    world.begin(send("rex")).unwrap();
    world.call("rex", send("nova")).unwrap();
    assert!(world.pass("rex", "coder")["error"].is_string());
    assert!(world.call("nova", send("coder")).unwrap()["error"].is_string());
    world.call("nova", json!({ "action": "finish", "result": "Did it myself" })).unwrap();
    world.only("[ERROR]");
    has(world.only("[FINISH]"), "Did it myself");
}

#[test]
fn a_repeated_send_is_the_same_hand_off() {
    let mut world = World::new(json!({}));
    assert_eq!(world.begin(send("rex")), world.begin(send("rex")));
    assert_eq!(world.begin(merged(send("rex"), json!({ "content": "More" }))).unwrap()["id"], "h0002-1");
    assert_eq!(world.call_from(&aria(json!({ "sender": "43" })), send("rex")).unwrap()["id"], "h0003-1");
}

#[test]
fn sessions_send_in_a_group_is_a_hand_off_and_counts_as_a_hop() {
    let mut world = World::new(json!({ "maxHops": 2 }));
    let relay = |world: &mut World, origin, args| {
        let args = merged(json!({ "message": "Look at this" }), args);
        world.request(json!({ "type": "relay", "origin": origin, "args": args })).unwrap()["text"]
            .as_str()
            .map(str::to_owned)
    };
    let left_to_host = [
        (json!({ "group": false }), json!({ "agentId": "rex" })),
        (json!({}), json!({ "sessionKey": "agent:rex:subagent:x" })),
        (json!({}), json!({ "agentId": "rex", "label": "research" })),
        (json!({}), json!({ "agentId": "rex", "mode": "steer" })),
        (json!({}), json!({ "agentId": "main" })),
        (json!({}), json!({ "agentId": "rex", "mode": "notify" })),
        (json!({}), json!({ "sessionKey": "agent:rex:telegram:direct:42" })),
        (json!({}), json!({ "sessionKey": "agent:rex:telegram:group:-1000" })),
        (json!({}), json!({ "agentId": "at--dev--web" })),
        (json!({}), json!({ "agentId": "nobody" })),
    ];
    for (origin, args) in left_to_host {
        assert_eq!(relay(&mut world, aria(origin), args), None);
    }
    has(
        &relay(&mut world, aria(json!({})), json!({ "sessionKey": "agent:rex:telegram:group:-100" }))
            .unwrap(),
        "h0001-1",
    );
    has(&world.turn("rex").message, "GroupId: -100");
    let rex = world.turn("rex").origin;
    has(&relay(&mut world, rex.clone(), json!({ "agentId": "nova" })).unwrap(), "h0001-2");
    has(&relay(&mut world, rex, json!({ "agentId": "coder" })).unwrap(), "hop limit");

    for setting in [
        json!({ "tools": { "sessions": { "visibility": "agent" } } }),
        json!({ "agents": { "defaults": { "sandbox": { "mode": "all" } } } }),
    ] {
        let mut world = World::on(merged(gateway(json!({})), setting));
        assert_eq!(relay(&mut world, aria(json!({})), json!({ "agentId": "rex" })), None);
    }
}

#[test]
fn context_gives_earlier_tasks_and_results_and_names_the_upstream_session() {
    let mut world = World::new(json!({}));
    world.begin(send("rex")).unwrap();
    assert_eq!(
        world.call("rex", json!({ "action": "context" })).unwrap()["upstream"]["session"],
        "agent:main:group"
    );
    world.call("rex", send("coder")).unwrap();
    world.end("coder", &"x".repeat(25_000));
    world.pass("rex", "nova");

    let (mut cursor, mut result) = (json!(null), String::new());
    let upstream = loop {
        let page = world.call("nova", json!({ "action": "context", "cursor": cursor })).unwrap();
        result
            .extend(page["handoffs"].as_array().unwrap().iter().filter_map(|stage| stage["result"].as_str()));
        cursor = page["cursor"].clone();
        if cursor.is_null() {
            break page["upstream"].clone();
        }
    };
    assert_eq!(result.len(), 25_000);
    assert_eq!(upstream["session"], json!(world.turn("rex").origin.session));
    assert!(world.begin(json!({ "action": "context" })).unwrap()["upstream"].is_null());
}

#[test]
fn status_shows_a_chats_own_chains_and_no_others() {
    let mut world = World::new(json!({}));
    world.begin(merged(send("rex"), json!({ "content": "Secret" }))).unwrap();
    world.end("rex", "Done");
    world.begin(send("nova")).unwrap();
    let listed = world.begin(json!({ "action": "status" })).unwrap();
    assert_eq!([0, 1].map(|at| listed["handoffs"][at]["status"].clone()), ["finished", "working"]);

    let elsewhere = aria(json!({ "conversation": "-200", "session": "agent:main:other", "sender": "77" }));
    assert_eq!(world.call_from(&elsewhere, json!({ "action": "status" })).unwrap()["handoffs"], json!([]));
    for action in ["status", "read", "context"] {
        refused(world.call_from(&elsewhere, json!({ "action": action, "id": "h0001-1" })), "no hand-off");
        refused(world.call("nova", json!({ "action": action, "id": "h0001-1" })), "no hand-off");
        for person in [json!({ "sender": "42" }), json!({ "owner": true })] {
            let person = serde_json::from_value(merged(json!(elsewhere), person)).unwrap();
            world.call_from(&person, json!({ "action": action, "id": "h0001-1" })).unwrap();
        }
    }
}

#[test]
fn a_team_that_a_receiver_starts_reports_to_the_chains_chat() {
    let team = json!({ "description": "d", "coordination": "peer", "notify": "all", "members": { "web": { "role": "r" } } });
    let mut world = World::on(gateway(json!({ "teams": { "dev": team } })));
    world.begin(send("rex")).unwrap();
    let args = json!({ "action": "start", "goal": "Build" });
    world
        .request(
            json!({ "type": "tool", "origin": world.turn("rex").origin, "tool": "team_run", "args": args }),
        )
        .unwrap();
    let to = &world.notified[0];
    assert_eq!(
        [&to.account, &to.conversation, &to.sender].map(|id| id.as_deref().unwrap()),
        ["b", "telegram:-100", "42"]
    );
}

#[test]
fn work_that_has_ended_can_be_sent_again_except_by_a_replayed_turn() {
    let mut world = World::new(json!({}));
    world.begin(send("rex")).unwrap();
    let mut ids = Vec::new();
    for outcome in ["error", "ok", "ok"] {
        ids.push(world.call("rex", send("nova")).unwrap()["id"].take());
        world.end_turn(&world.turn("nova").id, outcome, "Words");
    }
    world.restart();
    ids.push(world.call("rex", send("nova")).unwrap()["id"].take());
    assert_eq!(ids, ["h0001-2", "h0001-3", "h0001-4", "h0001-3"]);
}

#[test]
fn a_receiver_cannot_report_back_with_sessions_send() {
    let mut world = World::new(json!({}));
    world.begin(send("rex")).unwrap();
    world.pass("rex", "nova");
    for to in ["main", "rex"] {
        let args = json!({ "agentId": to, "message": "Done: 42" });
        refused(
            world.request(json!({ "type": "relay", "origin": world.turn("nova").origin, "args": args })),
            "final reply",
        );
    }
}
