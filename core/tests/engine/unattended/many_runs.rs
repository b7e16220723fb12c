//! Repeated starts, places under `max_runs`, and a member's time among runs.

use serde_json::{Value, json};
use troupe_core::{CheckOutcome, Effect, WakeReason, calls};

use super::play::*;

fn keyed(world: &mut World, args: Value) -> Result<String, String> {
    let reply = world.start_from(&requester(), merged(json!({ "key": "week-02" }), args))?;
    Ok(reply["run_id"].as_str().unwrap().to_owned())
}

/// The number of each turn's run.
fn served(world: &World) -> String {
    let run = |effect: &Effect| match effect {
        Effect::Wake { run, .. } => run.chars().last(),
        _ => None,
    };
    world.effects.iter().filter_map(run).collect()
}

fn places(most: u64) -> Value {
    peers(json!({ "max_runs": most, "workflow": { "timeout": 600 } }))
}

#[test]
fn a_key_gives_the_same_run_until_that_is_deleted() {
    let config = peers(json!({ "max_live_runs": 1 }));
    let mut world = World::new(config.clone());
    for _ in 0..2 {
        assert_eq!(keyed(&mut world, json!({})).unwrap(), "r0001");
        world.restart(config.clone(), HOUR);
    }
    world.work_all();
    assert_eq!((keyed(&mut world, json!({})).unwrap().as_str(), world.notices.len()), ("r0001", 1));
    world.advance(MINUTE);
    world.send(calls::prune(world.now, None)).unwrap();
    assert!(!world.store.archived.keys().any(|(kind, _)| kind == "start_key"));
    assert_eq!(keyed(&mut world, json!({ "goal": "Another" })).unwrap(), "r0002");
}

#[test]
fn a_key_is_refused_for_other_work_and_a_refused_start_does_not_use_it() {
    let stages = json!({ "stages": [{ "name": "read", "role": "web" }] });
    let mut world =
        World::new(workflow(json!({ "inputs": { "topic": { "default": "a" } }, "template": stages })));
    refused(keyed(&mut world, json!({ "goal": "First", "tasks": tasks("web", 1) })), "tasks");
    keyed(&mut world, json!({})).unwrap();
    refused(keyed(&mut world, json!({ "goal": "Another" })), "belongs to r0001");
    refused(keyed(&mut world, json!({ "inputs": { "topic": "b" } })), "belongs to r0001");
    refused(keyed(&mut world, json!({ "key": "k".repeat(5000) })), "at most");
}

#[test]
fn a_key_belongs_to_one_team_and_one_chat_and_an_empty_one_is_none() {
    let mut config = peers(json!({}));
    config["teams"]["ops"] = config["teams"]["dev"].clone();
    let mut world = World::new(config);
    for args in [json!({}), json!({ "team": "ops" }), json!({ "key": "" }), json!({ "key": "" })] {
        keyed(&mut world, args).unwrap();
    }
    for (sender, group) in [("42", "-5"), ("42", "-6"), ("42", "-6")] {
        world.start_from(&person(sender, group), json!({ "key": "week-02" })).unwrap();
    }
    assert_eq!(world.runs_started(), 6);
}

#[test]
fn a_key_follows_its_run_through_a_resume_and_the_deletion_of_the_first() {
    let mut world = World::new(peers(json!({})));
    keyed(&mut world, json!({})).unwrap();
    world.as_owner("stop r0001").unwrap();
    world.as_owner("resume r0001").unwrap();
    assert_eq!(keyed(&mut world, json!({})).unwrap(), "r0002");
    world.advance(MINUTE);
    world.send(calls::prune(world.now, None)).unwrap();
    assert_eq!(keyed(&mut world, json!({})).unwrap(), "r0002");
}

#[test]
fn queued_runs_begin_in_order_however_a_place_comes_free() {
    let mut world = World::running(places(1), tasks("web", 1));
    has(&world.start(tasks("api", 1))["note"].to_string(), "queued");
    ["qa", "api", "web", "qa"].iter().for_each(|member| drop(world.start(tasks(member, 1))));
    has(&world.as_owner("why t0002").unwrap(), "max_runs");
    world.as_owner("stop r0003").unwrap();
    assert_eq!(served(&world), "1");
    world.work("Done");
    world.as_owner("stop r0002").unwrap();
    world.advance(10 * MINUTE);
    world.report("web", json!({ "status": "FAILED", "message": "It cannot be done" }));
    assert_eq!(served(&world), "12456");
}

