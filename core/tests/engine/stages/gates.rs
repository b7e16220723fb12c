use serde_json::{Value, json};
use troupe_core::{CheckOutcome, NoticeKind, WakeReason};

use super::play::*;

fn by_person() -> Value {
    json!({ "gate": { "approver": "human" } })
}

#[test]
fn a_stages_gate_replaces_only_the_keys_that_it_has() {
    let own = json!({ "gate": { "verify": ["lint"], "require_result": false } });
    let config = staged(json!([plain("a", "web"), stage("b", "web", own), stage("c", "web", by_person())]));
    let gate = json!({ "verify": ["test"], "approver": "qa", "require_result": true });
    let mut world = begin(with_workflow(config, json!({ "gates": { "COMPLETED": gate } })));
    for (task, program) in [(1, "test"), (2, "lint"), (3, "test")] {
        let fields = json!({ "deliverables": [{ "type": "url", "url": "https://example.org" }] });
        if let Err(why) = world.submit(task, fields) {
            assert!(task != 2 && why.contains("needs a result"), "{task}: {why}");
            world.done(task, "Work");
        }
        assert_eq!(world.check()["command"], json!([program]));
        world.print("ok");
        if task < 3 {
            assert_eq!((world.on(task).member.as_str(), world.on(task).reason), ("qa", WakeReason::Review));
            world.done(task, "Fine");
        }
    }
    world.command("approve t0003").unwrap();
    assert_eq!(world.status("r0001"), "COMPLETED");
}

#[test]
fn nothing_starts_on_work_that_has_not_passed_its_gate() {
    let gate = json!({ "gate": { "verify": ["test"], "approver": "human" } });
    let mut world = picked(staged(json!([merged(pick(), gate), quote(json!({}))])), &["Acme"]);
    world.end_check(CheckOutcome::Failed, "1 failed");
    refused(world.submit(1, json!({})), "output");
    world.put_out(1, json!({ "vendors": ["Bolt"] }));
    world.print("ok");
    world.command("reject t0001 Not Bolt").unwrap();
    has(&world.on(1).message, "Not Bolt");
    world.put_out(1, json!({ "vendors": ["Core"] }));
    world.print("ok");
    assert!(world.busy().is_empty());
    world.command("approve t0001").unwrap();
    has(&world.on(3).message, "Ask Core.");
}

#[test]
fn of_two_requests_an_answer_must_name_one() {
    let beside = merged(by_person(), json!({ "depends_on": [] }));
    let mut world = begin(staged(json!([stage("a", "web", by_person()), stage("b", "api", beside)])));
    world.done(1, "One");
    world.done(2, "Two");
    in_order(&world.posted(NoticeKind::Question).concat(), &["approve t0001", "approve t0002"]);
    for line in ["approve", "reject Too long"] {
        refused(world.command(line), "t0001, t0002");
    }
    in_order(&world.command("approve r0001").unwrap_err(), &["approve t0001", "approve t0002"]);
    world.command("approve t0002").unwrap();
    assert_eq!([world.status("t0001"), world.status("t0002")], ["IN_REVIEW", "COMPLETED"]);
}

#[test]
fn each_item_passes_the_gate_and_the_whole_does_not_again() {
    let mut world = picked(
        staged(json!([pick(), quote(merged(by_person(), json!({ "max_parallel": 1 })))])),
        &["Acme", "Bolt"],
    );
    world.done(3, "Five");
    world.done(4, "Six");
    world.command("reject t0003 In euros").unwrap();
    world.command("approve t0004").unwrap();
    in_order(&world.on(3).message, &["Ask Acme.", "In euros"]);
    world.done(3, "Five euros");
    world.command("approve t0003").unwrap();
    in_order(world.result(), &["Five euros", "Six"]);
}

#[test]
fn a_member_who_approves_an_item_is_told_what_was_asked() {
    let mut world =
        picked(staged(json!([pick(), quote(json!({ "gate": { "approver": "qa" } }))])), &["Acme"]);
    world.done(3, "Five");
    in_order(&world.on(3).message, &["Ask Acme.", "Five"]);
    world.done(3, "Fine");
    has(world.result(), "Five");
}

