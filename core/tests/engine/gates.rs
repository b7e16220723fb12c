use serde_json::{Value, json};
use troupe_core::{CheckOutcome, Effect, NoticeKind, Severity, WakeReason, calls};

use crate::harness::*;

fn gated(gates: Value) -> World {
    World::running(
        led(json!({ "workflow": { "gates": gates } })),
        json!([task("web"), after("api", &["web"])]),
    )
}

fn completion(gate: Value) -> World {
    gated(json!({ "completed": gate }))
}

#[test]
fn require_result_takes_a_stored_one_or_one_in_the_call() {
    let mut world = completion(json!({ "require_result": true }));
    refused(world.update("web", "t0001", json!({ "status": "COMPLETED", "result": "  " })), "needs a result");
    world.update("web", "t0001", json!({ "result": "Stored" })).unwrap();
    world.report("web", json!({ "status": "COMPLETED" }));
    world.finish("api", "In the call");
    assert_eq!([world.status("t0001"), world.status("t0002")], ["COMPLETED", "COMPLETED"]);
}

#[test]
fn a_named_file_or_document_must_exist() {
    let mut world = completion(json!({ "require_deliverables": true }));
    let with = |item: Value| json!({ "status": "COMPLETED", "deliverables": item });
    let (file, doc) =
        (json!({ "type": "file", "path": "a.html" }), json!({ "type": "doc", "doc_key": "notes" }));
    refused(world.update("web", "t0001", with(json!([]))), "needs a deliverable");
    refused(world.update("web", "t0001", with(file.clone())), "/ws/a.html does not exist");
    refused(
        world.update("web", "t0001", with(json!({ "type": "artifact", "path": "/gone" }))),
        "/gone does not exist",
    );
    refused(world.update("web", "t0001", with(doc.clone())), "notes does not exist");
    refused(world.update("web", "t0001", with(json!({ "type": "url" }))), "\"url\" is required");
    world.store.files.push("/ws/a.html".into());
    world.update("web", "t0001", json!({ "deliverables": file })).unwrap();
    world.store.files.clear();
    refused(world.set("web", "t0001", "COMPLETED"), "/ws/a.html of t0001 does not exist");
    world.store.files.push("/ws/a.html".into());
    world
        .call(
            "web",
            "team_memory",
            json!({ "action": "set", "store": "docs", "key": "notes", "value": "Text" }),
        )
        .unwrap();
    world.report("web", with(doc));
    has(&world.turn("api").message, "Deliverables: /ws/a.html, notes");
}

#[test]
fn an_approver_is_woken_and_dependents_wait() {
    let mut world = completion(json!({ "approver": "qa" }));
    world.finish("web", "Draft");
    assert_eq!([world.status("t0001"), world.status("t0002")], ["IN_REVIEW", "BLOCKED"]);
    assert_eq!(world.turn("qa").reason, WakeReason::Review);
    has(&world.turn("qa").message, "Draft");
    refused(
        world.update("qa", "t0001", json!({ "status": "REVISION_REQUESTED" })),
        "\"message\" is required",
    );
    refused(world.command("approve t0001"), "waits for qa");
    world.report("qa", json!({ "status": "REVISION_REQUESTED", "message": "Add a label" }));
    assert_eq!(world.turn("web").attempt, world.wakes[0].attempt, "a revision continues the session");
    has(&world.turn("web").message, "Add a label");
    world.finish("web", "Final");
    world.finish("qa", "Looks good");
    assert_eq!(world.task("t0001")["result"], "Final");
    assert_eq!(world.woken(), ["web", "qa", "web", "qa", "api"]);
}

#[test]
fn a_silent_approver_is_nudged_and_then_a_person_is_asked() {
    let mut world = completion(json!({ "approver": "orchestrator" }));
    world.finish("web", "Draft");
    world.end("pm");
    world.end("pm");
    assert_eq!(world.status("t0001"), "IN_REVIEW");
    has(world.posted(NoticeKind::Question)[0], "approver could not give it");
    world.command("approve").unwrap();
    assert_eq!(world.woken(), ["web", "pm", "pm", "api"]);
}

