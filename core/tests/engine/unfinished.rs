//! Work that a restart, an error or a change of config caught halfway.

use serde_json::{Value, json};
use troupe_core::{NoticeKind, WakeReason};

use crate::harness::*;

fn reviewed_by(member: &str, changes: Value) -> Value {
    let stages = json!([{ "name": "write", "role": "web" }, { "name": "review", "role": member }]);
    peers(merged(json!({ "workflow": { "template": { "stages": stages } } }), changes))
}

#[test]
fn a_stage_goes_to_whom_the_template_names_now() {
    let renamed = json!({ "members": { "qa": null, "tester": { "role": "Tests" } } });
    for (member, changes) in [("tester", renamed), ("api", json!({}))] {
        for when in ["blocked", "working", "resumed"] {
            let mut world = World::running(reviewed_by("qa", json!({})), json!([]));
            if when != "blocked" {
                world.finish("web", "Draft");
            }
            if when == "resumed" {
                world.command("stop r0001").unwrap();
            }
            world.reconfigure(reviewed_by(member, changes.clone()));
            match when {
                "blocked" => world.finish("web", "Draft"),
                "resumed" => drop(world.command("resume r0001").unwrap()),
                _ => {}
            }
            assert_eq!(Vec::from_iter(world.running.iter().map(|turn| &turn.member)), [member], "{when}");
        }
    }
}

#[test]
fn a_stage_that_was_given_to_someone_by_name_stays_with_them() {
    let mut world = World::running(reviewed_by("qa", json!({})), json!([]));
    world.update("requester", "t0002", json!({ "assign_to": "api" })).unwrap();
    world.restart(reviewed_by("qa", json!({})), 0);
    assert_eq!(world.task("t0002")["assigned_to"], "api");
}

#[test]
fn a_resumed_task_has_what_it_had_handed_in_and_passes_the_gate_anew() {
    let config = peers(json!({ "workflow": { "gates": { "COMPLETED": { "approver": "human" } } } }));
    let mut world = World::running(config, json!([task("web")]));
    world.finish("web", "Chapter one");
    world.command("stop r0001").unwrap();
    world.command("resume r0001").unwrap();
    has(&world.turn("web").message, "## The result so far\nChapter one");
    has(&world.turn("web").message, "ended before it had passed the gate");
    world.finish("web", "Chapter one");
    assert_eq!(world.status("t0002"), "IN_REVIEW");
}

#[test]
fn an_orchestrator_whose_plan_was_cut_off_is_woken_to_finish_it() {
    let cuts: [fn(&mut World); 3] = [
        |world| world.restart(led(json!({})), 0),
        |world| {
            world.crash("pm");
            world.advance(10 * SECOND);
        },
        |world| {
            world.command("stop r0001").unwrap();
            world.command("resume r0001").unwrap();
        },
    ];
    for cut in cuts {
        let mut world = World::running(led(json!({})), json!([]));
        world.create("pm", json!({ "assign_to": "web", "description": "Gather" })).unwrap();
        let first = world.turn("pm").attempt;
        cut(&mut world);
        let turn = world.turn("pm");
        assert_ne!(turn.attempt, first);
        has(&turn.message, "the plan may be incomplete");
        has(&turn.message, "web: Gather");
        world.end("pm");
        world.finish("web", "Figures");
        assert_eq!(world.turn("pm").reason, WakeReason::WrapUp);
    }
}

#[test]
fn the_chat_is_told_of_a_plan_that_could_not_be_finished() {
    let mut world = World::running(led(json!({ "workflow": { "max_attempts": 1 } })), json!([]));
    world.create("pm", json!({ "assign_to": "web" })).unwrap();
    world.crash("pm");
    has(&world.posted(NoticeKind::Progress).concat(), "The plan may be incomplete");
}