#[test]
fn a_run_that_waits_keeps_its_place_and_time_in_the_queue_does_not_count() {
    for cause in ["wait", "outage", "question"] {
        let mut world = World::running(places(1), tasks("web", 1));
        world.start(tasks("api", 1));
        match cause {
            "wait" => drop(world.report("web", json!({ "wait_seconds": 14_400, "message": "Later" }))),
            "outage" => world.turn_fails(USAGE_LIMIT),
            _ => drop(world.report("web", json!({ "status": "INPUT_REQUIRED", "message": "Which?" }))),
        }
        world.advance(2 * HOUR);
        world.restart(places(1), HOUR);
        world.advance(HOUR);
        if cause == "question" {
            world.as_owner("answer t0001 The first").unwrap();
        }
        world.work_all();
        assert_eq!(
            (served(&world).as_str(), world.state_of("r0002").as_str()),
            ("112", "COMPLETED"),
            "{cause}"
        );
    }
}

#[test]
fn an_edit_admits_more_and_stops_none_and_a_resumed_run_queues_too() {
    let mut world = World::running(places(1), tasks("web", 1));
    ["api", "qa"].iter().for_each(|member| drop(world.start(tasks(member, 1))));
    world.reconfigure(places(2));
    world.reconfigure(places(1));
    assert_eq!(world.at_work(), ["web", "api"]);
    world.as_owner("stop r0001").unwrap();
    world.as_owner("resume r0001").unwrap();
    assert_eq!(world.at_work(), ["api"]);
    world.reconfigure(peers(json!({})));
    assert_eq!(world.running.len(), 3);
}

#[test]
fn a_queued_run_starts_no_command_and_no_plan_and_takes_an_instruction() {
    let stages = json!({ "template": { "stages": [{ "name": "pay", "run": ["pay"] }] } });
    let mut world = World::running(peers(json!({ "max_runs": 1, "workflow": stages })), json!([]));
    world.start(json!([]));
    for _ in 0..2 {
        assert_eq!(world.checks.len(), 1);
        world.end_check(CheckOutcome::Passed, "Paid");
    }
    let mut world = World::running(led(json!({ "max_runs": 1 })), tasks("web", 1));
    world.start(json!([]));
    has(&world.as_owner("tell r0002 Write it in French").unwrap(), "queued");
    world.as_owner("stop r0001").unwrap();
    assert_eq!(served(&world), "12");
    has(&world.oldest().prompt(), "Write it in French");
}

#[test]
fn the_queue_outlasts_an_error_in_the_config_and_a_days_budget() {
    let config = peers(json!({ "max_runs": 1, "budget": { "per_day": 1 } }));
    let mut world = World::running(config.clone(), tasks("web", 2));
    ["api", "qa"].iter().for_each(|member| drop(world.start(tasks(member, 1))));
    world.spend(1.0);
    world.reconfigure(peers(json!({ "coordination": "anarchy" })));
    world.advance(2 * DAY);
    world.reconfigure(config);
    assert_eq!(world.at_work(), ["web"]);
    world.work_all();
    assert_eq!(served(&world), "1123");
}

#[test]
fn a_start_or_a_resume_past_max_live_runs_is_refused() {
    let mut world = World::running(peers(json!({ "max_runs": 1, "max_live_runs": 2 })), tasks("web", 1));
    world.as_owner("stop r0001").unwrap();
    (0..2).for_each(|_| drop(world.start(tasks("web", 1))));
    refused(world.start_from(&requester(), json!({})), "max_live_runs");
    refused(world.as_owner("resume r0001"), "max_live_runs");
    world.work("Done");
    world.as_owner("resume r0001").unwrap();
}

#[test]
fn a_member_serves_runs_in_rotation() {
    let mut world = World::running(peers(json!({})), tasks("web", 6));
    world.start(tasks("web", 3));
    world.start(tasks("web", 1));
    world.work_all();
    assert_eq!(served(&world), "1123121211");
}

#[test]
fn a_stream_of_new_runs_does_not_starve_an_old_one() {
    let mut world = World::running(peers(json!({})), tasks("web", 3));
    for _ in 0..12 {
        world.start(tasks("web", 1));
        world.work("Done");
    }
    assert_eq!(world.state_of("r0001"), "COMPLETED");
}

#[test]
fn planning_and_answering_go_before_other_work() {
    let mut world = World::running(led(json!({})), tasks("pm", 5));
    world.start(json!([]));
    world.work("Done");
    assert_eq!(world.oldest().reason, WakeReason::Plan);

    let mut world = World::running(peers(json!({})), tasks("web", 5));
    world.start(tasks("api", 1));
    world
        .call("api", "team_send", json!({ "to": "web", "message": "Which port?", "expect_reply": true }))
        .unwrap();
    world.end("api");
    world.work("Done");
    assert_eq!(world.oldest().reason, WakeReason::Question);
}
