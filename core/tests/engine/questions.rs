use serde_json::json;
use troupe_core::{NoticeKind, WakeReason};

use crate::harness::*;

fn ask(world: &mut World, member: &str) {
    world.report(member, json!({ "status": "INPUT_REQUIRED", "message": "Which colour?" }));
}

#[test]
fn the_orchestrator_answers_and_the_asker_resumes_once_in_its_session() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    refused(world.update("web", "t0001", json!({ "status": "INPUT_REQUIRED" })), "your question");
    ask(&mut world, "web");
    has(&world.turn("pm").message, "asks: Which colour?");
    world.update("pm", "t0001", json!({ "message": "Blue" })).unwrap();
    world.end("pm");
    let resumed = world.turn("web");
    assert_eq!((resumed.reason, &resumed.attempt), (WakeReason::Answer, &world.wakes[0].attempt));
    has(&resumed.message, "Question: Which colour?\n  Answer: Blue");
    assert_eq!(world.woken(), ["web", "pm", "web"]);
    assert!(world.posted(NoticeKind::Question).is_empty());
}

#[test]
fn a_question_that_the_orchestrator_leaves_goes_to_the_requester() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    ask(&mut world, "web");
    world.end("pm");
    has(world.posted(NoticeKind::Question)[0], "Which colour?\n\nReply with /team answer t0001");
    has(&world.run("r0001")["waiting_for_user"].to_string(), "Which colour?");
}

#[test]
fn waiting_a_day_for_a_person_costs_nothing_and_times_nothing_out() {
    for timeout in [json!(null), json!(60)] {
        let config = peers(json!({ "workflow": { "timeout": timeout } }));
        let mut world = World::running(config.clone(), json!([task("web"), after("api", &["web"])]));
        ask(&mut world, "web");
        world.advance(DAY);
        world.restart(config, 0);
        assert_eq!((world.wakes.len(), world.notices.len(), world.engine.next_deadline()), (1, 1, None));
        world.command("answer Blue,\nor green").unwrap();
        refused(world.command("answer t0001 Red"), "does not wait for your answer");
        has(&world.turn("web").message, "Answer: Blue,\nor green");
        assert_eq!(world.wakes.len(), 2);
    }
}

#[test]
fn an_answer_that_comes_before_the_askers_turn_ends_waits_for_it() {
    let mut world =
        World::running(peers(json!({ "members": { "web": { "max_parallel": 2 } } })), json!([task("web")]));
    world.set("web", "t0001", "INPUT_REQUIRED").unwrap();
    world.command("answer Blue").unwrap();
    assert_eq!(world.wakes.len(), 1);
    world.end("web");
    assert_eq!(world.turn("web").reason, WakeReason::Answer);
}

#[test]
fn two_models_cannot_ask_and_answer_for_ever() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    for _ in 0..10 {
        ask(&mut world, "web");
        world.set("pm", "t0001", "WORKING").unwrap();
        world.end("pm");
    }
    refused(world.set("web", "t0001", "INPUT_REQUIRED"), "has asked its 10 questions");
}
