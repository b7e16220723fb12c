//! How runs end, what the requester hears, budgets, and resuming.

use serde_json::json;
use troupe_core::{Effect, NoticeKind, TurnOutcome, WakeReason};

use crate::harness::*;

#[test]
fn a_peer_run_starts_with_the_goal_and_ends_with_its_last_results() {
    let mut world = World::running(peers(json!({})), json!([]));
    assert_eq!(world.task("t0001")["description"], "Build the login");
    world.create("web", json!({ "required_skills": "api", "depends_on": "t0001" })).unwrap();
    world.finish("web", "A draft");
    world.finish("api", "The whole login");
    assert_eq!(world.result(), "dev r0001 is complete.\n\nThe whole login");
    let Some(Effect::Notify { to, .. }) = world.effects.last() else { panic!("no notice") };
    assert_eq!(*to, requester());
}

#[test]
fn an_orchestrator_can_answer_without_tasks() {
    let mut world = World::running(led(json!({})), json!([]));
    refused(world.call("pm", "team_run", json!({ "action": "complete" })), "has no tasks");
    world.call("pm", "team_run", json!({ "action": "complete", "result": "It exists already" })).unwrap();
    has(world.result(), "complete.\n\nIt exists already");
}

#[test]
fn a_failure_goes_to_the_orchestrator_and_can_be_retried_elsewhere() {
    let mut world = World::running(led(json!({})), json!([task("api"), after("web", &["api"])]));
    world.report("api", json!({ "status": "FAILED", "message": "No database" }));
    assert_eq!((world.turn("pm").reason, world.status("t0002")), (WakeReason::Decide, "BLOCKED".into()));
    has(&world.turn("pm").message, "FAILED: No database");
    world
        .update("pm", "t0001", json!({ "status": "PENDING", "assign_to": "qa", "message": "Use SQLite" }))
        .unwrap();
    world.end("pm");
    ["No database", "Use SQLite"].into_iter().for_each(|words| has(&world.turn("qa").message, words));
    world.finish("qa", "Stored");
    world.finish("web", "Shown");
    world.call("pm", "team_run", json!({ "action": "complete" })).unwrap();
    assert_eq!(world.status("r0001"), "COMPLETED");
}

#[test]
fn an_unrepaired_failure_fails_the_run_whatever_the_orchestrator_says() {
    let mut world = World::running(led(json!({})), json!([task("api"), after("web", &["api"]), task("qa")]));
    world.report("api", json!({ "status": "FAILED", "message": "No database" }));
    world.end("pm");
    assert_eq!([world.status("t0001"), world.status("t0002")], ["CANCELED", "CANCELED"]);
    world.finish("qa", "Tested");
    let reply =
        world.call("pm", "team_run", json!({ "action": "complete", "result": "All is well" })).unwrap();
    assert_eq!(reply["status"], "FAILED");
    has(
        world.result(),
        "dev r0001 failed: t0001 (Work for api) failed: No database.\n1 of 3 tasks completed.",
    );
}

#[test]
fn a_peer_failure_can_be_retried_while_the_run_lasts_and_then_fails_it() {
    let mut world =
        World::running(peers(json!({})), json!([task("api"), after("web", &["api"]), task("qa")]));
    world.report("api", json!({ "status": "FAILED", "message": "Flaky" }));
    world.set("requester", "t0001", "PENDING").unwrap();
    world.report("api", json!({ "status": "FAILED", "message": "Broken" }));
    assert_eq!([world.status("r0001"), world.status("t0002")], ["WORKING", "BLOCKED"]);
    world.finish("qa", "Tested");
    assert_eq!(
        [world.status("r0001"), world.status("t0001"), world.status("t0002")],
        ["FAILED", "FAILED", "CANCELED"]
    );
}

#[test]
fn a_run_whose_tasks_were_all_canceled_is_not_complete() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world.set("requester", "t0001", "CANCELED").unwrap();
    assert_eq!(world.status("r0001"), "CANCELED");
}

