use serde_json::{Value, json};
use troupe_core::NoticeKind;

use super::play::*;

/// `left` and `right` build on `base`, `join` on both, and `aside` on nothing.
fn diamond(right: Value, target: &str) -> World {
    let stages = json!([
        plain("base", "web"),
        plain("left", "api"),
        stage("right", "qa", merged(json!({ "depends_on": ["base"] }), right)),
        stage("join", "web", json!({ "depends_on": ["left", "right"] })),
        stage("aside", "qa", json!({ "depends_on": [] })),
    ]);
    let mut world = begin(handled(stages, json!({ "left": "base", "join": target })));
    world.done(5, "Aside 1");
    world.done(1, "Base 1");
    world
}

#[test]
fn a_briefing_has_what_its_stage_depends_on_and_nothing_else() {
    let mut world = diamond(json!({}), "left");
    assert_eq!(world.busy(), [2, 3]);
    world.done(3, "Right 1");
    assert_eq!(world.busy(), [2]);
    world.done(2, "Left 1");
    in_order(&world.on(4).message, &["Base 1", "Left 1", "Right 1"]);
    assert_eq!(world.on(4).message.matches("Base 1").count(), 1);
    world.wakes.iter().for_each(|wake| lacks(&wake.prompt(), "Aside 1"));
}

#[test]
fn a_stage_may_depend_on_one_that_is_written_after_it() {
    let stages = json!([
        stage("b", "web", json!({ "depends_on": "A" })),
        stage("a", "api", json!({ "depends_on": [] }))
    ]);
    let mut world = begin(staged(stages));
    world.done(2, "First");
    world.done(1, "Last");
    assert_eq!(world.result(), "dev r0001 is complete.\n\nLast");
}

#[test]
fn a_handler_redoes_what_was_built_on_its_stage_and_nothing_else() {
    let mut world = diamond(json!({}), "left");
    world.done(2, "Left 1");
    world.done(3, "Right 1");
    world.fail(4, "Left is wrong");
    assert_eq!(world.busy(), [2]);
    world.done(2, "Left 2");
    in_order(&world.on(4).message, &["Left 2", "Right 1"]);
    world.done(4, "Joined");
    assert_eq!((world.state().as_str(), world.wakes.len()), ("COMPLETED", 7));
}

#[test]
fn a_handler_stops_a_siblings_turn_and_its_late_result_counts_for_nothing() {
    let mut world = diamond(json!({}), "left");
    let stale = world.on(3);
    world.fail(2, "Base is wrong");
    assert_eq!((world.busy(), &world.aborted), (vec![1], &vec!["dev/qa".to_owned()]));
    let late = json!({ "action": "update", "task_id": "t0003", "status": "COMPLETED", "result": "Stale" });
    world.call_from(&stale.origin, "team_task", late.clone()).unwrap_err();
    world.done(1, "Base 2");
    has(&world.on(3).message, "Base 2");
    world.call_from(&stale.origin, "team_task", late).unwrap_err();
    assert_eq!(world.busy(), [2, 3]);
}

#[test]
fn a_handler_withdraws_a_siblings_request_for_approval() {
    let mut world = diamond(json!({ "gate": { "approver": "human" } }), "left");
    world.done(3, "Right 1");
    world.fail(2, "Base is wrong");
    refused(world.command("approve t0003"), "does not wait for your approval");
    world.done(1, "Base 2");
    world.done(3, "Right 2");
    has(world.last(NoticeKind::Question), "Right 2");
}

#[test]
fn a_handler_drops_a_siblings_question() {
    let mut world = diamond(json!({}), "left");
    world.submit(3, json!({ "status": "INPUT_REQUIRED", "message": "Which colour?" })).unwrap();
    world.fail(2, "Base is wrong");
    world.command("answer t0003 Blue").unwrap_err();
    world.done(1, "Base 2");
    assert_eq!(world.busy(), [2, 3]);
}

#[test]
fn a_handler_gives_a_failed_sibling_another_go() {
    let mut world = diamond(json!({}), "left");
    world.fail(3, "Cannot");
    world.fail(2, "Base is wrong");
    world.done(1, "Base 2");
    assert_eq!(world.busy(), [2, 3]);
}

#[test]
fn a_failed_branch_lets_the_other_finish_and_a_resume_keeps_that() {
    let mut world = diamond(json!({}), "left");
    world.fail(3, "Cannot");
    world.done(2, "Left 1");
    world.failed_with("Cannot");
    for _ in 0..2 {
        world.resume();
        assert_eq!(world.busy(), [3]);
        world.fail(3, "Cannot");
    }
    world.resume();
    world.done(3, "Right 1");
    in_order(&world.on(4).message, &["Base 1", "Left 1", "Right 1"]);
}
