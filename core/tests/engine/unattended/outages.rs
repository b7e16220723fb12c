//! A provider that serves no turns.

use serde_json::{Value, json};
use troupe_core::{TurnOutcome, WakeReason};

use super::play::*;

fn strict() -> Value {
    workflow(json!({ "max_attempts": 1, "timeout": 1800, "task_timeout": 600, "budget": { "max_turns": 6 } }))
}

fn three() -> Value {
    json!([task("web"), task("api"), task("qa")])
}

fn fail_all(world: &mut World, error: &str) {
    while !world.running.is_empty() {
        world.turn_fails(error);
    }
}

/// The seconds before each of the next probes, which all fail.
fn waits(world: &mut World, error: &str, count: usize) -> Vec<u64> {
    let wait = |_| {
        fail_all(world, error);
        let wait = world.await_turn() / SECOND;
        assert_eq!(world.running.len(), 1, "one turn tries for all");
        wait
    };
    (0..count).map(wait).collect()
}

#[test]
fn the_waits_double_cost_no_attempts_turns_or_time_and_are_told_once() {
    for (error, words, expected) in [
        (RATE_LIMIT, "has reached a limit", [10, 20, 40, 80, 160, 320, 640, 900, 900]),
        (DOWN, "cannot be reached", [10, 20, 40, 80, 160, 320, 640, 900, 900]),
        (BAD_KEY, "was refused", [300, 600, 900, 900, 900, 900, 900, 900, 900]),
        ("402 Insufficient credits", "no credit", [300, 600, 900, 900, 900, 900, 900, 900, 900]),
    ] {
        let mut world = World::running(strict(), three());
        let mut found = waits(&mut world, error, 3);
        assert_eq!(world.told(words).len(), usize::from(expected[0] >= 60), "{error}");
        found.extend(waits(&mut world, error, 6));
        assert_eq!(found, expected, "{error}");
        world.told_once(words);
        world.work_all();
        assert_eq!(world.state_of("r0001"), "COMPLETED");
    }
}

#[test]
fn probes_that_are_slow_to_fail_run_out_no_deadline() {
    for (is_nudged, tokens) in [(false, 0), (false, 500), (true, 0)] {
        let mut world = World::running(strict(), tasks("web", 1));
        if is_nudged {
            world.end("web");
        }
        world.end_turn(&world.oldest(), TurnOutcome::Error, DOWN, tokens);
        for _ in 0..24 {
            world.await_turn();
            world.advance(90 * SECOND);
            assert_eq!(world.aborted, [""; 0], "{:?}", world.notices);
            world.turn_fails(DOWN);
        }
        world.await_turn();
        world.work_all();
        assert_eq!(world.state_of("r0001"), "COMPLETED");
    }
}

#[test]
fn a_stated_time_is_told_and_kept_through_a_restart_and_an_edit() {
    let mut world = World::running(strict(), three());
    fail_all(&mut world, USAGE_LIMIT);
    world.restart(strict(), HOUR);
    world.reconfigure(strict());
    has(world.told_once("has reached a limit"), "The next try is on Thu 2026-01-01 04:00 UTC");
    has(&world.as_owner("why t0001").unwrap(), "04:00 UTC");
    has(&world.as_owner("status r0001").unwrap(), "04:00 UTC");
    assert_eq!((world.await_turn(), world.running.len()), (3 * HOUR, 1));
}

#[test]
fn a_turn_that_was_under_way_can_only_make_the_wait_longer() {
    for errors in [[RATE_LIMIT, USAGE_LIMIT, "429 Try again in 1 hour"], [USAGE_LIMIT, RATE_LIMIT, DOWN]] {
        let mut world = World::running(strict(), three());
        errors.iter().for_each(|error| world.turn_fails(error));
        assert_eq!(world.await_turn(), 4 * HOUR);
    }
}

#[test]
fn a_stated_time_that_keeps_proving_too_early_is_no_busy_loop() {
    let mut world = World::running(strict(), tasks("web", 1));
    assert!(waits(&mut world, "429 Please try again in 250ms", 20).iter().sum::<u64>() > 20 * 60);
    world.told_once("has reached a limit");
}

#[test]
fn the_others_go_on_when_the_probe_calls_a_tool_ends_well_or_has_run_six_minutes() {
    for sign in ["tool", "end", "time"] {
        let mut world = World::running(strict(), three());
        waits(&mut world, USAGE_LIMIT, 1);
        let probe = world.oldest();
        world.advance(6 * MINUTE - 1);
        assert_eq!(world.running.len(), 1);
        match sign {
            "tool" => {
                drop(world.call_from(&probe.origin, "team_task", json!({ "action": "query" })).unwrap())
            }
            "end" => world.end_turn(&probe, TurnOutcome::Ok, "", 100),
            _ => world.advance(1),
        }
        assert_eq!(world.running.len(), 3, "{sign}");
    }
}

