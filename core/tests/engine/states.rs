//! Every pair of states, asked for by every kind of caller.

use serde_json::json;

use crate::harness::*;

const STATES: [&str; 9] = [
    "BLOCKED",
    "PENDING",
    "WORKING",
    "INPUT_REQUIRED",
    "IN_REVIEW",
    "REVISION_REQUESTED",
    "COMPLETED",
    "FAILED",
    "CANCELED",
];
/// The assignee, the orchestrator, the requester, the creator, the approver and a bystander.
const CALLERS: [&str; 6] = ["web", "pm", "requester", "lead", "qa", "api"];
const MANAGERS: &[&str] = &["pm", "requester", "lead"];
const TASK: &str = "t0005";

fn allowed(from: &str, to: &str) -> &'static [&'static str] {
    match (from, to) {
        (
            "BLOCKED" | "PENDING" | "WORKING" | "INPUT_REQUIRED" | "IN_REVIEW" | "REVISION_REQUESTED",
            "CANCELED",
        ) => MANAGERS,
        ("PENDING" | "REVISION_REQUESTED", "WORKING") => &["web"],
        ("WORKING", "COMPLETED" | "IN_REVIEW" | "FAILED" | "INPUT_REQUIRED") => &["web"],
        ("INPUT_REQUIRED", "WORKING" | "FAILED") => &["web", "pm", "requester", "lead"],
        ("IN_REVIEW", "COMPLETED" | "REVISION_REQUESTED") => &["qa"],
        ("COMPLETED", "REVISION_REQUESTED") => &["pm", "requester"],
        ("FAILED", "PENDING") => MANAGERS,
        _ => &[],
    }
}

/// Everyone is in a turn, and TASK, which lead created for web, is in `state`.
fn world_with(state: &str) -> World {
    let lead = json!({ "role": "Delegates", "can_delegate": true });
    let gates = json!({ "COMPLETED": { "approver": "qa" } });
    let mut world = World::running(
        led(json!({ "members": { "lead": lead }, "workflow": { "gates": gates } })),
        json!([]),
    );
    let plan = ["web", "lead", "qa", "api"].map(task);
    world.call("pm", "team_task", json!({ "action": "create", "tasks": plan })).unwrap();
    world
        .create("lead", json!({ "assign_to": "web", "depends_on": (state == "BLOCKED").then_some("t0001") }))
        .unwrap();
    let steps: &[(&str, &str)] = match state {
        "BLOCKED" | "PENDING" => &[],
        "WORKING" => &[("web", "WORKING")],
        "CANCELED" => &[("pm", "CANCELED")],
        "INPUT_REQUIRED" | "FAILED" => &[("web", "WORKING"), ("web", state)],
        "IN_REVIEW" => &[("web", "WORKING"), ("web", "COMPLETED")],
        _ => &[("web", "WORKING"), ("web", "COMPLETED"), ("qa", state)],
    };
    for (who, status) in steps {
        world.set(who, TASK, status).unwrap();
    }
    assert_eq!(world.status(TASK), state);
    world
}

#[test]
fn each_move_is_open_to_exactly_its_parties() {
    for from in STATES {
        for to in STATES {
            for caller in CALLERS {
                let mut world = world_with(from);
                let reply = world.set(caller, TASK, to);
                let may = allowed(from, to).contains(&caller);
                assert_eq!(reply.is_ok(), may, "{caller}: {from} to {to}: {reply:?}");
                let expected = match (may, from, to) {
                    (false, ..) => from,
                    (true, "WORKING", "COMPLETED") => "IN_REVIEW",
                    (true, ..) => to,
                };
                assert_eq!(world.status(TASK), expected, "{caller}: {from} to {to}");
            }
        }
    }
}

#[test]
fn a_refused_move_says_what_to_do() {
    refused(world_with("PENDING").set("web", TASK, "COMPLETED"), "You can ask for: WORKING, CANCELED");
    refused(world_with("BLOCKED").set("web", TASK, "WORKING"), "It waits for t0001 (web, WORKING)");
    refused(world_with("WORKING").set("web", TASK, "WORKING"), "is already WORKING");
    refused(world_with("WORKING").set("api", TASK, "COMPLETED"), "Only its assignee, web, may");
    refused(world_with("IN_REVIEW").set("web", TASK, "COMPLETED"), "waits for qa to approve");
    refused(world_with("FAILED").set("pm", TASK, "CANCELED"), "leave it FAILED and end your turn");
}

#[test]
fn reassigning_is_for_managers_and_for_tasks_that_are_not_handed_in() {
    for state in STATES {
        for caller in CALLERS {
            let mut world = world_with(state);
            let reply = world.update(caller, TASK, json!({ "assign_to": "api" }));
            let may = MANAGERS.contains(&caller) && !["IN_REVIEW", "COMPLETED", "CANCELED"].contains(&state);
            assert_eq!(reply.is_ok(), may, "{caller} in {state}: {reply:?}");
            assert_eq!(world.task(TASK)["assigned_to"], if may { "api" } else { "web" });
        }
    }
}

#[test]
fn only_the_assignee_writes_a_result_and_only_before_handing_in() {
    for state in STATES {
        for caller in CALLERS {
            let mut world = world_with(state);
            let may = caller == "web" && ["WORKING", "INPUT_REQUIRED"].contains(&state);
            let reply = world.update(caller, TASK, json!({ "result": "mine" }));
            assert_eq!(reply.is_ok(), may, "{caller} in {state}: {reply:?}");
            assert_eq!(world.task(TASK)["result"] == "mine", may);
        }
    }
}
