//! Silence, errors and time.

use serde_json::json;
use troupe_core::{TurnOutcome, WakeReason};

use crate::harness::*;

#[test]
fn a_team_in_which_nobody_calls_a_tool_ends_with_one_notice() {
    let template = json!({ "workflow": { "template": { "stages": [{ "name": "a", "role": "web" }, { "name": "b" }] } } });
    for (config, turns) in
        [(led(json!({})), 2), (peers(json!({})), 6), (peers(template.clone()), 6), (led(template), 8)]
    {
        let mut world = World::running(config, json!([]));
        while let Some(wake) = world.running.first().cloned() {
            world.end_turn(&wake, TurnOutcome::Ok, "Sure, on it", 1);
        }
        assert_eq!(
            (world.status("r0001"), world.wakes.len(), world.notices.len()),
            ("FAILED".into(), turns, 1)
        );
        has(world.result(), "did not hand in:\nSure, on it");
    }
}

#[test]
fn a_team_whose_turns_never_end_ends_too() {
    for config in [led(json!({})), peers(json!({}))] {
        let mut world = World::running(config, json!([]));
        world.advance(DAY);
        assert_eq!((world.wakes.len(), world.aborted.len(), world.notices.len()), (3, 3, 1));
        has(world.result(), "timed out (workflow.task_timeout) (3 attempts)");
    }
}

#[test]
fn a_silent_turn_is_nudged_in_its_session_and_then_replaced() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world.end("web");
    world.end("web");
    let turns: Vec<_> = world.wakes.iter().map(|wake| (wake.reason, wake.attempt.as_str())).collect();
    assert_eq!(
        turns,
        [(WakeReason::Task, "a0001"), (WakeReason::Nudge, "a0001"), (WakeReason::Task, "a0002")]
    );
    let late = json!({ "action": "update", "task_id": "t0001", "status": "COMPLETED" });
    refused(world.call_from(&world.wakes[0].origin.clone(), "team_task", late), "replaced");
}

#[test]
fn provider_errors_back_off_and_then_escalate() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    for wait in [10 * SECOND, 20 * SECOND] {
        world.crash("web");
        has(
            &world.command("why t0001").unwrap(),
            &format!("tried again in {} s, because the turn failed: HTTP 500", wait / SECOND),
        );
        world.advance(wait - 1);
        assert!(world.running.is_empty());
        world.advance(1);
    }
    world.crash("web");
    assert_eq!(world.woken(), ["web", "web", "web", "pm"]);
    has(&world.turn("pm").message, "HTTP 500 (3 attempts)");
}

#[test]
fn an_error_after_the_report_loses_nothing() {
    let mut world = World::running(led(json!({})), json!([]));
    world.create("pm", json!({ "assign_to": "web", "final": true })).unwrap();
    world.crash("pm");
    world.advance(60 * SECOND);
    world.set("web", "t0001", "COMPLETED").unwrap();
    world.crash("web");
    assert_eq!((world.woken(), world.turn("pm").reason), (vec!["pm", "web", "pm"], WakeReason::WrapUp));
}

#[test]
fn exhausted_attempts_are_final_without_an_orchestrator() {
    let config = peers(json!({ "workflow": { "max_attempts": 1 } }));
    let mut world = World::running(config, json!([task("web"), after("api", &["web"]), task("qa")]));
    world.crash("web");
    assert_eq!(world.status("t0002"), "CANCELED");
    refused(world.set("requester", "t0001", "PENDING"), "final");
    world.finish("qa", "Tested");
    assert_eq!(world.status("r0001"), "FAILED");
}

#[test]
fn a_nudge_does_not_give_an_attempt_more_time() {
    let mut world =
        World::running(peers(json!({ "workflow": { "task_timeout": 100 } })), json!([task("web")]));
    world.advance(70 * SECOND);
    world.end("web");
    world.advance(30 * SECOND - 1);
    assert!(world.aborted.is_empty());
    world.advance(1);
    assert_eq!((world.aborted.len(), world.turn("web").attempt), (1, "a0002".into()));
}

#[test]
fn the_run_timeout_counts_work_but_not_people_or_downtime() {
    let config = peers(json!({ "workflow": { "timeout": 100 } }));
    let mut world = World::running(config.clone(), json!([task("web")]));
    world.advance(30 * SECOND);
    world.report("web", json!({ "status": "INPUT_REQUIRED", "message": "Which?" }));
    world.advance(DAY);
    world.command("answer This").unwrap();
    world.advance(30 * SECOND);
    world.restart(config, DAY);
    world.advance(40 * SECOND - 1);
    assert_eq!(world.status("r0001"), "WORKING");
    world.advance(1);
    has(world.result(), "canceled: it timed out after 100 s (workflow.timeout)");
    assert!(world.running.is_empty());
}

#[test]
fn with_no_timeout_a_working_team_is_left_alone_and_so_is_a_run_in_its_queue() {
    let mut world = World::running(peers(json!({ "workflow": { "task_timeout": 0 } })), json!([task("web")]));
    world.start(json!([task("web")]));
    world.advance(DAY);
    assert_eq!([world.status("r0001"), world.status("r0002")], ["WORKING", "WORKING"]);
}

#[test]
fn an_orchestrator_that_does_not_close_the_run_has_it_closed() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    world.finish("web", "The form");
    world.end_turn(&world.turn("pm"), TurnOutcome::Ok, "Nice work", 1);
    assert_eq!(world.result(), "dev r0001 is complete.\n\nNice work\n\nThe form");

    let mut world = World::running(led(json!({})), json!([task("web")]));
    world.finish("web", "The form");
    world.advance(DAY);
    let why = "The orchestrator gave no summary, because the attempt timed out (workflow.task_timeout) (3 attempts).";
    assert_eq!(world.result(), format!("dev r0001 is complete.\n\n{why}\n\nThe form"));
}