#[test]
fn a_command_that_a_gate_stops_fails_and_is_not_run_again() {
    let stops: [(_, fn(&mut World)); 3] = [
        (json!({ "approver": "human" }), |world| drop(world.command("reject t0001 Too big").unwrap())),
        (json!({ "verify": ["test"] }), |world| world.end_check(CheckOutcome::Failed, "Too big")),
        (json!({ "approver": "qa" }), |world| {
            world.submit(1, json!({ "status": "REVISION_REQUESTED", "message": "Too big" })).unwrap();
        }),
    ];
    for (gate, stop) in stops {
        let mut world = begin(staged(json!([{ "name": "pack", "run": ["tar"], "gate": gate }])));
        world.print("Packed");
        stop(&mut world);
        world.failed_with("Too big");
        assert_eq!(world.commands_started(), 1);
    }
}

#[test]
fn the_teams_demands_on_members_do_not_apply_to_commands() {
    let gates = json!({ "gates": { "COMPLETED": { "require_result": true, "require_deliverables": true } } });
    let mut world = begin(with_workflow(staged(json!([{ "name": "pack", "run": ["tar"] }])), gates));
    world.print("");
    assert_eq!(world.status("r0001"), "COMPLETED");
}

#[test]
fn whoever_approves_a_command_is_told_which_it_was() {
    let ran = |approver| {
        let mut world = begin(staged(
            json!([{ "name": "pack", "run": ["tar", "cf"], "gate": { "approver": approver } }]),
        ));
        world.print("");
        world
    };
    has(&ran("qa").on(1).message, "tar cf");
    has(ran("human").last(NoticeKind::Question), "tar cf");
}

#[test]
fn a_command_in_review_is_not_run_again_after_a_restart() {
    for gate in [json!({ "approver": "human" }), json!({ "verify": ["test"] })] {
        let config = staged(json!([{ "name": "pack", "run": ["tar"], "gate": gate }]));
        let mut world = begin(config.clone());
        world.print("Packed");
        world.restart(config, DAY);
        if world.checks.is_empty() {
            drop(world.command("approve t0001").unwrap())
        } else {
            world.print("ok")
        }
        assert_eq!((world.result(), world.commands_started()), ("dev r0001 is complete.\n\nPacked", 1));
    }
}

#[test]
fn a_command_that_ended_is_not_run_again_for_a_resume_of_its_approval() {
    let mut world =
        begin(staged(json!([{ "name": "pack", "run": ["tar"], "gate": { "approver": "human" } }])));
    world.print("Packed");
    world.command("stop dev").unwrap();
    world.resume();
    assert_eq!(world.commands_started(), 1);
}

#[test]
fn a_gate_that_the_config_gains_holds_for_work_under_way() {
    let mut world = begin(staged(json!([plain("a", "web")])));
    world.reconfigure(staged(json!([stage("a", "web", by_person())])));
    world.done(1, "Work");
    assert_eq!(world.status("t0001"), "IN_REVIEW");
}

#[test]
fn a_gate_is_not_lost_when_its_stage_is_renamed() {
    let mut world = begin(staged(json!([stage("a", "web", by_person())])));
    world.reconfigure(staged(json!([stage("b", "web", by_person())])));
    if world.busy() == [1] {
        drop(world.submit(1, json!({ "result": "Work" })));
    }
    assert_ne!(world.status("t0001"), "COMPLETED");
}

#[test]
fn an_orchestrator_cannot_complete_the_run_past_a_stages_gate() {
    let mut world = begin(led(template(json!([plain("a", "pm"), stage("b", "web", by_person())]))));
    let complete = json!({ "action": "complete", "result": "All done" });
    world.call("pm", "team_run", complete.clone()).unwrap_err();
    world.done(1, "Plan");
    world.done(2, "Work");
    world.set("pm", "t0002", "COMPLETED").unwrap_err();
    world.call("pm", "team_run", complete).unwrap_err();
    assert_eq!(world.status("t0002"), "IN_REVIEW");
}

#[test]
fn verify_waits_for_a_command_in_the_same_workspace() {
    let checked = stage("build", "web", json!({ "depends_on": [], "gate": { "verify": ["test"] } }));
    let mut world = begin(staged(json!([{ "name": "make", "run": ["make"], "role": "web" }, checked])));
    if world.busy() == [2] {
        world.done(2, "Built");
    }
    assert_eq!(world.checks.len(), 1);
    world.print("Made");
    if world.busy() == [2] {
        world.done(2, "Built");
    }
    assert_eq!(world.check()["command"], json!(["test"]));
}
