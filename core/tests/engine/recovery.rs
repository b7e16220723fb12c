//! Restarts, lost posts, compaction and config edits.

use serde_json::json;
use troupe_core::{CheckOutcome, Effect, NoticeKind, Request, WakeReason, calls};

use crate::harness::*;

#[test]
fn a_restart_wakes_what_was_interrupted_and_nothing_else() {
    let config = led(json!({ "workflow": { "max_attempts": 1 } }));
    let mut world = World::running(config.clone(), json!([task("api"), after("web", &["api"]), task("qa")]));
    world.finish("api", "The schema");
    world.set("qa", "t0003", "COMPLETED").unwrap();
    let old = world.turn("web");
    world.wakes.clear();
    world.restart(config.clone(), DAY);
    assert_eq!(world.woken(), ["web"]);
    ["The schema", "the gateway restarted"]
        .into_iter()
        .for_each(|words| has(&world.turn("web").message, words));
    refused(
        world.call_from(
            &old.origin,
            "team_task",
            json!({ "action": "update", "task_id": "t0002", "status": "FAILED" }),
        ),
        "replaced",
    );
    world.end_turn(&old, troupe_core::TurnOutcome::Error, "aborted", 0);
    world.finish("web", "The form");
    world.restart(config.clone(), 0);
    assert_eq!(world.turn("pm").reason, WakeReason::WrapUp);
    world.call("pm", "team_run", json!({ "action": "complete", "result": "Done" })).unwrap();
    world.restart(config, 0);
    assert_eq!(world.woken(), ["web", "pm", "pm"]);
    has(world.result(), "complete");
}

#[test]
fn a_back_off_and_a_check_survive_a_restart() {
    let config = peers(json!({ "workflow": { "gates": { "COMPLETED": { "verify": "./check" } } } }));
    let mut world = World::running(config.clone(), json!([task("web"), task("api")]));
    world.crash("web");
    world.finish("api", "Done");
    world.advance(4 * SECOND);
    world.restart(config, DAY);
    world.end_check(CheckOutcome::Passed, "");
    assert_eq!(world.status("t0002"), "COMPLETED");
    assert_eq!(world.engine.next_deadline(), Some(world.now.plus(6 * SECOND)));
}

#[test]
fn an_unconfirmed_result_is_sent_again_under_the_same_id_until_it_arrives() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world.confirms = false;
    world.finish("web", "Done");
    world.restart(peers(json!({})), 0);
    let Some(Effect::Notify { id, .. }) = world.effects.last().cloned() else { panic!("no notice") };
    world.send(calls::notice_ended(&id, Some("offline"))).unwrap();
    world.advance(10 * SECOND);
    let tries = world.effects[1..].iter().map(|effect| match effect {
        Effect::Notify { id, failures, .. } => (id, *failures),
        other => panic!("{other:?}"),
    });
    assert_eq!(tries.collect::<Vec<_>>(), [(&id, None), (&id, None), (&id, Some(1))]);
    world.send(calls::notice_ended(&id, None)).unwrap();
    world.restart(peers(json!({})), 0);
    world.advance(DAY);
    assert_eq!(world.posted(NoticeKind::Result).len(), 3);
}

#[test]
fn team_state_is_in_the_system_prompt_which_compaction_leaves_alone() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    for part in [
        "You are web in team dev, run r0001",
        "Front end",
        "Build the login",
        "Work for web",
        "## Task t0001",
        "Hand in with team_task update",
    ] {
        has(&world.turn("web").system, part);
    }
    has(
        &world.send(calls::context(&requester())).unwrap().to_string(),
        "Team dev, run r0001: Build the login",
    );
    let mut other = requester();
    other.session = Some("agent:main:other".into());
    assert_eq!(world.send(calls::context(&other)).unwrap(), json!({}));
}

