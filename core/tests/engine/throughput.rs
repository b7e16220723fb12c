//! Runs that share a member: its queue, and its workspace.

use serde_json::{Value, json};
use troupe_core::CheckOutcome;

use crate::harness::*;

fn verified(max_parallel: u32) -> Value {
    peers(json!({
        "members": { "web": { "max_parallel": max_parallel } },
        "workflow": { "gates": { "COMPLETED": { "verify": ["make"] } } },
    }))
}

fn two_for_web() -> Value {
    json!([task("web"), merged(task("web"), json!({ "name": "second" }))])
}

#[test]
fn time_in_a_members_queue_is_not_taken_from_the_runs_timeout() {
    let mut world = World::new(peers(json!({ "workflow": { "timeout": 100 } })));
    (0..5).for_each(|_| drop(world.start(json!([task("web")]))));
    for _ in 0..4 {
        world.advance(90 * SECOND);
        world.finish("web", "Done");
    }
    assert_eq!((&*world.status("r0004"), world.aborted.len()), ("COMPLETED", 0));
    world.advance(100 * SECOND);
    assert_eq!(world.status("r0005"), "CANCELED", "its own time still counts");
}

#[test]
fn a_member_starts_nothing_in_a_workspace_that_is_being_checked() {
    let mut world = World::running(verified(1), two_for_web());
    world.start(json!([task("web")]));
    world.set("web", "t0001", "COMPLETED").unwrap();
    refused(world.set("web", "t0002", "WORKING"), "being checked");
    world.end("web");
    assert!(world.running.is_empty());
    world.end_check(CheckOutcome::Passed, "");
    assert_eq!(world.turn("web").task.unwrap(), "t0002");

    let mut world = World::running(verified(2), two_for_web());
    world.finish("web", "Done");
    assert_eq!((world.checks.len(), world.running.len()), (1, 1), "max_parallel says that it may share");
}

#[test]
fn checks_wait_for_the_turn_that_has_other_work_and_then_for_each_other() {
    let mut world = World::running(verified(1), two_for_web());
    world.set("web", "t0002", "WORKING").unwrap();
    world.set("web", "t0001", "COMPLETED").unwrap();
    assert!(world.checks.is_empty());
    has(&world.command("why t0001").unwrap(), "when web's workspace is free");
    world.set("web", "t0002", "COMPLETED").unwrap();
    world.end("web");
    world.restart(verified(1), 0);
    for _ in 0..2 {
        assert_eq!(world.checks.len(), 1);
        world.end_check(CheckOutcome::Passed, "");
    }
    assert_eq!(world.status("r0001"), "COMPLETED");
}

#[test]
fn a_run_that_has_spent_its_budget_keeps_its_check_and_then_frees_the_workspace() {
    let config =
        merged(verified(1), json!({ "teams": { "dev": { "workflow": { "budget": { "max_turns": 1 } } } } }));
    let mut world = World::running(config, two_for_web());
    world.start(json!([task("web")]));
    world.finish("web", "Done");
    world.end_check(CheckOutcome::Passed, "");
    assert_eq!([world.status("t0001"), world.status("r0001")], ["COMPLETED", "CANCELED"]);
    assert_eq!(world.running[0].task.as_deref(), Some("t0003"));
}
