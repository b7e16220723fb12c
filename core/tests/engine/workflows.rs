use serde_json::{Value, json};

use crate::harness::*;

fn pipeline(handlers: Value, max_rounds: u32) -> World {
    let stages = json!([
        { "name": "design", "role": "back" },
        { "name": "build", "role": "web" },
        { "name": "review", "skills": "test" },
        { "name": "ship", "role": "Back end" },
    ]);
    let template = json!({ "stages": stages, "fail_handlers": handlers });
    let mut world = World::running(
        peers(json!({ "workflow": { "template": template, "max_rounds": max_rounds } })),
        json!([]),
    );
    world.finish("api", "Design 1");
    world.finish("web", "Build 1");
    world
}

fn fail_review(world: &mut World, why: &str) -> Value {
    world.report("qa", json!({ "status": "FAILED", "message": why }))
}

#[test]
fn a_review_that_fails_twice_builds_three_times_reviews_three_times_and_ships_once() {
    let mut world = pipeline(json!({ "review": "build" }), 10);
    for round in 1..=2 {
        let reply = fail_review(&mut world, &format!("Bug {round}"));
        assert_eq!(
            reply["fail_loopback"],
            json!({ "rework_task_id": "t0002", "rework_stage": "build", "reblocked_tasks": ["t0003"] })
        );
        assert_eq!([world.status("t0003"), world.status("t0004")], ["BLOCKED", "BLOCKED"]);
        has(&world.turn("web").message, &format!("Stage review failed: Bug {round}"));
        world.finish("web", &format!("Build {}", round + 1));
        has(&world.turn("qa").message, &format!("Build {}", round + 1));
    }
    has(&world.turn("qa").message, "If the work of the build stage must change, set status FAILED");
    world.finish("qa", "Good");
    has(&world.turn("api").message, "Build 3");
    world.finish("api", "Shipped");
    assert_eq!(world.woken()[1..], ["web", "qa", "web", "qa", "web", "qa", "api"]);
    assert_eq!(world.result(), "dev r0001 is complete.\n\nShipped");
    assert_eq!(world.task("t0002")["routing_reason"], "workflow_role:web");
}

#[test]
fn the_stages_in_between_run_again() {
    let mut world = pipeline(json!({ "Review": "DESIGN" }), 10);
    fail_review(&mut world, "Wrong idea");
    world.finish("api", "Design 2");
    has(&world.turn("web").message, "Design 2");
    assert_eq!(world.status("t0003"), "BLOCKED");
}

#[test]
fn a_stage_can_redo_itself() {
    let mut world = pipeline(json!({ "review": "review" }), 10);
    fail_review(&mut world, "Ran out of ideas");
    has(&world.turn("qa").message, "Ran out of ideas");
    assert_eq!(world.status("t0003"), "WORKING");
}

#[test]
fn max_rounds_bounds_the_loop() {
    let mut world = pipeline(json!({ "review": "build" }), 1);
    fail_review(&mut world, "Bug");
    world.finish("web", "Build 2");
    fail_review(&mut world, "Same bug");
    assert_eq!([world.status("r0001"), world.status("t0004")], ["FAILED", "CANCELED"]);
    has(world.result(), "max_rounds (1). Last feedback: Stage review failed: Same bug");
    world.command("resume r0001").unwrap();
    fail_review(&mut world, "Still there");
    has(&world.turn("web").message, "Still there");
}

#[test]
fn a_stage_without_a_handler_fails_the_run() {
    let mut world = pipeline(json!({}), 10);
    fail_review(&mut world, "Bug");
    assert_eq!(world.status("r0001"), "FAILED");
}

#[test]
fn a_canceled_stage_keeps_the_run_from_completing() {
    let mut world = pipeline(json!({}), 10);
    world.set("requester", "t0003", "CANCELED").unwrap();
    has(world.result(), "canceled: stage review was canceled");
}

#[test]
fn a_plan_cannot_replace_the_template() {
    let start = json!({ "action": "start", "goal": "Skip review", "tasks": [task("api")] });
    refused(pipeline(json!({}), 10).call("requester", "team_run", start), "always follows its own stages");
}

#[test]
fn revising_an_earlier_stage_runs_the_later_ones_again() {
    let mut world = pipeline(json!({}), 10);
    refused(world.set("qa", "t0001", "REVISION_REQUESTED"), "while t0003 build on it");

    let stages = json!([{ "name": "build", "role": "web" }, { "name": "ship", "role": "api" }]);
    let mut world =
        World::running(led(json!({ "workflow": { "template": { "stages": stages } } })), json!([]));
    world.finish("web", "Built 1");
    world.finish("api", "Shipped 1");
    world.set("pm", "t0001", "REVISION_REQUESTED").unwrap();
    world.end("pm");
    world.finish("web", "Built 2");
    world.finish("api", "Shipped 2");
    world.end("pm");
    assert_eq!(world.result(), "dev r0001 is complete.\n\nShipped 2");
}

#[test]
fn a_new_attempt_waits_for_a_stage_that_is_being_redone() {
    let endings: [fn(&mut World); 3] = [
        |world| world.crash("api"),
        |world| drop(world.update("requester", "t0005", json!({ "assign_to": "qa" })).unwrap()),
        |world| drop(["stop-agent dev/api", "start dev/api"].map(|line| world.command(line).unwrap())),
    ];
    for end_attempt in endings {
        let mut world = pipeline(json!({ "review": "build" }), 10);
        world.create("requester", json!({ "assign_to": "api", "depends_on": ["t0002"] })).unwrap();
        fail_review(&mut world, "Bug");
        end_attempt(&mut world);
        world.advance(60 * SECOND);
        assert_eq!((world.status("t0005").as_str(), world.running.len()), ("BLOCKED", 1));
        world.finish("web", "Build 2");
        assert_ne!(world.status("t0005"), "BLOCKED");
    }
}

#[test]
fn a_task_is_not_revised_while_what_it_builds_on_is() {
    let mut world = World::running(led(json!({})), json!([task("web"), after("api", &["web"])]));
    world.finish("web", "Page 1");
    world.finish("api", "Route 1");
    world.set("pm", "t0001", "REVISION_REQUESTED").unwrap();
    refused(world.set("pm", "t0002", "REVISION_REQUESTED"), "t0002 builds on t0001, which must be completed");
    world.finish("web", "Page 2");
    world.set("pm", "t0002", "REVISION_REQUESTED").unwrap();
    assert_eq!(world.status("t0002"), "WORKING");
}

#[test]
fn a_revision_waits_for_a_stage_that_is_being_redone() {
    let mut world = pipeline(json!({ "review": "build" }), 10);
    world.create("requester", json!({ "assign_to": "api", "depends_on": ["t0002"] })).unwrap();
    world.set("api", "t0005", "COMPLETED").unwrap();
    world.set("requester", "t0005", "REVISION_REQUESTED").unwrap();
    fail_review(&mut world, "Bug");
    world.end("api");
    assert_eq!((world.status("t0005").as_str(), world.running.len()), ("BLOCKED", 1));
    world.finish("web", "Build 2");
    for words in ["Build 2", "requester says REVISION_REQUESTED"] {
        has(&world.turn("api").message, words);
    }
}