#[test]
fn a_removed_members_tasks_are_routed_again() {
    let styled = json!({ "name": "style", "description": "Style", "required_skills": "css" });
    let mut world = World::running(led(json!({})), json!([styled, after("web", &["style"])]));
    world.reconfigure(led(json!({ "members": { "web": null } })));
    assert_eq!(world.aborted, ["dev/web"]);
    world.finish("qa", "Styled");
    assert_eq!(world.turn("pm").task.as_deref(), Some("t0002"));
}

#[test]
fn completed_work_of_a_removed_member_is_revised_by_another() {
    let mut world = World::running(led(json!({ "routing": { "fallback": "reject" } })), json!([task("web")]));
    world.finish("web", "Draft");
    world.restart(led(json!({ "routing": { "fallback": "reject" }, "members": { "web": null } })), 0);
    assert_eq!(world.set("pm", "t0001", "REVISION_REQUESTED").unwrap()["assigned_to"], "api");
}

#[test]
fn a_removed_team_ends_its_runs_and_can_resume_them() {
    for config in [json!({}), json!({ "teams": { "other": {} }, "turns": { "mdoe": "single" } })] {
        let mut world = World::running(led(json!({})), json!([task("web")]));
        world.restart(config, 0);
        has(world.result(), "was removed");
        assert!(world.running.is_empty());
        world.reconfigure(led(json!({})));
        world.command("resume r0001").unwrap();
        assert_eq!(world.running.len(), 1);
    }
}

#[test]
fn a_new_orchestrator_or_approver_takes_over() {
    let with = |lead: &str, approver: &str| {
        led(
            json!({ "orchestrator": lead, "workflow": { "gates": { "COMPLETED": { "approver": approver } } } }),
        )
    };
    let mut world = World::running(with("pm", "qa"), json!([]));
    world.reconfigure(with("api", "qa"));
    assert_eq!((world.turn("api").reason, world.running.len()), (WakeReason::Plan, 1));
    world.create("api", json!({ "assign_to": "web" })).unwrap();
    world.finish("web", "Draft");
    world.reconfigure(with("api", "pm"));
    refused(world.set("qa", "t0001", "COMPLETED"), "");
    world.finish("pm", "Good");
    assert_eq!(world.status("t0001"), "COMPLETED");
}

#[test]
fn a_question_for_a_removed_orchestrator_goes_to_the_requester() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    world.report("web", json!({ "status": "INPUT_REQUIRED", "message": "Which?" }));
    world.reconfigure(peers(json!({})));
    assert_eq!((world.posted(NoticeKind::Question).len(), world.running.len()), (1, 0));
}

#[test]
fn a_clock_that_steps_back_moves_no_deadline_nearer() {
    let mut world = World::running(peers(json!({ "workflow": { "timeout": 100 } })), json!([task("web")]));
    world.advance(40 * SECOND);
    world.now.0 -= DAY;
    world.send(Request::Tick).unwrap();
    assert_eq!(world.engine.next_deadline(), Some(world.now.plus(60 * SECOND)));
}

#[test]
fn work_that_is_rerouted_to_its_approver_still_needs_approval() {
    let gates = json!({ "workflow": { "gates": { "COMPLETED": { "approver": "orchestrator" } } } });
    let mut world = World::running(led(gates.clone()), json!([task("web")]));
    world.finish("web", "Junk");
    world.restart(led(merged(gates, json!({ "members": { "web": null } }))), 0);
    assert_eq!((world.status("t0001"), world.turn("pm").reason), ("IN_REVIEW".into(), WakeReason::Review));
}

#[test]
fn an_undelivered_question_is_dropped_once_it_is_answered() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world.confirms = false;
    world.report("web", json!({ "status": "INPUT_REQUIRED", "message": "Which?" }));
    world.restart(peers(json!({})), 0);
    world.command("answer This").unwrap();
    world.restart(peers(json!({})), 0);
    assert_eq!(world.posted(NoticeKind::Question).len(), 2);
}
