use serde_json::{Value, json};
use troupe_core::{NoticeKind, WakeReason, calls};

use super::*;

fn approving(config: Value, what: &str) -> Value {
    with_workflow(config, json!({ "approve": [what] }))
}

/// pm has planned work for web and then api, and is still in its turn.
fn planning() -> World {
    let mut world = begin(approving(led(json!({})), "plan"));
    let tasks = json!([task("web"), after("api", &["web"]), task("pm")]);
    world.call("pm", "team_task", json!({ "action": "create", "tasks": tasks })).unwrap();
    world
}

/// pm has summed up web's work.
fn summed_up() -> World {
    let mut world = World::running(approving(led(json!({})), "result"), json!([task("web")]));
    world.done(1, "Made");
    sum_up(&mut world, "First answer");
    world
}

fn sum_up(world: &mut World, result: &str) {
    let reply = world.call("pm", "team_run", json!({ "action": "complete", "result": result })).unwrap();
    assert_eq!([&reply["status"], &reply["ends_turn"]], [&json!("WORKING"), &json!(true)]);
    world.end_with("pm", "Done!");
}

#[test]
fn no_work_is_paid_for_before_the_whole_plan_is_approved() {
    let mut world = planning();
    refused(world.set("pm", "t0003", "WORKING"), "must approve the plan");
    world.call("pm", "team_send", json!({ "to": "web", "message": "Start now" })).unwrap();
    refused(world.command("approve r0001"), "Neither the plan nor the result");
    world.end("pm");
    in_order(
        world.last(NoticeKind::Question),
        &["needs your approval", "t0001: Work for web (web)", "(api), after t0001", "/team approve r0001"],
    );
    world.advance(7 * DAY);
    world.restart(approving(led(json!({})), "plan"), 0);
    assert_eq!((world.woken(), world.notices.len()), (vec!["pm"], 1));
    assert_eq!(world.send(calls::runs().needs_you(true)).unwrap()["runs"][0]["needs"][0]["type"], "plan");
    refused(world.command_as_guest("approve r0001"), "Only an authorised sender");
    refused(world.command("approve t0001"), "/team approve r0001");
    refused(world.command("approve r01x"), "not an id");
    world.command("approve r0001 Mind the budget").unwrap();
    has(&world.on(1).message, "Mind the budget");
    assert_eq!(world.send(calls::runs().needs_you(true)).unwrap()["runs"], json!([]));
}

#[test]
fn a_plan_that_is_sent_back_is_revised_and_asked_about_again() {
    let mut world = planning();
    world.end("pm");
    refused(world.command("reject r0001"), "Say what to change");
    world.command("reject Leave the back end alone").unwrap();
    let turn = world.turn("pm");
    assert_eq!(turn.reason, WakeReason::Plan);
    in_order(&turn.message, &["t0002 BLOCKED api", "Leave the back end alone", "CANCELED"]);
    refused(world.command("approve r0001"), "Neither");
    world.set("pm", "t0002", "CANCELED").unwrap();
    world.end("pm");
    assert_eq!(world.posted(NoticeKind::Question).len(), 2);
    lacks(world.last(NoticeKind::Question), "t0002");
    world.command("approve").unwrap();
    assert_eq!(world.busy(), [1, 3]);
}

#[test]
fn a_plan_that_changes_while_it_waits_is_shown_afresh() {
    let mut world = planning();
    world.end("pm");
    world.create("requester", json!({ "description": "Wipe the disk", "assign_to": "qa" })).unwrap();
    has(world.last(NoticeKind::Question), "Wipe the disk");
    assert_eq!(world.woken(), ["pm"]);
}

#[test]
fn a_stopped_plan_still_needs_approval_when_resumed_and_an_approved_one_does_not() {
    let mut world = begin(approving(five_stages(), "plan"));
    world.command("stop r0001").unwrap();
    world.resume();
    assert!(world.wakes.is_empty());
    world.command("approve r0002").unwrap();
    world.work_to_the_end("Old");
    world.command("redo e").unwrap();
    assert_eq!(world.busy(), [5]);
}

#[test]
fn fixed_stages_run_no_command_and_take_feedback_as_an_instruction() {
    let stages = json!([{ "name": "wipe", "run": ["./wipe", "-f"] }, plain("b", "web"), plain("c", "api")]);
    let mut world = begin(approving(staged(stages), "plan"));
    has(world.last(NoticeKind::Question), "t0001: wipe (runs ./wipe -f)");
    has(&world.command("reject r0001 In French").unwrap(), "added to what its members are told");
    has(world.last(NoticeKind::Question), "also told: In French");
    world.command("skip wipe").unwrap();
    world.command("approve r0001").unwrap();
    assert_eq!(world.commands_started(), 0);
    has(&world.on(2).message, "In French");
}

#[test]
fn only_the_result_is_asked_about_and_what_was_approved_is_what_is_posted() {
    let mut world = summed_up();
    assert_eq!(world.posted(NoticeKind::Question).len(), 1);
    has(world.last(NoticeKind::Question), "First answer");
    let again = json!({ "action": "complete", "result": "Another" });
    for who in ["pm", "requester"] {
        refused(world.call(who, "team_run", again.clone()), "waits for a person");
    }
    refused(world.command("tell r0001 Shorter"), "/team reject r0001");
    world.advance(7 * DAY);
    assert_eq!(world.whole_result("r0001"), "First answer");
    assert_eq!((world.woken(), world.posted(NoticeKind::Result).len()), (vec!["web", "pm"], 0));
    world.command("approve r0001").unwrap();
    assert!(world.result().ends_with("is complete.\n\nFirst answer"));
}

