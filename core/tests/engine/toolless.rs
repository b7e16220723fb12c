//! Members with `tools: "none"`.

use serde_json::{Value, json};
use troupe_core::{Effect, TurnOutcome};

use crate::harness::*;

/// web and api have no tools, and each has a stage.
fn stages(workflow: Value) -> Value {
    let template =
        json!({ "stages": [{ "name": "draft", "role": "web" }, { "name": "edit", "role": "api" }] });
    let members = json!({ "web": { "tools": "none" }, "api": { "tools": " None" } });
    peers(json!({ "members": members, "workflow": merged(json!({ "template": template }), workflow) }))
}

#[test]
fn two_stages_are_two_bare_completions_that_hold_only_what_they_need() {
    let mut world = World::running(stages(json!({})), json!([]));
    assert!(world.engine.config().tools_for(&world.turn("web").origin).is_empty());
    world.end_with("web", "A draft");
    let edit = world.turn("api");
    assert_eq!(edit.system, "Back end");
    assert_eq!(
        edit.message,
        "## Goal\nBuild the login\n\n## Result of stage draft\nA draft\n\nDo the edit stage. Reply with only its result."
    );
    world.end_with("api", "The text");
    let is_bare = |effect: &&Effect| matches!(effect, Effect::Wake { launch: Some(launch), .. } if launch.bare == Some(true));
    assert_eq!((world.wakes.len(), world.effects.iter().filter(is_bare).count()), (2, 2));
    let run = world.run("r0001");
    assert_eq!((&run["result"], &run["usage"]), (&json!("The text"), &json!({ "turns": 2, "tokens": 200 })));
}

#[test]
fn it_gets_long_inputs_whole_since_it_cannot_look_them_up() {
    let draft = "Line after line.\n".repeat(10_000) + "The end.";
    let mut world = World::running(stages(json!({})), json!([]));
    world.end_with("web", &draft);
    has(&world.turn("api").message, &draft);
}

#[test]
fn silence_an_error_or_half_an_answer_is_a_failed_attempt() {
    let call = r#"{"name": "team_task", "arguments": {}}"#;
    let ok = |text| (TurnOutcome::Ok, text);
    for (outcome, text) in [
        ok(""),
        ok(" \n"),
        ok("NO_REPLY"),
        ok("<think>Hm"),
        ok(call),
        (TurnOutcome::Error, "400 Bad request"),
        (TurnOutcome::CutOff, "A dra"),
    ] {
        let mut world = World::running(stages(json!({ "max_attempts": 2 })), json!([]));
        for _ in 0..2 {
            world.end_turn(&world.turn("web"), outcome, text, 1);
            world.advance(10 * SECOND);
        }
        assert_eq!(world.woken(), ["web", "web"], "{text}");
        assert_eq!(
            (world.status("r0001").as_str(), &world.task("t0001")["result"]),
            ("FAILED", &Value::Null)
        );
    }
}

#[test]
fn it_may_be_asked_to_write_a_call_to_some_other_tool() {
    let call = r#"{"name": "get_weather", "arguments": {"city": "Oslo"}}"#;
    let mut world = World::running(stages(json!({})), json!([]));
    world.end_with("web", call);
    assert_eq!(world.task("t0001")["result"], call);
}

#[test]
fn a_revision_has_its_last_reply_and_the_feedback() {
    let mut world =
        World::running(stages(json!({ "gates": { "COMPLETED": { "approver": "human" } } })), json!([]));
    world.end_with("web", "A long draft");
    world.command("reject Shorter, please").unwrap();
    ["Build the login", "A long draft", "Shorter, please"]
        .into_iter()
        .for_each(|part| has(&world.turn("web").message, part));
    world.end_with("web", "Short");
    world.command("approve").unwrap();
    lacks(&world.turn("api").message, "A long draft");
}

#[test]
fn budgets_stops_and_restarts_hold_for_it() {
    let mut world = World::running(stages(json!({ "budget": { "max_tokens": 100 } })), json!([]));
    world.end_with("web", "A draft");
    has(world.result(), "its budget is spent");

    let config = stages(json!({ "max_attempts": 1 }));
    let mut world = World::running(config.clone(), json!([]));
    let lost = world.turn("web");
    world.restart(config, DAY);
    world.end_turn(&lost, TurnOutcome::Ok, "Too late", 1);
    assert_eq!((world.status("t0001").as_str(), world.turn("web").message), ("WORKING", lost.message));
    world.command("stop dev").unwrap();
    assert_eq!(world.aborted, ["dev/web", "dev/web"]);
}

#[test]
fn it_answers_a_question_with_its_reply_and_reads_mail_only_with_a_task() {
    let config = peers(json!({ "members": { "web": { "tools": "none" } } }));
    let mut world = World::running(config, json!([task("qa")]));
    refused(
        world.call("qa", "team_send", json!({ "to": "web", "message": "Use blue" })),
        "would never read this",
    );
    world
        .call("qa", "team_send", json!({ "to": "web", "message": "Which font?", "expect_reply": true }))
        .unwrap();
    world.end("qa");
    has(&world.turn("web").message, "Which font?");
    world.end_with("web", "Garamond");
    has(&world.turn("qa").message, "Answer: Garamond");

    world.create("qa", json!({ "required_skills": "react", "depends_on": "t0001" })).unwrap();
    world.call("qa", "team_send", json!({ "to": "web", "message": "Use blue" })).unwrap();
    world.finish("qa", "Checked");
    has(&world.turn("web").message, "From qa: Use blue");
    world.end_with("web", "Blue it is");
    assert_eq!(world.woken(), ["qa", "web", "qa", "web"]);
}

#[test]
fn what_it_cannot_do_is_an_error_in_the_config() {
    let member = |keys: Value| json!({ "members": { "web": keys } });
    let gate = |gate: Value| json!({ "workflow": { "gates": { "COMPLETED": gate } } });
    let handled = |stage: Value| json!({ "workflow": { "template": { "stages": [stage], "fail_handlers": { "a": "a" } } } });
    for (settings, error) in [
        (json!({ "orchestrator": "web" }), "orchestrator: web has \"tools\": \"none\", so it cannot plan"),
        (gate(json!({ "approver": "web" })), "cannot approve"),
        (gate(json!({ "reviewer": "web" })), "cannot send work back"),
        (gate(json!({ "require_deliverables": true })), "cannot hand in deliverables"),
        (handled(json!({ "name": "a", "role": "web" })), "cannot fail its stage"),
        (handled(json!({ "name": "a", "skills": "react" })), "cannot fail its stage"),
        (member(json!({ "hand_in": "tool" })), "cannot hand in with a tool call"),
        (member(json!({ "can_delegate": true })), "cannot create tasks"),
        (member(json!({ "host_skills": ["github"] })), "cannot open a skill"),
        (member(json!({ "cli": "claude" })), "web.tools: A command-line member"),
        (member(json!({ "agent": "rex" })), "web.tools: An existing agent"),
        (member(json!({ "tools": "nothing" })), "Expected \"none\", or an object"),
    ] {
        let config = load(&led(merged(member(json!({ "tools": "none" })), settings)));
        has(&config.checked().err().unwrap_or_else(|| panic!("no error: {error}")).to_string(), error);
    }
}
