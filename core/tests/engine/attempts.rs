//! A task that a member takes up in another of its sessions still has one live attempt.

use serde_json::json;

use crate::harness::*;

/// web, woken for t0001, has taken up t0002 as well.
fn with_two_tasks_in_one_turn() -> World {
    let tasks = json!([task("web"), { "description": "More", "assign_to": "web" }]);
    let mut world = World::running(peers(json!({})), tasks);
    world.set("web", "t0002", "WORKING").unwrap();
    world
}

fn running(world: &World) -> Vec<(&str, &str)> {
    world.running.iter().map(|wake| (wake.member.as_str(), wake.task.as_deref().unwrap())).collect()
}

#[test]
fn a_task_is_not_taken_from_a_session_that_is_in_a_turn() {
    let tasks = json!([task("web"), { "description": "More", "assign_to": "web" }]);
    let mut world = World::running(peers(json!({ "members": { "web": { "max_parallel": 2 } } })), tasks);
    let other = world.running[1].origin.clone();
    world.set("web", "t0001", "INPUT_REQUIRED").unwrap();
    let take_up = json!({ "action": "update", "task_id": "t0001", "status": "WORKING" });
    refused(world.call_from(&other, "team_task", take_up.clone()), "another of your sessions");
    world.end("web");
    assert_eq!(world.call_from(&other, "team_task", take_up).unwrap()["status"], "WORKING");
}

#[test]
fn reassigning_a_task_stops_the_turn_that_took_it_up() {
    let mut world = with_two_tasks_in_one_turn();
    world.update("requester", "t0002", json!({ "assign_to": "api" })).unwrap();
    assert_eq!(world.aborted, ["dev/web"]);
    assert_eq!(running(&world), [("web", "t0001"), ("api", "t0002")]);
}

#[test]
fn canceling_a_task_stops_a_later_turn_for_it_in_the_session_that_took_it_up() {
    let mut world = with_two_tasks_in_one_turn();
    world.finish("web", "Done");
    assert_eq!(running(&world), [("web", "t0002")]);
    world.create("requester", json!({ "assign_to": "api" })).unwrap();
    world.set("requester", "t0002", "CANCELED").unwrap();
    assert_eq!(running(&world), [("api", "t0003")]);
}

#[test]
fn an_orchestrator_that_gives_away_what_it_took_up_keeps_its_turn() {
    let mut world = World::running(led(json!({})), json!([]));
    world.create("pm", json!({ "assign_to": "pm" })).unwrap();
    world.set("pm", "t0001", "WORKING").unwrap();
    world.update("pm", "t0001", json!({ "assign_to": "api" })).unwrap();
    assert_eq!((world.aborted.len(), world.woken()), (0, vec!["pm", "api"]));
}
