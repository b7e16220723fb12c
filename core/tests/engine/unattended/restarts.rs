//! A run whose own work may be what brings the gateway down.

use serde_json::{Value, json};

use super::play::*;

const PAUSED: &str = "restarted 8 times in a row";

fn restart(world: &mut World, config: &Value, times: usize) {
    (0..times).for_each(|_| world.restart(config.clone(), MINUTE));
}

#[test]
fn eight_restarts_in_one_turn_pause_the_run_until_a_person_resumes_it() {
    let config =
        led(json!({ "budget": { "per_day": 1 }, "workflow": { "timeout": 600, "max_attempts": 1 } }));
    for plan in [json!([]), tasks("web", 1)] {
        let mut world = World::running(config.clone(), plan);
        restart(&mut world, &config, 15);
        world.advance(40 * DAY);
        world.reconfigure(led(json!({})));
        has(world.told_once(PAUSED), "/team resume r0001");
        assert_eq!((world.wakes.len(), world.running.len()), (8, 0));
        world.as_owner("resume r0001").unwrap();
        restart(&mut world, &config, 7);
        world.work_all();
        assert_eq!(world.state_of("r0001"), "COMPLETED");
    }
}

#[test]
fn a_check_that_brings_it_down_is_not_started_again_either() {
    let config = workflow(json!({ "gates": { "COMPLETED": { "verify": ["test"] } } }));
    let mut world = World::running(config.clone(), tasks("web", 1));
    world.work("Done");
    restart(&mut world, &config, 8);
    for _ in 0..2 {
        world.told_once(PAUSED);
        assert_eq!(world.checks, [""; 0]);
        restart(&mut world, &config, 1);
    }
    world.as_owner("resume r0001").unwrap();
    assert_eq!(world.checks.len(), 1);
}

#[test]
fn an_only_if_that_brings_it_down_is_given_up() {
    let config = hourly(json!({ "only_if": ["look"] }));
    let mut world = World::booted(config.clone());
    world.advance(HOUR);
    restart(&mut world, &config, 10);
    assert_eq!((world.checks.len(), world.notices.len()), (0, 1));
}

#[test]
fn a_run_that_gets_on_or_only_waits_is_never_paused() {
    let config = peers(json!({ "max_runs": 3 }));
    let mut world = World::running(config.clone(), tasks("web", 1));
    world.report("web", json!({ "wait_seconds": 86_400, "message": "Tomorrow" }));
    world.start(tasks("qa", 1));
    world.report("qa", json!({ "status": "INPUT_REQUIRED", "message": "Which?" }));
    world.start(tasks("api", 4));
    world.start(tasks("qa", 1));
    for _ in 0..3 {
        restart(&mut world, &config, 7);
        world.work("Done");
    }
    world.turn_fails(USAGE_LIMIT);
    restart(&mut world, &config, 9);
    world.never_told("restarted");
}

#[test]
fn a_paused_run_leaves_its_member_to_other_runs() {
    let config = peers(json!({}));
    let mut world = World::running(config.clone(), tasks("web", 1));
    restart(&mut world, &config, 8);
    world.start(tasks("web", 1));
    world.work_all();
    assert_eq!((world.state_of("r0001"), world.state_of("r0002")), ("WORKING".into(), "COMPLETED".into()));
}