#[test]
fn an_orchestrator_gets_its_result_back_and_may_have_work_revised() {
    let mut world = summed_up();
    world.command("reject r0001 Add the prices").unwrap();
    in_order(&world.turn("pm").message, &["First answer", "Add the prices"]);
    world.set("pm", "t0001", "REVISION_REQUESTED").unwrap();
    world.end("pm");
    world.done(1, "With prices");
    in_order(&world.turn("pm").message, &["With prices", "Add the prices"]);
    sum_up(&mut world, "Second answer");
    world.command("approve").unwrap();
    has(world.result(), "Second answer");
}

#[test]
fn an_answer_with_no_tasks_can_be_sent_back_too() {
    let config = with_team(led(json!({})), json!({ "members": { "pm": { "hand_in": "reply" } } }));
    let mut world = begin(approving(config, "result"));
    sum_up(&mut world, "Four");
    world.command("reject r0001 In digits").unwrap();
    world.end_with("pm", "It is 4");
    world.command("approve r0001").unwrap();
    has(world.result(), "It is 4");
}

#[test]
fn with_no_orchestrator_the_last_member_gets_the_feedback_and_commands_after_it_run_again() {
    let stages = json!([plain("a", "web"), plain("b", "api"), { "name": "lint", "run": ["./lint"] }]);
    let mut world = begin(approving(staged(stages), "result"));
    world.work_to_the_end("Old");
    world.print("");
    has(&world.command("reject r0001 Shorter").unwrap(), "back to t0002 (b).");
    in_order(&world.on(2).message, &["Old 2", "Shorter"]);
    assert_eq!(world.work_to_the_end("New"), [2]);
    world.print("");
    assert_eq!(world.view_of("r0001")["proposed"], "New 2");
}

#[test]
fn a_redo_takes_the_result_back_and_a_stop_keeps_its_words() {
    let mut world = summed_up();
    world.command("redo t0001").unwrap();
    refused(world.command("approve r0001"), "Neither");
    world.done(1, "Again");
    sum_up(&mut world, "Second answer");
    world.command("stop r0001").unwrap();
    has(world.result(), "This result was not approved:\nSecond answer");
}

#[test]
fn a_failure_needs_no_approval_and_is_shown_as_one() {
    let gated = json!({ "gates": { "COMPLETED": { "approver": "qa" } }, "max_rounds": 1 });
    let mut world = begin(approving(with_workflow(five_stages(), gated), "result"));
    for _ in 0..2 {
        world.done(1, "Draft");
        world.report("qa", json!({ "status": "REVISION_REQUESTED", "message": "No" }));
    }
    world.failed_with("t0001 (a) was still not good enough");
    in_order(&world.command("status r0001").unwrap(), &["t0001 FAILED", "t0002 CANCELED"]);
    assert_eq!(world.view_of("r0001")["given_up"], 1);
}

#[test]
fn a_run_goes_on_when_the_config_no_longer_asks() {
    let mut world = begin(approving(five_stages(), "plan"));
    world.reconfigure(approving(five_stages(), "result"));
    world.work_to_the_end("Made");
    assert_eq!(world.state(), "WORKING");
    world.reconfigure(five_stages());
    has(world.result(), "Made 5");
}

#[test]
fn the_key_is_read_as_people_write_it_and_a_typo_is_named() {
    for written in [json!("plan"), json!("Plan, result"), json!(["PLAN"])] {
        assert!(begin(with_workflow(five_stages(), json!({ "approve": written }))).wakes.is_empty());
    }
    for wrong in [json!(["plans"]), json!(true)] {
        let config = load(&with_workflow(five_stages(), json!({ "approve": wrong })));
        has(&config.problems()[0].to_string(), "workflow.approve");
    }
}

#[test]
fn whoever_approves_a_result_is_told_what_it_lacks() {
    let mut world = picked(approving(quoting(json!({ "max_failures": 1 })), "result"), &["Acme", "Bolt"]);
    world.fail(4, "Closed");
    world.work_to_the_end("All good");
    in_order(
        world.last(NoticeKind::Question),
        &["Failed, and so missing: t0004 ([quote 1] Acme).", "All good 3"],
    );
}

#[test]
fn a_plan_shows_its_notes_and_is_asked_about_again_when_the_config_changes_its_command() {
    let mut world = planning();
    world.update("pm", "t0001", json!({ "message": "Really do X" })).unwrap();
    world.end("pm");
    has(world.last(NoticeKind::Question), "Note: Really do X");

    let running = |program| approving(staged(json!([{ "name": "a", "run": [program] }])), "plan");
    let mut world = begin(running("./echo"));
    world.restart(running("./deploy"), 0);
    has(world.last(NoticeKind::Question), "runs ./deploy");
}

#[test]
fn feedback_outlasts_a_stop_and_the_orchestrators_answer_to_it_is_passed_on() {
    let mut planned = planning();
    planned.end("pm");
    for mut world in [summed_up(), planned] {
        world.command("reject r0001 Use the other one").unwrap();
        world.command("stop r0001").unwrap();
        world.resume();
        has(&world.turn("pm").message, "Use the other one");
        if world.turn("pm").reason == WakeReason::Plan {
            world.end_with("pm", "Which one do you mean?");
            has(world.last(NoticeKind::Question), "The orchestrator says: Which one do you mean?");
        }
    }
}
