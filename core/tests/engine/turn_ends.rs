//! Which calls end a turn, so that the model is not asked only to say "Done".

use serde_json::{Value, json};

use crate::harness::*;

fn ends(reply: Reply) -> bool {
    reply.unwrap()["ends_turn"] == true
}

fn plan(is_final: Value) -> Value {
    json!({ "action": "create", "tasks": [task("web")], "final": is_final })
}

#[test]
fn handing_in_failing_and_asking_end_it_and_other_updates_do_not() {
    for (update, expected) in [
        (json!({ "status": "COMPLETED", "result": "Made" }), true),
        (json!({ "status": "FAILED", "message": "No access" }), true),
        (json!({ "status": "INPUT_REQUIRED", "message": "Which?" }), true),
        (json!({ "status": "COMPLETED" }), false),
        (json!({ "status": "COMPLETED", "result": " ", "message": "Done" }), false),
        (json!({ "result": "Half of it" }), false),
        (json!({ "message": "Going well", "final": true }), false),
    ] {
        let mut world = World::running(led(json!({})), json!([task("web")]));
        assert_eq!(ends(world.update("web", "t0001", update.clone())), expected, "{update}");
    }
}

#[test]
fn a_verdict_a_question_its_answer_and_closing_the_run_end_it() {
    let config = led(json!({ "workflow": { "gates": { "COMPLETED": { "approver": "qa" } } } }));
    let mut world = World::running(config, json!([task("web")]));
    assert!(!ends(world.call("web", "team_send", json!({ "to": "all", "message": "Starting" }))));
    assert!(ends(world.call(
        "web",
        "team_send",
        json!({ "to": "api", "message": "Port?", "expect_reply": true })
    )));
    world.end("web");
    assert!(ends(world.call("api", "team_send", json!({ "to": "web", "message": "81" }))));
    world.finish("web", "Made");
    assert!(ends(world.set("qa", "t0001", "COMPLETED")));
    assert!(ends(world.call("pm", "team_run", json!({ "action": "complete", "result": "All made" }))));
}

#[test]
fn a_turn_goes_on_while_it_has_other_work() {
    let second = merged(task("web"), json!({ "name": "second" }));
    let mut world = World::running(led(json!({})), json!([task("web"), second]));
    assert!(!ends(world.set("web", "t0002", "WORKING")));
    assert!(!ends(world.set("web", "t0001", "COMPLETED")));
    assert!(ends(world.set("web", "t0002", "COMPLETED")));
}

#[test]
fn a_plan_or_a_decision_ends_it_only_when_marked_as_final() {
    let mut world = World::running(led(json!({})), json!([]));
    assert!(!ends(world.call("pm", "team_task", plan(Value::Null))));
    assert!(ends(world.call("pm", "team_task", plan(json!("true")))));
    world.end("pm");
    world.report("web", json!({ "status": "FAILED" }));
    assert!(ends(world.update("pm", "t0001", json!({ "status": "PENDING", "final": true }))));
}

#[test]
fn a_requesters_turn_is_never_ended() {
    let mut world = World::running(led(json!({})), json!([]));
    assert!(!ends(world.call("requester", "team_task", plan(json!(true)))));
    world.finish("web", "Made");
    assert!(!ends(world.call("requester", "team_run", json!({ "action": "complete" }))));
}
