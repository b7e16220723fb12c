//! An error in the config makes a run stand still. It ends none.

use serde_json::{Value, json};
use troupe_core::{CheckOutcome, NoticeKind, calls};

use crate::harness::*;

fn checked() -> Value {
    peers(
        json!({ "workflow": { "timeout": 100, "gates": { "COMPLETED": { "verify": ["make"], "approver": "human" } } } }),
    )
}

fn with_typo() -> Value {
    merged(checked(), json!({ "teams": { "dev": { "notfy": "all" } } }))
}

#[test]
fn turns_checks_questions_and_deadlines_wait_for_the_config_to_be_fixed() {
    let mistakes = [
        with_typo(),
        json!({ "team": checked()["teams"] }),
        json!({ "teams": "dev" }),
        json!({ "teamDirs": ["a/folder/that/cannot/be/read"] }),
    ];
    for mistake in mistakes {
        let mut world = World::running(checked(), json!([task("web"), task("api"), task("qa")]));
        world.finish("web", "The page");
        world
            .call("api", "team_send", json!({ "to": "qa", "message": "Which port?", "expect_reply": true }))
            .unwrap();
        world.end("api");
        world.reconfigure(mistake.clone());
        assert!(world.running.is_empty() && world.checks.is_empty());
        world.advance(DAY);
        world.restart(mistake, DAY);
        world.advance(DAY);
        assert_eq!(world.posted(NoticeKind::Question).len(), 1);
        has(&world.command("status").unwrap(), "It stands still, because the config has an error");
        assert_eq!(world.send(calls::run("r0001")).unwrap()["needs"], json!([{ "type": "config" }]));

        world.restart(checked(), 0);
        world.advance(99 * SECOND);
        assert_eq!([world.status("r0001"), world.status("t0002")], ["WORKING", "INPUT_REQUIRED"]);
        world.end_check(CheckOutcome::Passed, "");
        world.command("approve t0001").unwrap();
        world.call("qa", "team_send", json!({ "to": "api", "message": "8080" })).unwrap();
        has(&world.turn("api").message, "8080");
    }
}

#[test]
fn a_run_that_stands_still_can_be_read_and_stopped_but_not_steered() {
    let mut world = World::running(checked(), json!([task("web"), task("api")]));
    world.finish("web", "The page");
    world.end_check(CheckOutcome::Passed, "");
    world.reconfigure(with_typo());
    for command in ["approve t0001", "reject t0001 No", "tell r0001 Hurry", "resume r0001"] {
        refused(world.command(command), "is disabled");
    }
    has(&world.command("result t0001").unwrap(), "The page");
    world.command("stop r0001").unwrap();
    has(world.result(), "was canceled");
}

#[test]
fn a_team_that_is_removed_meanwhile_ends_its_runs() {
    let mut world = World::running(checked(), json!([task("web")]));
    world.reconfigure(with_typo());
    world.reconfigure(json!({ "teams": {} }));
    has(world.result(), "its team was removed from the config");
}