#[test]
fn another_turn_takes_the_place_of_a_probe_that_showed_nothing() {
    for end in ["cancel", "error", "restart", "stop-agent"] {
        let mut world = World::running(strict(), tasks("web", 1));
        world.start(json!([task("api"), task("qa")]));
        waits(&mut world, USAGE_LIMIT, 1);
        assert_eq!(world.at_work(), ["web"]);
        match end {
            "cancel" => drop(world.as_owner("stop r0001").unwrap()),
            "error" => world.turn_fails(BAD_REQUEST),
            "restart" => world.restart(strict(), 0),
            _ => drop(world.as_owner("stop-agent web").unwrap()),
        }
        assert_eq!(world.running.len(), 1, "{end}");
    }
}

#[test]
fn resume_tries_now_and_a_bad_key_is_tried_at_each_restart_and_edit() {
    let mut world = World::running(strict(), three());
    fail_all(&mut world, USAGE_LIMIT);
    has(&world.as_owner("resume r0001").unwrap(), "tries its provider again");
    assert_eq!(world.running.len(), 1);
    world.turn_fails(BAD_KEY);
    world.restart(strict(), 0);
    world.turn_fails(BAD_KEY);
    world.reconfigure(strict());
    world.work_all();
    world.told_once("has reached a limit");
    world.told_once("was refused");
    assert_eq!(world.state_of("r0001"), "COMPLETED");
}

#[test]
fn each_chat_hears_once_however_many_runs_it_has_and_again_of_the_next_outage() {
    let mut world = World::running(strict(), tasks("web", 2));
    world.turn_fails(USAGE_LIMIT);
    world.start(tasks("api", 1));
    world.told_once("has reached a limit");
    for _ in 0..2 {
        world.start_from(&person("42", "-5"), json!({})).unwrap();
    }
    assert_eq!((world.told("has reached a limit").len(), world.running.len()), (2, 0));
    world.await_turn();
    world.work_all();
    world.start(tasks("web", 1));
    world.turn_fails(USAGE_LIMIT);
    assert_eq!(world.told("has reached a limit").len(), 3);
}

/// Who of api and qa still works after web, whose model is acme/large, has met this error.
fn unaffected(error: &str, api: Value, qa: Value) -> Vec<String> {
    let team = peers(json!({ "members": { "web": { "model": "acme/large" }, "api": api, "qa": qa } }));
    let agents = json!([{ "id": "main", "default": true }, { "id": "rex", "model": "acme/large" }]);
    let mut world = World::running(hosted(team, json!({ "agents": { "list": agents } })), tasks("web", 1));
    world.turn_fails(error);
    world.start(json!([task("api"), task("qa")]));
    world.at_work().into_iter().map(str::to_owned).collect()
}

#[test]
fn it_holds_up_only_the_same_models_and_for_a_limit_the_same_account() {
    let (same, rex) = (json!({ "model": "ACME/large" }), json!({ "agent": "rex" }));
    let with_fallback = json!({ "model": { "primary": "acme/large", "fallbacks": ["other/medium"] } });
    assert_eq!(unaffected(USAGE_LIMIT, same.clone(), json!({ "model": "acme/small" })), ["qa"]);
    assert_eq!(unaffected(DOWN, with_fallback, json!({ "cli": "codex" })), ["api", "qa"]);
    assert_eq!(unaffected(USAGE_LIMIT, same.clone(), rex.clone()), ["qa"]);
    assert_eq!(unaffected(BAD_KEY, same.clone(), rex.clone()), ["qa"]);
    assert_eq!(unaffected(DOWN, same, rex), [""; 0]);
}

#[test]
fn a_member_that_is_given_another_model_goes_on_at_once() {
    let mut world = World::running(strict(), tasks("web", 1));
    world.turn_fails(USAGE_LIMIT);
    world.reconfigure(merged(strict(), peers(json!({ "members": { "web": { "model": "other/medium" } } }))));
    assert_eq!(world.at_work(), ["web"]);
}

#[test]
fn a_turn_that_had_done_work_goes_on_in_its_session() {
    let mut world = World::running(strict(), tasks("web", 1));
    let first = world.oldest();
    world.end_turn(&first, TurnOutcome::Error, USAGE_LIMIT, 500);
    waits(&mut world, RATE_LIMIT, 2);
    assert_eq!(world.oldest().origin.session, first.origin.session);
}

#[test]
fn a_program_that_reported_no_tokens_may_still_have_done_work() {
    let config = merged(strict(), peers(json!({ "members": { "web": { "cli": "codex" } } })));
    let mut world = World::running(config, tasks("web", 1));
    waits(&mut world, USAGE_LIMIT, 2);
    has(&world.oldest().message, "part of the work may already be done");
}

#[test]
fn work_that_was_handed_in_before_the_error_is_not_done_again() {
    let mut world = World::running(strict(), tasks("web", 1));
    world.hand_in(&world.oldest(), "The login");
    world.turn_fails(USAGE_LIMIT);
    world.advance(DAY);
    has(world.result(), "The login");
    assert_eq!((world.wakes.len(), world.notices.len()), (1, 1));
}

