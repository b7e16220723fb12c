use serde_json::{Value, json};

use super::play::*;

fn customs(keys: Value) -> Value {
    stage("customs", "api", merged(json!({ "when": "stages.pick.output.risky" }), keys))
}

fn safe(config: Value) -> World {
    let mut world = begin(config);
    world.put_out(1, json!({ "vendors": [], "risky": false }));
    world
}

#[test]
fn what_counts_as_false() {
    let falsy = json!([false, 0, null, [], "", "false", "no", "No.", "FALSE"]);
    for (values, next) in [(falsy, 3), (json!([true, 1, [0], "yes", "nope"]), 2)] {
        for value in values.as_array().unwrap() {
            let first = stage("a", "web", json!({ "output": { "type": "object" } }));
            let second = stage("b", "api", json!({ "when": "stages.a.output.x" }));
            let mut world = begin(staged(json!([first, second, plain("c", "qa")])));
            world.put_out(1, json!({ "x": value }));
            assert_eq!(world.busy(), [next], "{value}");
        }
    }
}

#[test]
fn a_text_that_is_false_is_false_under_not_too() {
    for (when, busy) in [("not stages.a.output", 2), ("true and stages.a.output", 3)] {
        let second = stage("b", "api", json!({ "when": when }));
        let mut world = begin(staged(json!([plain("a", "web"), second, plain("c", "qa")])));
        world.done(1, "no");
        assert_eq!(world.busy(), [busy], "{when}");
    }
}

#[test]
fn a_skipped_stage_renders_nothing_passes_no_gate_and_lets_the_next_go_on() {
    let keys =
        json!({ "instructions": "{{ stages.pick.output.vendors[3] }}", "gate": { "approver": "human" } });
    let last = stage("report", "qa", json!({ "instructions": "Skipped: {{ stages.customs.skipped }}" }));
    let mut world = safe(staged(json!([pick(), customs(keys), last])));
    has(&world.on(3).message, "Skipped: true");
    let task = world.task("t0002");
    assert_eq!((&task["status"], &task["skipped"]), (&json!("COMPLETED"), &json!(true)), "{task}");
    has(&world.command("status").unwrap().to_lowercase(), "skipped");
}

#[test]
fn a_skipped_stages_output_fails_by_name_unless_it_has_a_default() {
    let run = |keys| {
        safe(staged(json!([
            pick(),
            customs(json!({ "output": { "type": "object" } })),
            stage("c", "qa", keys)
        ])))
    };
    for keys in [
        json!({ "instructions": "{{ stages.customs.output }}" }),
        json!({ "instructions": "{{ stages.customs.output.a.b }}" }),
        json!({ "for_each": "stages.customs.output.rules" }),
        json!({ "when": "stages.customs.output.ok" }),
    ] {
        run(keys).failed_with("since stage customs was skipped");
    }
    for instructions in [
        "{{ stages.customs.output | default('No rules') }}",
        "{{ stages.customs.output.a.b | default('No rules') }}",
        "{% if stages.customs.skipped %}No rules{% else %}{{ stages.customs.output.a }}{% endif %}",
    ] {
        has(&run(json!({ "instructions": instructions })).on(3).message, "No rules");
    }
    assert_eq!(
        run(json!({ "for_each": "stages.customs.output.rules | default([])" })).status("r0001"),
        "COMPLETED"
    );
}

#[test]
fn a_run_whose_stages_are_all_skipped_ends_and_says_so() {
    let world = begin(staged(json!([stage("a", "web", json!({ "when": "false" }))])));
    has(world.result(), "skipped");
}

#[test]
fn a_condition_is_worked_out_again_when_its_stage_is_redone() {
    let config =
        handled(json!([pick(), customs(json!({})), plain("review", "qa")]), json!({ "review": "pick" }));
    let mut world = safe(config);
    world.fail(3, "It is risky");
    world.put_out(1, json!({ "vendors": [], "risky": true }));
    world.done(2, "Declare it");
    lacks(&world.on(3).message, "skipped");
    world.fail(3, "It is not");
    world.put_out(1, json!({ "vendors": [], "risky": false }));
    lacks(&world.on(3).message, "Declare it");
}

fn reviewed(keys: Value) -> World {
    let review = json!({ "output": { "type": "object" }, "fail_if": "not output.ready" });
    let stages = json!([plain("draft", "web"), stage("review", "qa", merged(review, keys))]);
    let team = json!({ "members": { "qa": { "tools": "none" } }, "workflow": { "max_rounds": 2 } });
    let mut world = begin(with_team(handled(stages, json!({ "review": "draft" })), team));
    world.done(1, "Draft 1");
    world
}

#[test]
fn a_reviewer_with_no_tools_sends_work_back_before_its_gate() {
    let mut world = reviewed(json!({ "gate": { "approver": "human" } }));
    world.reply(2, r#"{"changes": "Shorter", "ready": false} And add a title."#);
    in_order(&world.on(1).message, &["Shorter", "And add a title."]);
    world.done(1, "Draft 2");
    has(&world.on(2).message, "Draft 2");
    world.reply(2, r#"{"changes": "", "ready": true}"#);
    assert_eq!(world.status("t0002"), "IN_REVIEW");
}

#[test]
fn a_reviewer_that_is_never_content_uses_up_the_rounds() {
    let mut world = reviewed(json!({}));
    for _ in 0..2 {
        world.reply(2, r#"{"ready": false}"#);
        world.done(1, "Again");
    }
    world.reply(2, r#"{"ready": false}"#);
    world.failed_with("max_rounds");
}

#[test]
fn no_handler_runs_where_the_failure_says_nothing_of_the_earlier_work() {
    let mut world = reviewed(json!({}));
    world.reply(2, r#"{"changes": "Shorter"}"#);
    world.failed_with("output.ready is missing");

    let mut world = reviewed(json!({}));
    while !world.busy().is_empty() {
        world.reply(2, "I have no opinion.");
        world.advance(60 * SECOND);
    }
    world.failed_with("not JSON");

    let stages = json!([pick(), customs(json!({})), plain("review", "qa")]);
    let mut world = safe(handled(stages, json!({ "review": "customs" })));
    world.fail(3, "No rules");
    world.failed_with("No rules");
}