#[test]
fn no_model_can_stand_in_for_a_human() {
    let mut world = World::running(
        led(json!({ "workflow": { "gates": { "COMPLETED": { "approver": "Human" } } } })),
        json!([]),
    );
    world
        .call("pm", "team_task", json!({ "action": "create", "tasks": [task("web"), task("api")] }))
        .unwrap();
    world.set("web", "t0001", "COMPLETED").unwrap();
    world.finish("api", "The API");
    for caller in ["web", "pm", "requester"] {
        refused(world.set(caller, "t0001", "COMPLETED"), "waits for a person");
        refused(world.call(caller, "team_run", json!({ "action": "complete", "result": "Done" })), "");
    }
    world.end("web");
    world.end("pm");
    world.advance(DAY);
    assert_eq!((world.wakes.len(), world.posted(NoticeKind::Question).len()), (3, 2));
    refused(world.command("approve"), "Put the id first: t0001, t0002");
    refused(world.command("reject t0001"), "Say what to change");
    world.command("reject t0001 Make it blue").unwrap();
    has(&world.turn("web").message, "Make it blue");
    refused(world.command("approve t001"), "is not a task id");
    refused(world.command("approve t0001"), "does not wait for your approval");
    assert_eq!(world.command("approve").unwrap(), "Approved t0002.");
}

#[test]
fn a_check_names_the_session_that_handed_the_work_in_and_whether_to_leave_its_sandbox() {
    for wanted in [None, Some(true)] {
        let mut world = completion(json!({ "verify": ["make"], "verify_on_host": wanted }));
        let worked_in = world.turn("web").origin.session;
        world.finish("web", "Draft");
        let Some(Effect::Check { session, on_host, .. }) = world.effects.last() else { panic!("no check") };
        assert_eq!((session, *on_host), (&worked_in, wanted));
    }
}

#[test]
fn verify_runs_before_the_approver_and_sends_back_the_end_of_its_output() {
    let mut world =
        completion(json!({ "verify": ["npm", "test"], "verify_timeout": 60, "approver": "human" }));
    world.finish("web", "Draft");
    let Some(Effect::Check { command, agent, timeout_ms, .. }) = world.effects.last() else {
        panic!("no check")
    };
    assert_eq!((command.join(" "), agent.as_str(), *timeout_ms), ("npm test".into(), "at--dev--web", 60_000));
    refused(world.command("approve t0001"), "waits for the verify command");
    let first = world.checks[0].clone();
    world.end_check(CheckOutcome::Failed, &format!("START{}2 failing", "x".repeat(9000)));
    let feedback = world.turn("web").message;
    assert!(feedback.contains("2 failing") && !feedback.contains("START"));
    world.finish("web", "Fixed");
    world.send(calls::check_ended(&first, CheckOutcome::Passed, "")).unwrap();
    assert!(world.posted(NoticeKind::Question).is_empty(), "an old check does not pass new work");
    world.end_check(CheckOutcome::Passed, "");
    world.command("approve").unwrap();
    assert_eq!(world.status("t0002"), "WORKING");
}

#[test]
fn a_check_that_hangs_fails_and_one_that_cannot_start_fails_the_run() {
    let mut world = completion(json!({ "verify": "./check", "verify_timeout": 60 }));
    world.finish("web", "Draft");
    world.advance(65 * SECOND);
    has(&world.turn("web").message, "timed out");
    assert!(world.checks.is_empty());
    world.finish("web", "Again");
    world.end_check(CheckOutcome::NotStarted, "spawn ./check ENOENT");
    has(world.result(), "failed: the verify command could not start (spawn ./check ENOENT)");
}

#[test]
fn the_approvers_own_work_still_has_to_pass_verify() {
    let mut world = completion(json!({ "verify": "./check", "approver": "web" }));
    world.finish("web", "Mine");
    refused(world.set("web", "t0001", "COMPLETED"), "waits for the verify command");
    world.end_check(CheckOutcome::Passed, "");
    assert_eq!(world.status("t0001"), "COMPLETED");
}

