//! Budgets and timeouts.

use super::*;

/// One play of each kind that has no faults.
const CALM: [&str; 2] = ["--plays", "3"];

/// The limit is the only finding, its seed shows a difference, and the advised value clears it.
#[track_caller]
fn finds(config: &Value, key: &str, too_small: Value, kind: &str, advised: Value) {
    let tight = with(config, key, too_small);
    let report = report_with(&tight, &CALM);
    assert_eq!(findings(&report), [(kind, key)]);
    let finding = &report["findings"][0];
    assert_eq!(finding["value"], advised, "{key}");
    let mended = with(config, key, advised);
    assert_eq!(findings(&report_with(&mended, &CALM)), [], "{key}");
    let (before, after) = (replay(&tight, &finding["seed"]), replay(&mended, &finding["seed"]));
    assert_eq!(after["ending"], "completed", "{key}");
    assert_ne!(before["timeline"], after["timeline"], "{key}");
}

#[test]
fn every_budget_must_have_room_for_one_rework() {
    for (key, too_small, advised) in [
        ("teams.t.workflow.budget.max_turns", json!(4), json!(5)),
        ("teams.t.budget.max_turns", json!(3), json!(5)),
        ("teams.t.workflow.budget.max_tokens", json!(50_000), json!(100_000)),
        ("teams.t.workflow.budget.max_usd", json!(0.12), json!(0.25)),
        ("teams.t.budget.per_day", json!(0.12), json!(0.25)),
        ("teams.t.workflow.budget.per_month", json!(0.12), json!(0.25)),
        ("budget.per_day", json!(0.12), json!(0.25)),
        ("budget.per_month", json!(0.01), json!(0.25)),
    ] {
        finds(&pipeline(), key, too_small, "budget_too_small", advised);
    }
}

#[test]
fn every_timeout_must_be_as_long_as_what_it_bounds() {
    let mut config = with(&pipeline(), "teams.t.workflow.gates.COMPLETED.verify", json!(["test"]));
    let last = json!({ "name": "pack", "run": ["tar"], "gate": { "verify": ["test"] } });
    config = with(&config, "teams.t.workflow.template.stages[2]", last);
    config = with(&config, "teams.t.workflow.template.stages[1].gate.require_result", json!(true));
    for (key, too_short, advised) in [
        ("teams.t.workflow.task_timeout", 45, 75),
        ("teams.t.workflow.reply_timeout", 45, 75),
        ("teams.t.workflow.gates.COMPLETED.verify_timeout", 5, 13),
        ("teams.t.workflow.template.stages[2].run_timeout", 5, 13),
        ("teams.t.workflow.template.stages[2].gate.verify_timeout", 5, 13),
    ] {
        finds(&config, key, json!(too_short), "timeout_too_short", json!(advised));
    }
    finds(&pipeline(), "teams.t.workflow.timeout", json!(120), "timeout_too_short", json!(375));
    for command in ["setup", "verify"] {
        let config = with(&pipeline(), "projects.shop", json!({ "path": "nowhere", command: ["npm"] }));
        let config = with(&config, "teams.t.projects", json!(["shop"]));
        finds(&config, "projects.shop.timeout", json!(5), "timeout_too_short", json!(13));
    }
}

#[test]
fn each_kind_of_gate_is_a_rework() {
    let one_stage = workflow(&["ann"], json!([{ "name": "write", "role": "ann" }]));
    let judged = json!({ "name": "write", "output": { "type": "boolean" }, "fail_if": "output" });
    let judged = with(
        &workflow(&["ann"], json!([judged])),
        "teams.t.workflow.template.fail_handlers.write",
        json!("write"),
    );
    let gated = |gate| with(&one_stage, "teams.t.workflow.gates.COMPLETED", gate);
    let reviewed = with(&gated(json!({ "reviewer": "bob" })), "teams.t.members.bob.role", json!("Judges"));
    for (config, too_small, advised) in [
        (gated(json!({ "approver": "human" })), 1, 2),
        (gated(json!({ "verify": ["test"] })), 1, 2),
        (with(&one_stage, "teams.t.workflow.approve", json!("result")), 1, 2),
        (reviewed, 3, 4),
        (judged, 1, 2),
    ] {
        finds(
            &config,
            "teams.t.workflow.budget.max_turns",
            json!(too_small),
            "budget_too_small",
            json!(advised),
        );
    }
}

#[test]
fn a_budget_that_costs_the_summing_up_is_too_small_though_the_run_completes() {
    let config = led_by(&workflow(&["lead", "ann"], json!([{ "name": "write", "role": "ann" }])), "lead");
    finds(&config, "teams.t.workflow.budget.max_turns", json!(1), "budget_too_small", json!(2));
}

