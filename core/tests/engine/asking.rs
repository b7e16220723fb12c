//! `team_send` with `expect_reply`.

use serde_json::{Value, json};
use troupe_core::{TurnOutcome, WakeReason};

use crate::harness::*;

fn ask(world: &mut World, who: &str, to: &str) -> Reply {
    world.call(
        who,
        "team_send",
        json!({ "to": to, "message": format!("Which port, {to}?"), "expect_reply": true }),
    )
}

fn tell(world: &mut World, who: &str, to: &str, text: &str) -> Value {
    world.call(who, "team_send", json!({ "to": to, "message": text })).unwrap()
}

/// web has asked `to` about t0001, and ended its turn.
fn asked(to: &str, settings: Value) -> World {
    let mut world = World::running(led(settings), json!([task("web")]));
    assert_eq!(ask(&mut world, "web", to).unwrap()["direct"]["parked_task"], "t0001");
    world.end("web");
    world
}

#[test]
fn the_task_is_parked_until_the_answer_and_goes_on_in_the_same_session() {
    for teammate in ["api", "pm"] {
        let mut world = asked(teammate, json!({}));
        assert_eq!(
            (world.status("t0001").as_str(), world.woken()),
            ("INPUT_REQUIRED", vec!["web", teammate])
        );
        has(&world.command("why t0001").unwrap(), &format!("waits for {teammate} to answer"));
        has(&world.turn(teammate).message, "## web asks you\nWhich port");
        assert_eq!(tell(&mut world, teammate, "web", "Port 81")["direct"]["answered_task"], "t0001");
        world.end(teammate);
        let resumed = world.turn("web");
        assert_eq!((resumed.reason, &resumed.attempt), (WakeReason::Answer, &world.wakes[0].attempt));
        has(&resumed.message, "Answer: Port 81");
        assert_eq!((world.woken().len(), world.aborted.len()), (3, 0));
    }
}

#[test]
fn only_the_member_that_was_asked_answers_and_a_busy_one_may() {
    let mut world = World::running(led(json!({})), json!([task("web"), task("api"), task("qa")]));
    ask(&mut world, "web", "api").unwrap();
    tell(&mut world, "qa", "web", "Hello");
    assert_eq!(world.status("t0001"), "INPUT_REQUIRED");
    has(world.call("api", "team_inbox", json!({})).unwrap()["question"].as_str().unwrap(), "Which port");
    tell(&mut world, "api", "web", "Port 81");
    world.end("web");
    world.finish("api", "done");
    has(&world.turn("web").message, "Answer: Port 81");
    assert_eq!(world.woken(), ["web", "api", "qa", "web"]);
}

#[test]
fn the_deadline_resumes_the_task_and_a_late_answer_does_not_settle_the_next_question() {
    let mut world = asked("api", json!({ "workflow": { "reply_timeout": 60 } }));
    world.advance(59 * SECOND);
    assert_eq!(world.status("t0001"), "INPUT_REQUIRED");
    world.advance(SECOND);
    assert_eq!(world.turn("web").reason, WakeReason::Unanswered);
    has(&world.turn("web").message, "No answer from api");
    ask(&mut world, "web", "api").unwrap();
    tell(&mut world, "api", "web", "Port 81");
    assert_eq!(world.status("t0001"), "INPUT_REQUIRED");
}

#[test]
fn a_question_outlasts_a_restart() {
    let mut world = asked("api", json!({}));
    world.restart(led(json!({})), DAY);
    assert_eq!((world.turn("api").reason, world.woken()), (WakeReason::Question, vec!["web", "api", "api"]));
    tell(&mut world, "api", "web", "Port 81");
    has(&world.turn("web").message, "Answer: Port 81");
}

#[test]
fn the_asker_does_not_wait_for_a_member_that_is_silent_broken_or_gone() {
    let mut silent = asked("api", json!({}));
    silent.end("api");
    silent.end_turn(&silent.turn("api"), TurnOutcome::Ok, "It is 81", 1);
    let mut broken = asked("api", json!({ "workflow": { "max_attempts": 1 } }));
    broken.crash("api");
    let mut gone = asked("api", json!({}));
    gone.reconfigure(led(json!({ "members": { "api": null } })));
    for (world, words) in [(silent, "It is 81"), (broken, "HTTP 500"), (gone, "has left the team")] {
        assert_eq!(world.turn("web").reason, WakeReason::Unanswered);
        has(&world.turn("web").message, words);
    }
}

#[test]
fn a_question_goes_with_its_task() {
    let mut world = World::running(led(json!({})), json!([task("web"), task("api")]));
    ask(&mut world, "web", "api").unwrap();
    world.set("requester", "t0001", "CANCELED").unwrap();
    world.finish("api", "done");
    assert_eq!(world.woken(), ["web", "api", "pm"]);
}

#[test]
fn a_question_that_would_close_a_circle_is_refused() {
    let mut world = World::running(led(json!({})), json!([task("web"), task("api"), task("qa")]));
    refused(ask(&mut world, "web", "web"), "your own answer");
    ask(&mut world, "web", "api").unwrap();
    refused(ask(&mut world, "api", "web"), "api → web → api. First answer web");
    ask(&mut world, "api", "qa").unwrap();
    refused(ask(&mut world, "qa", "web"), "qa → web → api → qa. First answer api");
    tell(&mut world, "qa", "api", "Port 81");
    ask(&mut world, "qa", "web").unwrap();
}

#[test]
fn a_circle_is_found_through_any_of_a_members_tasks() {
    let second = json!({ "description": "More", "assign_to": "web" });
    let mut world = World::running(led(json!({})), json!([task("web"), task("api"), task("qa"), second]));
    ask(&mut world, "web", "api").unwrap();
    world.end("web");
    ask(&mut world, "web", "qa").unwrap();
    refused(ask(&mut world, "api", "web"), "circle");
    refused(ask(&mut world, "qa", "web"), "circle");
}

#[test]
fn asking_takes_a_task_one_member_and_one_of_the_tasks_questions() {
    let mut world = World::running(led(json!({})), json!([]));
    refused(ask(&mut world, "pm", "api"), "this turn has none");
    world.create("pm", json!({ "assign_to": "web" })).unwrap();
    refused(ask(&mut world, "web", "all"), "needs one member");
    for _ in 0..10 {
        ask(&mut world, "web", "api").unwrap();
        world.end("web");
        tell(&mut world, "api", "web", "Port 81");
        world.end("api");
    }
    refused(ask(&mut world, "web", "api"), "its 10 questions");
}

#[test]
fn a_busy_member_is_told_of_a_question_by_any_tool_and_the_asker_learns_why_it_went_unanswered() {
    let mut world = World::running(led(json!({})), json!([task("web"), task("api")]));
    ask(&mut world, "web", "api").unwrap();
    refused(ask(&mut world, "web", "qa"), "t0001 already waits for api");
    world.end("web");
    let reply = world.call("api", "team_memory", json!({ "action": "list" })).unwrap();
    has(reply["question"].as_str().unwrap(), "Which port");
    world.advance(600 * SECOND);
    has(&world.turn("web").message, "it was busy");
}
