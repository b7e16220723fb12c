//! Work that is being redone does not pass a gate on the output that was turned down.

use serde_json::{Value, json};

use crate::harness::*;

fn output() -> Value {
    json!({ "result": "Draft", "deliverables": { "type": "url", "url": "https://example.org/a" } })
}

fn with_status(status: &str, fields: Value) -> Value {
    merged(json!({ "status": status }), fields)
}

/// Each way in which web comes to have its task again, after it gave `output`.
fn redoing(gate: Value) -> [World; 3] {
    let begin = |workflow: Value, tasks| {
        let workflow = merged(json!({ "gates": { "COMPLETED": gate } }), workflow);
        World::running(led(json!({ "workflow": workflow })), tasks)
    };
    let failure = with_status("FAILED", merged(output(), json!({ "message": "Wrong" })));
    let mut sent_back =
        begin(json!({ "gates": { "COMPLETED": { "approver": "qa" } } }), json!([task("web")]));
    sent_back.report("web", with_status("COMPLETED", output()));
    sent_back.report("qa", json!({ "status": "REVISION_REQUESTED", "message": "Wrong" }));
    let mut retried = begin(json!({}), json!([task("web")]));
    retried.report("web", failure.clone());
    retried.set("pm", "t0001", "PENDING").unwrap();
    let template =
        json!({ "stages": [{ "name": "build", "role": "web" }], "fail_handlers": { "build": "build" } });
    let mut looped = begin(json!({ "template": template }), json!([]));
    looped.report("web", failure);
    [sent_back, retried, looped]
}

fn hand_in(world: &mut World, fields: Value) -> Reply {
    world.update("web", "t0001", with_status("COMPLETED", fields))
}

#[test]
fn it_needs_a_result_given_since_which_may_be_stored_first_or_say_the_same() {
    for is_stored_first in [false, true] {
        for mut world in redoing(json!({ "require_result": true })) {
            refused(hand_in(&mut world, json!({})), "\"result\"");
            let mut fields = json!({ "result": "Draft" });
            if is_stored_first {
                world.update("web", "t0001", std::mem::replace(&mut fields, json!({}))).unwrap();
            }
            let reply = hand_in(&mut world, fields).unwrap();
            assert!(reply["status"] != "WORKING" && reply["result"] == "Draft", "{reply}");
            lacks(&reply.to_string(), "no result yet");
        }
    }
}

#[test]
fn it_needs_a_deliverable_named_since() {
    for mut world in redoing(json!({ "require_deliverables": true })) {
        refused(hand_in(&mut world, json!({ "result": "Better" })), "from before it was redone");
        assert_ne!(hand_in(&mut world, output()).unwrap()["status"], "WORKING");
    }
}

#[test]
fn what_passed_in_one_revision_does_not_in_the_next() {
    let [mut world, ..] = redoing(json!({ "require_result": true, "require_deliverables": true }));
    world.report("web", with_status("COMPLETED", output()));
    world.report("qa", json!({ "status": "REVISION_REQUESTED", "message": "Wrong" }));
    refused(hand_in(&mut world, json!({ "result": "Better" })), "from before it was redone");
    refused(hand_in(&mut world, json!({ "deliverables": output()["deliverables"] })), "was not accepted");
}

#[test]
fn nor_does_what_an_attempt_named_before_it_broke_down() {
    let [_, mut world, _] = redoing(json!({ "require_deliverables": true }));
    world.update("web", "t0001", output()).unwrap();
    for attempt in 1.. {
        if world.status("t0001") == "FAILED" {
            break;
        }
        assert!(attempt < 10, "it never fails");
        world.end_turn(&world.turn("web"), troupe_core::TurnOutcome::Error, "400 prompt is too long", 0);
        world.advance(60_000);
    }
    world.set("pm", "t0001", "PENDING").unwrap();
    refused(hand_in(&mut world, json!({ "result": "Better" })), "from before it was redone");
}

#[test]
fn a_hand_in_that_is_put_off_does_not_clear_the_old_result() {
    let [mut world, ..] = redoing(json!({ "require_result": true }));
    world.update("requester", "t0001", json!({ "message": "Use euros" })).unwrap();
    assert_eq!(hand_in(&mut world, json!({ "result": "Better" })).unwrap()["status"], "WORKING");
    refused(hand_in(&mut world, json!({})), "was not accepted");
}