#[test]
fn planning_answering_approving_and_summing_up_all_wait() {
    let rules =
        json!({ "max_attempts": 1, "reply_timeout": 60, "gates": { "COMPLETED": { "approver": "qa" } } });
    let mut world = World::running(led(json!({ "workflow": rules })), json!([]));
    let ride_out = |world: &mut World, reason| {
        assert_eq!((waits(world, USAGE_LIMIT, 2), world.oldest().reason), (vec![14_400; 2], reason));
    };
    ride_out(&mut world, WakeReason::Plan);
    world.create("pm", json!({ "assign_to": "web" })).unwrap();
    world.end("pm");
    world
        .call("web", "team_send", json!({ "to": "api", "message": "Which port?", "expect_reply": true }))
        .unwrap();
    world.end("web");
    ride_out(&mut world, WakeReason::Question);
    has(&world.oldest().prompt(), "Which port?");
    world.call("api", "team_send", json!({ "to": "web", "message": "Port 8080" })).unwrap();
    world.end("api");
    waits(&mut world, USAGE_LIMIT, 1);
    has(&world.oldest().prompt(), "Port 8080");
    world.work("The login");
    ride_out(&mut world, WakeReason::Review);
    world.report("qa", json!({ "status": "COMPLETED" }));
    ride_out(&mut world, WakeReason::WrapUp);
    has(&world.oldest().prompt(), "The login");
    world.work("All done");
    has(world.result(), "All done");
}

#[test]
fn mail_and_instructions_that_a_lost_turn_was_shown_are_shown_again() {
    let mut world = World::running(strict(), tasks("web", 1));
    world.call("web", "team_send", json!({ "to": "api", "message": "Use port 8080" })).unwrap();
    world.end_turn(&world.turn("api"), TurnOutcome::Error, RATE_LIMIT, 0);
    world.as_owner("tell r0001 Write it in French").unwrap();
    world.advance(10 * SECOND);
    has(&world.turn("api").message, "Use port 8080");
    has(&world.turn("api").message, "Write it in French");
}

#[test]
fn work_that_alone_brings_the_provider_down_is_to_blame() {
    let mut world = World::running(workflow(json!({ "max_attempts": 1 })), tasks("web", 1));
    world.start(tasks("api", 20));
    while world.state_of("r0001") == "WORKING" && world.wakes.len() < 30 {
        world.await_turn();
        if world.oldest().member == "web" { world.turn_fails(DOWN) } else { world.work("Done") }
    }
    assert_eq!(world.woken().iter().filter(|member| **member == "web").count(), 6);
    has(world.told_once("r0001 failed"), DOWN);
}

#[test]
fn a_provider_that_fails_in_each_turn_after_some_work_costs_no_attempts_but_its_tokens_count() {
    let mut world = World::running(workflow(json!({ "max_attempts": 1 })), tasks("web", 1));
    for _ in 0..20 {
        world.await_turn();
        world.call("web", "team_task", json!({ "action": "query" })).unwrap();
        world.end_turn(&world.oldest(), TurnOutcome::Error, DOWN, 1_000_000);
    }
    world.advance(HOUR);
    has(world.told_once("is paused"), "20000000 tokens");
}

#[test]
fn no_error_of_a_provider_or_the_host_becomes_a_learning() {
    for error in [RATE_LIMIT, BAD_KEY, BAD_REQUEST, "the host lost track of the turn"] {
        let mut world = World::running(workflow(json!({ "max_attempts": 1 })), tasks("web", 1));
        world.turn_fails(error);
        if world.state_of("r0001") == "WORKING" {
            world.as_owner("stop r0001").unwrap();
        }
        assert!(!world.store.live.keys().any(|(kind, _)| kind.contains("learning")), "{error}");
        world.start(tasks("web", 1));
        world.await_turn();
        lacks(&world.oldest().prompt(), error);
    }
}

#[test]
fn a_summing_up_that_keeps_failing_leaves_the_results_and_the_error() {
    for outcome in [TurnOutcome::Error, TurnOutcome::NotStarted] {
        let mut world = World::running(led(json!({})), json!([task("web"), task("api")]));
        world.work("Sales are up 7%");
        world.work("Costs are flat");
        while world.state_of("r0001") == "WORKING" {
            world.await_turn();
            world.end_turn(&world.oldest(), outcome, BAD_REQUEST, 0);
        }
        ["Sales are up 7%", "Costs are flat", "prompt is too long"]
            .iter()
            .for_each(|it| has(world.result(), it));
    }
}

#[test]
fn a_clock_that_is_set_back_does_not_lengthen_the_wait() {
    let mut world = World::running(strict(), tasks("web", 1));
    world.turn_fails(USAGE_LIMIT);
    world.jump(30 * DAY, false);
    assert_eq!(world.await_turn(), 4 * HOUR);
}

#[test]
fn a_failed_turn_with_no_price_is_not_taken_for_free() {
    let mut world = World::running(workflow(json!({})), tasks("web", 1));
    world.end_turn(&world.oldest(), TurnOutcome::Error, RATE_LIMIT, 0);
    has(&world.as_owner("status r0001").unwrap(), "Cost: unknown");
}