#[test]
fn an_orchestrator_that_keeps_adding_work_runs_out_of_rounds() {
    let mut world = World::running(led(json!({ "workflow": { "max_rounds": 2 } })), json!([task("web")]));
    for _ in 0..2 {
        world.finish("web", "Done");
        world.create("pm", json!({ "assign_to": "web" })).unwrap();
        world.end("pm");
    }
    world.finish("web", "Done");
    refused(world.create("pm", json!({})), "max_rounds is 2");
    world.end("pm");
    assert_eq!(world.status("r0001"), "COMPLETED");
}

#[test]
fn stop_aborts_every_turn_of_every_run() {
    let mut world = World::running(led(json!({})), json!([task("web"), task("api"), after("qa", &["web"])]));
    world.start(json!([]));
    assert_eq!(world.command("stop DEV").unwrap(), "Stopped r0001, r0002, and canceled 3 tasks.");
    assert!(world.running.is_empty());
    assert_eq!(world.engine.next_deadline(), None);
    refused(world.command("stop dev"), "no run under way");
    refused(world.command("stop dve"), "Known: dev");
    refused(world.command("stauts"), "Did you mean \"status\"?");
}

#[test]
fn notify_sets_how_much_the_chat_hears() {
    let heard = |level: &str| {
        let mut world = World::running(led(json!({ "notify": level })), json!([]));
        world
            .call(
                "pm",
                "team_task",
                json!({ "action": "create", "tasks": [task("api"), after("web", &["api"])] }),
            )
            .unwrap();
        world.end("pm");
        world.finish("api", "One");
        world.finish("web", "Two");
        world.end("pm");
        assert_eq!((world.wakes.len(), world.posted(NoticeKind::Result).len()), (4, 1));
        world.posted(NoticeKind::Progress).join("\n")
    };
    assert_eq!(heard("result"), "");
    assert_eq!(
        heard("milestones"),
        "dev r0001: Plan:\n- t0001: Work for api (api)\n- t0002: Work for web (web), after t0001"
    );
    has(&heard("all"), "dev r0001: api finished t0001 (Work for api). web started t0002 (Work for web).");
}

#[test]
fn the_turn_budget_is_checked_before_each_wake_and_lets_paid_turns_finish() {
    let budget = json!({ "workflow": { "budget": { "max_turns": 2 } } });
    let mut world = World::running(peers(budget), json!([task("web"), task("api"), task("qa")]));
    world.finish("web", "One");
    assert_eq!(world.status("r0001"), "WORKING");
    world.finish("api", "Two");
    assert_eq!(world.woken(), ["web", "api"]);
    has(world.result(), "canceled: its budget is spent: 2 turns used, and workflow.budget.max_turns is 2");
}

#[test]
fn the_token_budget_counts_each_turn_once() {
    let mut world = World::running(
        peers(json!({ "workflow": { "budget": { "max_tokens": 1000 } } })),
        json!([task("web")]),
    );
    let first = world.turn("web");
    world.end_turn(&first, TurnOutcome::Ok, "", 900);
    world.end_turn(&first, TurnOutcome::Ok, "", 900);
    has(&world.command("status dev").unwrap(), "Used: web 2 turns and 900 tokens.");
    world.end("web");
    has(world.result(), "1000 tokens used");
    assert_eq!(world.wakes.len(), 2);
}

#[test]
fn a_budget_that_leaves_out_only_the_wrap_up_still_completes() {
    let mut world =
        World::running(led(json!({ "workflow": { "budget": { "max_turns": 1 } } })), json!([task("web")]));
    world.finish("web", "The form");
    assert_eq!(world.result(), "dev r0001 is complete.\n\nThe form");
}