#[test]
fn only_the_reviewer_reopens_completed_work_and_only_when_nothing_builds_on_it() {
    let mut world = gated(json!({ "REVISION_REQUESTED": { "reviewer": "api" } }));
    world.create("requester", json!({ "assign_to": "pm" })).unwrap();
    world.finish("web", "Draft");
    refused(world.set("pm", "t0001", "REVISION_REQUESTED"), "Only the reviewer, api, may");
    refused(world.set("api", "t0001", "REVISION_REQUESTED"), "while t0002 build on it");
    world.set("api", "t0002", "COMPLETED").unwrap();
    assert_eq!(world.set("api", "t0001", "REVISION_REQUESTED").unwrap()["revision_count"], 1);
    assert_eq!(world.turn("web").reason, WakeReason::Revision);
}

#[test]
fn any_peer_may_ask_for_a_revision() {
    let mut world = World::running(peers(json!({})), json!([task("web"), task("qa")]));
    world.finish("web", "Draft");
    assert_eq!(world.set("qa", "t0001", "REVISION_REQUESTED").unwrap()["status"], "WORKING");
}

#[test]
fn other_statuses_can_be_gated_too() {
    let gates = json!({ "FAILED": { "require_result": true }, "CANCELED": { "approver": "pm" } });
    let mut world = World::with(load(&led(json!({ "workflow": { "gates": gates } }))));
    world.start(json!([task("web")]));
    refused(world.set("web", "t0001", "FAILED"), "needs a result");
    refused(world.set("requester", "t0001", "CANCELED"), "only pm may");
}

#[test]
fn a_gate_on_a_status_that_troupe_sets_unasked_is_warned_of_and_its_team_runs() {
    for status in ["PENDING", "WORKING", "INPUT_REQUIRED", "FAILED", "CANCELED"] {
        let with = |gate: Value| load(&led(json!({ "workflow": { "gates": { status: gate } } })));
        assert_eq!(with(json!({ "require_result": false })).problems(), []);
        for gate in [json!({ "approver": "qa" }), json!({ "require_deliverables": true })] {
            let config = with(gate);
            let [problem] = config.problems() else { panic!("{:?}", config.problems()) };
            assert_eq!(problem.severity, Severity::Warning);
            has(&problem.to_string(), &format!("gates.{status}: Troupe itself sets {status} when"));
            let mut world = World::with(config);
            world.start(json!([task("web")]));
            assert_eq!(world.woken(), ["web"]);
        }
    }
}

#[test]
fn the_workspace_is_no_deliverable_by_any_spelling() {
    let mut world = completion(json!({ "require_deliverables": true }));
    for path in [".", "./", "src/..", "..", "../ws", "/ws", "/ws/", "//ws/./", "/"] {
        let item = json!({ "status": "COMPLETED", "deliverables": { "type": "file", "path": path } });
        refused(world.update("web", "t0001", item), "is your whole folder, or one above it");
    }
}

#[test]
fn a_run_with_no_tasks_is_complete_only_if_the_orchestrators_word_would_pass_the_gate() {
    for (gate, passes) in [
        (json!({ "approver": "human" }), false),
        (json!({ "approver": "qa" }), false),
        (json!({ "reviewer": "qa" }), false),
        (json!({ "verify": ["make"] }), false),
        (json!({ "require_deliverables": true }), false),
        (json!({ "require_result": true }), true),
        (json!({ "approver": "orchestrator" }), true),
    ] {
        let mut world =
            World::running(led(json!({ "workflow": { "gates": { "COMPLETED": gate } } })), json!([]));
        assert_eq!(world.turn("pm").message.contains("needs no tasks"), passes);
        let complete = json!({ "action": "complete", "result": "The refund is sent" });
        if gate["require_result"].is_null() {
            refused(world.call("requester", "team_run", complete.clone()), "must pass its gate");
        }
        assert_eq!(world.call("pm", "team_run", complete.clone()).is_ok(), passes);
        if !passes {
            world.create("pm", json!({ "assign_to": "web" })).unwrap();
            world.set("pm", "t0001", "CANCELED").unwrap();
            assert_eq!(world.call("pm", "team_run", complete).unwrap()["status"], "CANCELED");
        }
    }
}
