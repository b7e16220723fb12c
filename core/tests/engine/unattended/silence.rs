//! A scheduled run that has nothing to report.

use serde_json::{Value, json};

use super::play::*;

const NOTHING: &str = "NOTHING_TO_REPORT";

fn begun(team: Value) -> World {
    let mut world = World::booted(with_digest(team, json!({})));
    world.await_turn();
    world
}

fn all_members(settings: Value) -> Value {
    json!({ "members": { "web": settings, "api": settings, "qa": settings } })
}

fn stages(stages: Value) -> Value {
    json!({ "workflow": { "template": { "stages": stages } } })
}

#[track_caller]
fn is_silent(world: &mut World) {
    world.advance(MINUTE);
    assert_eq!((world.state_of("r0001").as_str(), &world.notices[..]), ("COMPLETED", &[][..]));
}

#[test]
fn a_peer_is_told_the_token_and_may_hand_it_in_or_reply_with_it() {
    for answer in [NOTHING, "**NOTHING_TO_REPORT**", "Nothing to report.\n"] {
        let mut world = begun(peers(json!({})));
        has(&world.oldest().prompt(), NOTHING);
        world.work(answer);
        is_silent(&mut world);
        for member in [json!({ "hand_in": "reply" }), json!({ "tools": "none" })] {
            let mut world = begun(peers(all_members(member)));
            has(&world.oldest().prompt(), NOTHING);
            world.end_with(&world.oldest().member, answer);
            is_silent(&mut world);
        }
    }
}

#[test]
fn an_orchestrator_may_give_it_at_once_or_when_it_sums_up() {
    let mut world = begun(led(json!({})));
    world.work(NOTHING);
    is_silent(&mut world);
    for hand_in in ["tool", "reply"] {
        let mut world = begun(led(json!({ "members": { "pm": { "hand_in": hand_in } } })));
        world.create("pm", json!({ "assign_to": "web" })).unwrap();
        world.end("pm");
        lacks(&world.oldest().prompt(), NOTHING);
        world.work("The blogs have no new posts");
        has(&world.oldest().prompt(), NOTHING);
        if hand_in == "tool" {
            world.work(NOTHING)
        } else {
            world.end_with("pm", NOTHING)
        }
        is_silent(&mut world);
    }
}

#[test]
fn it_holds_after_a_nudge() {
    let mut world = begun(peers(json!({})));
    world.end_with(&world.oldest().member, "I have read all three blogs, and none has a new post.");
    world.work(NOTHING);
    is_silent(&mut world);
}

#[test]
fn the_last_stage_decides() {
    let two = stages(json!([{ "name": "read", "role": "web" }, { "name": "write", "role": "api" }]));
    let mut world = begun(peers(two));
    lacks(&world.oldest().prompt(), NOTHING);
    world.work("Three old posts");
    world.work(NOTHING);
    is_silent(&mut world);
}

#[test]
fn of_several_last_tasks_only_those_with_news_are_posted() {
    for news in [NOTHING, "Acme cut its prices"] {
        let mut world = begun(peers(json!({})));
        world.create("web", json!({ "required_skills": ["api"] })).unwrap();
        world.work(NOTHING);
        world.work(news);
        world.never_told(NOTHING);
        assert_eq!(world.told("Acme").len(), world.notices.len());
        assert_eq!(world.notices.is_empty(), news == NOTHING);
    }
}

#[test]
fn a_command_that_prints_nothing_is_silent() {
    let mut world = begun_by_command();
    world.end_check(troupe_core::CheckOutcome::Passed, "");
    is_silent(&mut world);
}

fn begun_by_command() -> World {
    let team = peers(stages(json!([{ "name": "sweep", "run": ["sweep"] }])));
    let mut world = World::booted(with_digest(team, json!({})));
    world.advance(HOUR);
    world
}

#[test]
fn the_next_run_is_shown_the_last_result_that_was_posted() {
    let mut world = begun(peers(json!({})));
    world.work("Acme cut its prices");
    world.await_turn();
    world.work(NOTHING);
    world.await_turn();
    has(&world.oldest().prompt(), "Acme cut its prices");
    assert_eq!(world.notices.len(), 1);
}

#[test]
fn more_words_an_instruction_a_failure_or_a_persons_start_are_always_posted() {
    let mut world = begun(peers(json!({})));
    world.work("NOTHING_TO_REPORT, except that the site is down");
    has(world.result(), "the site is down");

    let mut world = begun(peers(json!({})));
    world.as_owner("tell r0001 Look at Acme too").unwrap();
    world.hand_in(&world.oldest(), NOTHING);
    world.work(NOTHING);
    has(world.result(), "is complete");

    let mut world = begun(led(json!({ "workflow": { "max_attempts": 1 } })));
    world.create("pm", json!({ "assign_to": "web" })).unwrap();
    world.end("pm");
    world.turn_fails(BAD_REQUEST);
    world.work(NOTHING);
    has(world.result(), "failed");

    let mut world = World::running(peers(json!({})), tasks("web", 1));
    lacks(&world.oldest().prompt(), NOTHING);
    world.work(NOTHING);
    has(world.result(), "is complete");
}

#[test]
fn a_summing_up_that_failed_is_not_taken_for_silence() {
    let mut world = begun(led(json!({ "workflow": { "max_attempts": 1 } })));
    world.create("pm", json!({ "assign_to": "web" })).unwrap();
    world.end("pm");
    world.work(NOTHING);
    world.turn_fails(BAD_REQUEST);
    has(world.result(), "prompt is too long");
}

#[test]
fn it_needs_no_approval_unless_a_person_has_sent_a_result_back() {
    let approving = || begun(led(json!({ "workflow": { "approve": ["result"] } })));
    let mut world = approving();
    world.work(NOTHING);
    is_silent(&mut world);

    let mut world = approving();
    world.work("Prices rose");
    let mut owner = requester();
    owner.owner = Some(true);
    world.send(troupe_core::calls::command(&owner, "team", "reject r0001 Which?", true)).unwrap();
    world.work(NOTHING);
    assert_eq!(world.state_of("r0001"), "WORKING");
}