#[test]
fn resume_keeps_completed_tasks_and_leaves_out_dropped_ones() {
    let mut world = World::running(led(json!({})), json!([after("web", &["api"]), task("api"), task("qa")]));
    world.finish("api", "The schema");
    world.set("requester", "t0003", "CANCELED").unwrap();
    refused(world.command("resume r0001"), "still working");
    world.command("stop dev").unwrap();
    world.wakes.clear();
    assert_eq!(world.command("resume r0001").unwrap(), "Resumed r0001 as r0002, keeping 1 completed task.");
    refused(world.command("resume r0001"), "already been resumed, as r0002");
    has(&world.turn("web").message, "The schema");
    world.finish("web", "The form");
    world.end("pm");
    assert_eq!(world.woken(), ["web", "pm"]);
    assert_eq!([world.status("r0001"), world.status("r0002")], ["CANCELED", "COMPLETED"]);
    refused(world.command("resume r0002"), "nothing to resume");
    refused(world.command("resume r0001"), "already been resumed, as r0002");
    has(&world.command("status r0002").unwrap(), "\n\nThe form");
}

#[test]
fn resuming_a_failed_run_tells_the_member_what_went_wrong() {
    let mut world = World::running(peers(json!({})), json!([task("api")]));
    world.report("api", json!({ "status": "FAILED", "message": "No database" }));
    world.command("resume r0001").unwrap();
    has(&world.turn("api").message, "An earlier run failed here: No database");
}

#[test]
fn retrying_and_then_cancelling_does_not_hide_a_failure() {
    let mut world = World::running(led(json!({})), json!([task("api"), task("web")]));
    world.finish("web", "The form");
    world.report("api", json!({ "status": "FAILED", "message": "No database" }));
    world.set("pm", "t0001", "PENDING").unwrap();
    world.set("pm", "t0001", "CANCELED").unwrap();
    world.call("pm", "team_run", json!({ "action": "complete", "result": "All good" })).unwrap();
    has(world.result(), "failed: t0001 (Work for api) failed: No database");
}

#[test]
fn replacing_failed_tasks_with_new_ones_costs_a_round_each_turn() {
    let mut world = World::running(led(json!({ "workflow": { "max_rounds": 2 } })), json!([task("api")]));
    for _ in 0..2 {
        world.report("api", json!({ "status": "FAILED" }));
        world.create("pm", json!({ "assign_to": "api" })).unwrap();
        world.create("pm", json!({ "assign_to": "web" })).unwrap();
        world.end("pm");
    }
    world.report("api", json!({ "status": "FAILED" }));
    refused(world.create("pm", json!({ "assign_to": "api" })), "max_rounds is 2");
}

#[test]
fn the_orchestrators_last_words_are_delivered_when_no_task_has_a_result() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    world.report("web", json!({ "status": "COMPLETED" }));
    world.end_turn(&world.turn("pm"), TurnOutcome::Ok, "It is 42", 1);
    assert_eq!(world.result(), "dev r0001 is complete.\n\nIt is 42");
}

#[test]
fn a_result_that_was_revised_after_its_dependents_is_delivered_too() {
    let mut world = World::running(led(json!({})), json!([task("api"), after("web", &["api"])]));
    world.finish("api", "First API");
    world.finish("web", "The form");
    world.set("pm", "t0001", "REVISION_REQUESTED").unwrap();
    world.end("pm");
    world.advance(SECOND);
    world.finish("api", "Second API");
    world.end("pm");
    ["Second API", "The form"].into_iter().for_each(|words| has(world.result(), words));
}

#[test]
fn a_long_digest_keeps_the_failures() {
    let work = json!({ "description": "Page", "assign_to": "web" });
    let mut world = World::running(led(json!({})), vec![work; 70].into());
    world.report("web", json!({ "status": "FAILED", "message": "No fonts" }));
    world.end("pm");
    (1..70).for_each(|_| world.finish("web", "Done"));
    has(&world.turn("pm").message, "by web: FAILED\nNo fonts");
}
