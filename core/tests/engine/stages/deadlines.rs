//! The limits on time, and holds, where no member is at work on a stage.

use serde_json::json;
use troupe_core::NoticeKind;

use super::play::*;

#[test]
fn a_command_has_its_own_timeout_however_long_that_is() {
    let mut world = begin(staged(json!([{ "name": "train", "run": ["make"], "run_timeout": 86_400 }])));
    world.advance(DAY - SECOND);
    world.print("Trained");
    has(world.result(), "is complete");
}

#[test]
fn a_list_may_take_longer_than_a_task() {
    let mut world = begin(staged(json!([stage("each", "web", json!({ "for_each": "range(20)" }))])));
    for task in 2..22 {
        world.advance(500 * SECOND);
        world.done(task, "Done");
    }
    assert_eq!((world.state().as_str(), world.wakes.len()), ("COMPLETED", 20));
}

#[test]
fn a_list_waits_for_an_items_approval_as_long_as_it_takes() {
    let each = json!({ "for_each": "[1]", "gate": { "approver": "human" } });
    let mut world = begin(staged(json!([stage("each", "web", each)])));
    world.done(2, "Done");
    world.advance(7 * DAY);
    world.command("approve t0002").unwrap();
    assert_eq!(world.state(), "COMPLETED");
}

#[test]
fn a_run_that_times_out_ends_its_command_and_a_resume_asks() {
    let config = staged(json!([{ "name": "deploy", "run": ["rsync"] }]));
    let mut world = begin(with_workflow(config, json!({ "timeout": 60 })));
    world.advance(61 * SECOND);
    assert!(world.checks.is_empty());
    world.resume();
    has(world.last(NoticeKind::Question), "cut off");
}

#[test]
fn a_command_needs_no_turn_of_the_budget() {
    let config = staged(json!([plain("build", "web"), { "name": "pack", "run": ["tar"] }]));
    let mut world = begin(with_workflow(config, json!({ "budget": { "max_turns": 1 } })));
    world.done(1, "Built");
    world.print("Packed");
    assert_eq!(world.state(), "COMPLETED");
}

#[test]
fn stopping_a_member_holds_its_items_and_starting_it_goes_on() {
    let mut world = picked(staged(json!([pick(), quote(json!({ "max_parallel": 2 }))])), &["A", "B", "C"]);
    world.command("stop-agent dev/api").unwrap();
    assert!(world.busy().is_empty());
    world.command("start dev/api").unwrap();
    assert_eq!(world.busy(), [3, 4]);
}
