use serde_json::{Value, json};

use super::play::*;

const GOOD: &str = r#"{"vendors": ["Acme"]}"#;

fn asking(schema: Option<Value>, member: Value) -> World {
    let first = schema.map_or_else(pick, |schema| stage("pick", "web", json!({ "output": schema })));
    let second = stage("use", "api", json!({ "instructions": "Got {{ [stages.pick.output] }}." }));
    begin(with_team(staged(json!([first, second])), json!({ "members": { "web": member } })))
}

fn repliers() -> [Value; 2] {
    [json!({ "tools": "none" }), json!({ "hand_in": "reply" })]
}

#[track_caller]
fn got(world: &World, output: &str) {
    has(&world.on(2).message, &format!("Got [{output}]."));
}

fn wrappings() -> [String; 7] {
    [
        format!("\n  {GOOD}\n"),
        format!("```json\n{GOOD}\n```"),
        format!("```\n{GOOD}\n```"),
        format!("Here it is:\n```json\n{GOOD}\n```\nMind the price."),
        format!("I found one. {GOOD} Mind the price."),
        format!("I found one [1]: {GOOD}"),
        format!("{GOOD}\nSee [the site](https://example.org)."),
    ]
}

#[test]
fn output_is_found_however_a_call_gives_it() {
    let object = json!({ "vendors": ["Acme"] });
    let texts =
        wrappings().into_iter().flat_map(|text| [json!({ "output": text }), json!({ "result": text })]);
    for fields in texts.chain([
        json!({ "output": object }),
        json!({ "result": object }),
        json!({ "output": object, "result": "Mind the price." }),
        json!({ "output": object, "result": "", "message": "", "deliverables": [] }),
        json!({ "output": "", "result": GOOD }),
        json!({ "output": {}, "result": GOOD }),
        json!({ "output": null, "result": GOOD }),
    ]) {
        let mut world = asking(None, json!({}));
        world.submit(1, fields.clone()).unwrap_or_else(|why| panic!("{fields}: {why}"));
        got(&world, r#"{"vendors":["Acme"]}"#);
        assert_eq!(world.on(2).message.contains("Mind"), fields.to_string().contains("Mind"), "{fields}");
    }
}

#[test]
fn output_is_found_however_a_reply_gives_it() {
    for member in repliers() {
        for text in wrappings().into_iter().chain([format!("<think>{{}} or []?</think>{GOOD}")]) {
            let mut world = asking(None, member.clone());
            has(&world.on(1).prompt(), r#""required":["vendors"]"#);
            world.reply(1, &text);
            assert_eq!(world.busy(), [2], "{text}");
            got(&world, r#"{"vendors":["Acme"]}"#);
        }
    }
}

#[test]
fn a_call_that_breaks_the_schema_is_refused_with_the_place_and_the_cause() {
    let mut world = asking(None, json!({}));
    for (fields, words) in [
        (json!({ "output": { "vendors": ["Acme", 7] } }), "output.vendors[1]: 7 is not of type \"string\""),
        (json!({ "output": { "risky": true } }), "\"vendors\" is a required property"),
        (json!({ "output": {} }), "\"vendors\" is a required property"),
        (json!({ "output": ["Acme"] }), "is not of type \"object\""),
        (json!({ "output": "{\"vendors\": [\"Acme\"" }), "JSON"),
        (json!({ "output": format!("{GOOD} or {GOOD}") }), "JSON"),
        (json!({ "output": "[".repeat(5000) }), "JSON"),
        (json!({ "output": { "vendors": vec![1; 5000] } }), "output.vendors[0]"),
        (json!({ "result": "Acme is best" }), "not JSON"),
        (json!({ "message": "Done" }), "Call again with \"output\""),
        (json!({}), "Call again with \"output\""),
    ] {
        refused(world.submit(1, fields), words);
    }
    world.put_out(1, json!({ "vendors": [] }));
    assert_eq!(world.woken(), ["web", "api"]);
}

#[test]
fn a_reply_that_breaks_the_schema_is_tried_again_with_the_cause() {
    for member in repliers() {
        let mut world = asking(None, member);
        world.reply(1, r#"{"vendors": [7]}"#);
        world.advance(60 * SECOND);
        has(&world.on(1).message, "output.vendors[0]: 7 is not of type \"string\"");
        world.reply(1, GOOD);
        got(&world, r#"{"vendors":["Acme"]}"#);
    }
}

#[test]
fn a_member_that_never_fits_the_schema_fails_its_stage() {
    for member in repliers().into_iter().chain([json!({})]) {
        let mut world = asking(None, member);
        while world.busy() == [1] && world.wakes.len() < 20 {
            world.reply(1, r#"{"vendors": [7]}"#);
            world.advance(60 * SECOND);
        }
        assert_eq!(world.status("r0001"), "FAILED");
    }
}

#[test]
fn a_schema_need_not_be_an_object() {
    let (text, list) = (json!({ "type": "string" }), json!({ "type": "array" }));
    for (schema, output, wanted) in [
        (text.clone(), json!("Plain words"), "\"Plain words\""),
        (text.clone(), json!("42"), "\"42\""),
        (text, json!("Use {\"a\": 1} here"), r#""Use {\"a\": 1} here""#),
        (json!({ "enum": ["bug", "none"] }), json!("none"), "\"none\""),
        (json!({ "type": "integer" }), json!(0), "0"),
        (json!({ "type": "boolean" }), json!(false), "false"),
        (list.clone(), json!([]), "[]"),
        (list, json!(["a"]), "[\"a\"]"),
        (json!({ "type": "object" }), json!({}), "{}"),
        (json!({ "type": "object" }), json!({ "a": null, "b": "" }), r#"{"a":null,"b":""}"#),
        (json!({ "type": "object" }), json!({ "status": "FAILED" }), r#"{"status":"FAILED"}"#),
        (
            json!({ "type": "object" }),
            json!({ "status": "COMPLETED", "result": "a" }),
            r#"{"status":"COMPLETED","result":"a"}"#,
        ),
        (
            json!({ "type": "object" }),
            json!({ "a": "<think>b</think>```" }),
            r#"{"a":"<think>b</think>```"}"#,
        ),
    ] {
        let mut world = asking(Some(schema.clone()), json!({}));
        world.put_out(1, output.clone());
        got(&world, wanted);
        for member in repliers() {
            let mut world = asking(Some(schema.clone()), member.clone());
            world.reply(1, &output.as_str().map_or_else(|| output.to_string(), str::to_owned));
            assert_eq!(world.busy(), [2], "{member} {output}");
            got(&world, wanted);
        }
    }
}

#[test]
fn formats_and_references_inside_the_schema_are_checked() {
    let schema = json!({ "items": { "$ref": "#/$defs/day" }, "$defs": { "day": { "format": "date" } } });
    let mut world = asking(Some(schema), json!({}));
    refused(
        world.submit(1, json!({ "output": ["2026-02-30"] })),
        "output[0]: \"2026-02-30\" is not a \"date\"",
    );
    world.put_out(1, json!(["2026-02-28"]));
    got(&world, r#"["2026-02-28"]"#);
}

#[test]
fn a_stored_result_is_held_to_the_schema_too() {
    let mut world = asking(None, json!({}));
    world.update("web", "t0001", json!({ "result": "Half done" })).unwrap();
    refused(world.submit(1, json!({})), "not JSON");
    world.update("web", "t0001", json!({ "output": GOOD })).unwrap();
    world.submit(1, json!({})).unwrap();
    got(&world, r#"{"vendors":["Acme"]}"#);
}

#[test]
fn nobody_changes_an_output_that_was_handed_in() {
    let config =
        led(template(json!([merged(pick(), json!({ "gate": { "approver": "qa" } })), quote(json!({}))])));
    let mut world = picked(config, &["Acme"]);
    for who in ["web", "qa", "requester"] {
        world.update(who, "t0001", json!({ "output": "Broken" })).unwrap_err();
    }
    world.submit(1, json!({ "output": { "vendors": [7] } })).unwrap();
    has(&world.on(3).message, "Ask Acme.");
    for who in ["web", "requester"] {
        world.update(who, "t0001", json!({ "result": "Broken" })).unwrap_err();
    }
}

#[test]
fn with_no_schema_the_output_is_the_text_of_the_result() {
    let second = stage("b", "api", json!({ "instructions": "Got {{ [stages.a.output] }}." }));
    for fields in
        [json!({ "result": "[1]" }), json!({ "output": [1] }), json!({ "result": "[1]", "output": "" })]
    {
        let mut world = begin(staged(json!([plain("a", "web"), second])));
        world.submit(1, fields).unwrap();
        got(&world, "\"[1]\"");
    }
    let mut world = begin(staged(json!([plain("a", "web"), second])));
    world.update("web", "t0001", json!({ "status": "COMPLETED" })).unwrap();
    world.reply(1, "Said late");
    got(&world, "\"Said late\"");
}