#[test]
fn one_tight_limit_does_not_hide_another() {
    let config = with(&pipeline(), "teams.t.workflow.budget.max_turns", json!(1));
    let report = report(&with(&config, "teams.t.workflow.timeout", json!(170)));
    assert_eq!(
        findings(&report),
        [
            ("budget_too_small", "teams.t.workflow.budget.max_turns"),
            ("timeout_too_short", "teams.t.workflow.timeout")
        ]
    );
    assert_eq!(report["endings"]["completed"], Value::Null);
    assert!(report["findings"][1]["advice"].as_str().unwrap().contains("Another limit"), "{report:#}");
}

#[test]
fn a_budget_that_a_run_passes_with_its_last_turns_is_too_small() {
    let config =
        workflow(&["ann", "bob"], json!([{ "name": "a", "role": "ann" }, { "name": "b", "role": "bob" }]));
    let key = "teams.t.workflow.budget.max_tokens";
    let report = report_with(&with(&config, key, json!(1000)), &CALM);
    assert_eq!(
        (findings(&report), &report["findings"][0]["value"]),
        (vec![("budget_too_small", key)], &json!(40_000))
    );
}

#[test]
fn too_few_plays_to_try_each_rework_are_said_to_be() {
    let config = with(&pipeline(), "teams.t.workflow.gates.COMPLETED.approver", json!("human"));
    assert!(report_with(&config, &CALM)["not_judged"].to_string().contains("Use --plays 40"));
}

#[test]
fn a_limit_that_holds_nothing_back_is_no_finding() {
    let side_by_side = json!([
        { "name": "one", "role": "ann" },
        { "name": "two", "role": "bob", "depends_on": [] },
    ]);
    let approved = json!([{ "name": "one", "role": "ann", "gate": { "approver": "human" } }]);
    let extended = with(&pipeline(), "teams.t.workflow.extend_on_progress", json!(true));
    for (config, key, value) in [
        // The last turn may use up a budget.
        (pipeline(), "budget.max_tokens", 100_000),
        (pipeline(), "budget.max_turns", 0),
        (workflow(&["ann", "bob"], side_by_side.clone()), "timeout", 70),
        // Nothing can be sent back.
        (workflow(&["ann", "bob"], side_by_side), "budget.max_turns", 2),
        // The waits for a person do not count.
        (workflow(&["ann"], approved), "timeout", 130),
        (extended, "task_timeout", 30),
    ] {
        let config = with(&config, &format!("teams.t.workflow.{key}"), json!(value));
        assert_eq!(findings(&report_with(&config, &CALM)), [], "{key}");
    }
}

#[test]
fn the_assumptions_decide_what_is_too_small() {
    let config = with(&pipeline(), "teams.t.workflow.timeout", json!(120));
    assert_eq!(findings(&report_with(&config, &["--plays=3", "--turn-seconds=20"])), []);
    let report = report_with(&pipeline(), &["--plays=3", "--turn-seconds=2000"]);
    assert!(findings(&report).contains(&("timeout_too_short", "teams.t.workflow.task_timeout")));
}

#[test]
fn the_advice_names_both_keys_of_a_budget_that_is_written_twice() {
    let inner = "teams.t.workflow.budget.max_turns";
    let config = with(&with(&pipeline(), "teams.t.budget.max_turns", json!(4)), inner, json!(4));
    let report = report_with(&config, &CALM);
    assert_eq!(findings(&report), [("budget_too_small", "teams.t.budget.max_turns")]);
    assert!(report["findings"][0]["advice"].as_str().unwrap().contains(inner));
}

#[test]
fn rework_that_only_a_made_up_output_causes_is_not_held_against_a_budget() {
    // The members cannot tell beforehand which output this takes, since it reads a list's results.
    let fail_if = "stages.each.items | length > 0 and output";
    let stages = json!([
        { "name": "each", "for_each": [1] },
        { "name": "judge", "output": { "type": "boolean" }, "fail_if": fail_if },
    ]);
    let config =
        with(&workflow(&["ann"], stages), "teams.t.workflow.template.fail_handlers.judge", json!("judge"));
    let config = with(&config, "teams.t.workflow.budget.max_turns", json!(3));
    let report = report_with(&config, &["--plays=42", "--faults=0", "--crashes=0"]);
    assert!(findings(&report).is_empty() && report["endings"]["over_budget"].is_object(), "{report:#}");
}
