//! Conditions, lists and schemas.

use super::*;

const SECOND: &str = "teams.t.workflow.template.stages[1]";

/// `sort` hands in an output of many types, and `next` has these keys.
fn after_sort(mut next: Value) -> Value {
    let fields = json!({
        "kind": { "enum": ["bug", "idea"] },
        "urgent": { "type": "boolean" },
        "stars": { "type": "integer", "minimum": 1, "maximum": 5 },
        "score": { "type": "number", "minimum": 0, "maximum": 1 },
        "title": { "type": "string" },
        "tags": { "type": "array", "items": { "$ref": "#/$defs/tag" } },
    });
    let tag = json!({ "properties": { "day": { "type": "string", "format": "date" } }, "required": ["day"] });
    let required = Vec::from_iter(fields.as_object().unwrap().keys());
    let output = json!({ "properties": fields, "required": required, "$defs": { "tag": tag } });
    next["name"] = "next".into();
    let config = workflow(&["ann"], json!([{ "name": "sort", "output": output }, next]));
    let inputs = json!({ "draft": { "default": false }, "mode": { "default": "slow" }, "size": "How many" });
    with(&config, "teams.t.workflow.inputs", inputs)
}

#[test]
fn a_stage_behind_a_condition_is_reached_by_varying_what_that_reads() {
    let conditions = [
        "stages.sort.output.kind == 'idea'",
        "stages.sort.output.stars > 4",
        "stages.sort.output.score >= 0.99",
        "'refund' in stages.sort.output.title",
        "stages.sort.output.tags | length > 7",
        "not stages.sort.output.tags",
        "inputs.draft",
        "inputs.mode == 'fast'",
        "inputs.size > 1000",
    ];
    let mut config = after_sort(json!({}));
    let stages = config["teams"]["t"]["workflow"]["template"]["stages"].as_array_mut().unwrap();
    stages.pop();
    stages.extend((0..).zip(conditions).map(|(at, when)| json!({ "name": format!("s{at}"), "when": when })));
    let report = report_with(&config, &["--plays=30"]);
    assert_eq!((findings(&report), unjudged(&report)), (vec![], vec![]));
    assert_eq!(report["never_reached"]["stages"], json!([]));
}

#[test]
fn a_condition_that_no_value_makes_true_is_found_until_it_is_mended() {
    let key = format!("{SECOND}.when");
    for (never, mended) in [
        ("stages.sort.output.kind == 'Bug'", "stages.sort.output.kind == 'bug'"),
        ("stages.sort.output.stars > 5", "stages.sort.output.stars > 4"),
        ("stages.sort.output.score > 80", "stages.sort.output.score > 0.8"),
        ("stages.sort.output.urgent == 'yes'", "stages.sort.output.urgent"),
        ("inputs.draft and not inputs.draft", "inputs.draft"),
        ("false", "true"),
    ] {
        let found = report_with(&after_sort(json!({ "when": never })), &["--plays=1"]);
        assert_eq!(findings(&found), [("unreachable_stage", &*key)], "{never}");
        assert_eq!(findings(&report_with(&after_sort(json!({ "when": mended })), &["--plays=1"])), []);
    }
}

#[test]
fn the_member_of_a_stage_that_is_always_skipped_is_found_with_it() {
    let config = after_sort(json!({ "role": "bob", "when": "false" }));
    let report = report_with(&with(&config, "teams.t.members.bob.role", json!("Waits")), &["--plays=1"]);
    assert_eq!(findings(&report)[1], ("unreachable_member", "teams.t.members.bob"));
    assert_eq!(report["never_reached"], json!({ "members": ["bob"], "stages": ["next"] }));
}

#[test]
fn a_condition_that_the_plays_cannot_settle_is_not_judged() {
    let key = format!("{SECOND}.when");
    for when in [
        "stages.sort.output.score * 7 == 3",
        "goal | length > 500",
        "stages.sort.skipped",
        "inputs.mode | upper == inputs.mode | reverse",
    ] {
        let report = report_with(&after_sort(json!({ "when": when })), &["--plays=3"]);
        assert_eq!((findings(&report), unjudged(&report)), (vec![], vec![&*key]), "{when}");
    }
}

#[test]
fn a_fail_if_that_is_always_true_is_found() {
    let judged = |fail_if| after_sort(json!({ "output": { "enum": ["good", "bad"] }, "fail_if": fail_if }));
    let found = report_with(&judged("output != 'Good'"), &["--plays=1"]);
    assert_eq!(findings(&found), [("stage_always_fails", &*format!("{SECOND}.fail_if"))]);
    assert_eq!(findings(&report_with(&judged("output != 'good'"), &["--plays=1"])), []);
}

#[test]
fn a_stage_that_reads_a_skipped_one_is_found_until_it_has_a_default() {
    let reading = |instructions| {
        let stages = json!([
            { "name": "rules", "when": "inputs.risky" },
            { "name": "report", "instructions": instructions },
        ]);
        with(&workflow(&["ann"], stages), "teams.t.workflow.inputs.risky.default", json!(false))
    };
    let config = reading("Mind {{ stages.rules.output }}");
    let found = report(&config);
    assert_eq!(findings(&found), [("reads_skipped_stage", &*format!("{SECOND}.instructions"))]);
    assert_eq!(replay(&config, &found["findings"][0]["seed"])["ending"], "failed");
    assert_eq!(findings(&report(&reading("Mind {{ stages.rules.output | default(\"\") }}"))), []);
}

#[test]
fn a_schema_that_no_made_up_value_fits_stops_no_play() {
    let output = json!({ "type": "string", "pattern": "^[A-Z]{3}-[0-9]+$" });
    let config = workflow(&["ann"], json!([{ "name": "one" }, { "name": "two", "output": output }]));
    let waived = report_with(&config, &["--plays=3"]);
    assert_eq!(
        (unjudged(&waived), &waived["endings"]["completed"]["plays"]),
        (vec![&*format!("{SECOND}.output")], &json!(3))
    );
    let config = with(&config, &format!("{SECOND}.output.examples"), json!(["ABC-1"]));
    assert_eq!(report_with(&config, &["--plays=3"])["not_judged"], json!([]));
}

#[test]
fn an_input_that_cannot_be_guessed_is_not_judged_and_can_be_given() {
    let config =
        workflow(&["ann"], json!([{ "name": "one", "instructions": "Take {{ inputs.size * 2.5 - 1 }}" }]));
    let config = with(&config, "teams.t.workflow.inputs.size", json!("How many"));
    let guessed = report_with(&config, &["--plays=3"]);
    assert_eq!(
        (findings(&guessed), unjudged(&guessed)),
        (vec![], vec!["teams.t.workflow.template.stages[0]", "teams.t.members.ann"])
    );
    let given = report_with(&config, &["--plays=3", "--input", "size=4"]);
    assert_eq!((&given["not_judged"], &given["endings"]["completed"]["plays"]), (&json!([]), &json!(3)));
}
