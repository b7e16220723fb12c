use serde_json::json;

use crate::world::*;

#[test]
fn a_receiver_that_fails_or_times_out_yields_one_error_with_the_cause() {
    let mut world = World::new(json!({ "timeoutMs": 5000 }));
    world.begin(send("rex")).unwrap();
    world.end_turn(&world.turn("rex").id, "error", "HTTP 400");
    world.begin(send("nova")).unwrap();
    world.advance(4999);
    assert_eq!(world.running.len(), 1);
    world.advance(1);
    assert!(world.running.is_empty());
    world.end("nova", "Too late");

    let errors = [
        "Rex could not finish h0001-1: HTTP 400",
        "Nova could not finish h0002-1: It timed out (handoff.timeoutMs).",
    ];
    assert_eq!(world.tagged("[ERROR]"), errors.map(|cause| format!("[ERROR] @aria_bot {cause}")));
    assert!(world.tagged("[FINISH]").is_empty());
}

#[test]
fn a_restart_wakes_each_interrupted_receiver_again_and_repeats_no_post() {
    let mut world = World::new(json!({}));
    world.begin(merged(send("rex"), json!({ "content": "The figures" }))).unwrap();
    world.call("rex", send("nova")).unwrap();
    let stale = world.turn("nova").id;
    world.restart();

    has(&world.turn("rex").message, "The figures");
    has(&world.turn("rex").message, "already handed on h0001-2 to nova");
    world.end_turn(&stale, "error", "aborted");
    world.end("rex", "All handed on.");
    world.end("nova", "Chart");
    assert_eq!(world.receipts(), ["a [HANDOFF]", "b [ACK]", "b [HANDOFF]", "c [ACK]", "c [FINISH]"]);
    assert!(world.only("[FINISH]").ends_with("h0001.\nChart"));
}

#[test]
fn posts_keep_their_order_through_failures_and_restarts() {
    let mut world = World::new(json!({}));
    world.confirms = false;
    world.begin(send("rex")).unwrap();
    world.end("rex", "Done");
    let last = |world: &World| world.posts.last().unwrap().id.clone();
    world.end_post(&last(&world), "failed");
    world.advance(10_000);
    world.restart();
    assert_eq!(world.receipts(), ["a [HANDOFF]"; 3]);
    assert!(world.posts.iter().all(|post| post.id == world.posts[0].id));

    world.end_post(&last(&world), "sent");
    world.end_post(&last(&world), "refused");
    world.end_post(&last(&world), "sent");
    for _ in 0..3 {
        world.end_post(&last(&world), "failed");
        world.advance(20_000);
    }
    assert_eq!(
        world.receipts()[3..],
        ["b [ACK]", "a [ACK]", "b [FINISH]", "b [FINISH]", "b [FINISH]", "a [FINISH]"]
    );
    let failures: Vec<_> = world.posts.iter().map(|post| post.failures.unwrap_or(0)).collect();
    assert_eq!(failures, [0, 1, 1, 0, 1, 0, 1, 2, 3], "only a restart repeats a try");
}

#[test]
fn a_line_that_is_given_up_holds_no_other_back_and_can_be_sent_again() {
    let mut world = World::new(json!({}));
    world.confirms = false;
    world.begin(send("rex")).unwrap();
    world.end("rex", "Done");
    let end = |world: &mut World, outcome| world.end_post(&world.posts.last().unwrap().id.clone(), outcome);
    let team = |world: &mut World, args| {
        let command = json!({ "type": "command", "name": "team", "origin": aria(json!({})), "authorized": true, "args": args });
        world.request(command).unwrap()["text"].as_str().unwrap().to_owned()
    };
    end(&mut world, "abandoned");
    team(&mut world, "posts retry");
    ["sent", "abandoned", "sent"].into_iter().for_each(|outcome| end(&mut world, outcome));
    world.restart();
    has(&team(&mut world, "status"), "A post of h0001 to telegram:-100:topic:7 has failed 1 time");
    team(&mut world, "posts retry");
    end(&mut world, "sent");
    assert_eq!(world.receipts(), ["a [HANDOFF]", "b [ACK]", "b [FINISH]", "a [HANDOFF]", "b [FINISH]"]);
    assert!(!world.has_live("handoff_line"));
}

#[test]
fn a_receiver_that_the_config_drops_is_stopped_with_the_reason() {
    let edits = [
        (json!({ "agents": ["main", "nova"] }), "rex was taken out of handoff.agents"),
        (json!(null), "no \"handoff\" section"),
    ];
    for (handoff, cause) in edits {
        let mut world = World::new(json!({}));
        world.begin(send("rex")).unwrap();
        world.reconfigure(gateway(json!({ "handoff": handoff })));
        has(world.only("[ERROR]"), cause);
        assert!(world.running.is_empty());
    }
}

#[test]
fn a_typo_in_the_config_ends_no_chain_and_uses_none_of_its_time() {
    for typo in [json!({ "handoff": { "maxHop": 3 } }), json!({ "handoff": null, "handof": {} })] {
        let mut world = World::new(json!({ "timeoutMs": 5000 }));
        world.begin(merged(send("rex"), json!({ "content": "The figures" }))).unwrap();
        world.call("rex", send("nova")).unwrap();
        world.reconfigure(gateway(typo));
        world.advance(60_000);
        world.restart();
        assert!(world.running.is_empty());
        assert_eq!(world.tagged("[PROGRESS]").len(), 2, "each hand-off says so once");

        world.reconfigure(gateway(json!({ "handoff": { "timeoutMs": 5000 } })));
        world.advance(4999);
        has(&world.turn("rex").message, "already handed on h0001-2 to nova");
        world.end("rex", "All handed on.");
        world.end("nova", "Chart");
        assert!(world.only("[FINISH]").ends_with("h0001.\nChart") && world.tagged("[ERROR]").is_empty());
    }
}

#[test]
fn stop_ends_the_chains_of_its_own_chat_for_an_authorised_sender() {
    let mut world = World::new(json!({}));
    world.begin(send("rex")).unwrap();
    world.call("rex", send("nova")).unwrap();
    let mut stop = |over, authorized| {
        world.request(json!({ "type": "command", "name": "stop", "origin": aria(over), "authorized": authorized, "args": "" }))
    };
    refused(stop(json!({}), false), "authorised");
    assert_eq!(stop(json!({ "thread": "8" }), true).unwrap()["text"], "Stopped 0 chains.");
    stop(json!({ "account": "b" }), true).unwrap();
    stop(json!({}), true).unwrap();
    has(world.only("[ERROR]"), "h0001 was stopped");
    assert!(world.running.is_empty() && !world.has_live("chain"));
}
