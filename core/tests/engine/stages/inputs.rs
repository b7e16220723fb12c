use serde_json::{Value, json};

use super::play::*;

fn taking(inputs: Value, instructions: &str) -> World {
    let stages = json!([stage("ask", "web", json!({ "instructions": instructions })), plain("sum", "api")]);
    World::new(with_workflow(staged(stages), json!({ "inputs": inputs })))
}

fn shop() -> World {
    let inputs = json!({ "part": { "description": "What to buy" }, "publish": { "default": false } });
    taking(inputs, "Buy {{ inputs.part }}.")
}

#[test]
fn a_missing_or_unknown_input_is_refused_by_name() {
    for (inputs, words) in [
        (json!(null), "needs these inputs: part (What to buy; required)"),
        (json!({ "part": null }), "needs these inputs: part"),
        (json!({ "prat": "cells" }), "no input \"prat\". Did you mean \"part\"?"),
        (json!({ "part": "cells", "PART": "bolts" }), "given twice"),
        (json!({ "part": "cells", "publish": "maybe" }), "publish must be true or false"),
        (json!({ "part": "x".repeat(256 * 1024 + 1) }), "256 KiB"),
        (json!("cells"), "inputs"),
    ] {
        refused(shop().start_with(inputs), words);
    }
    refused(World::new(peers(json!({}))).start_with(json!({ "part": "cells" })), "takes no inputs");
}

#[test]
fn a_value_gets_the_type_of_its_default() {
    for (default, given, wanted) in [
        (json!(true), json!("false"), "false"),
        (json!(true), json!(false), "false"),
        (json!(5), json!("0"), "0"),
        (json!(5), json!(0), "0"),
        (json!(5), json!(null), "5"),
        (json!("text"), json!(""), "\"\""),
        (json!("text"), json!(" a "), "\" a \""),
        (json!("text"), json!("none"), "\"none\""),
        (json!("text"), json!("null"), "\"null\""),
        (json!("text"), json!(42), "\"42\""),
        (json!([1]), json!([]), "[]"),
        (json!([1]), json!("[\"a\", 2]"), "[\"a\",2]"),
        (json!({ "a": 1 }), json!({}), "{}"),
        (json!({}), json!({ "b": [null] }), "{\"b\":[null]}"),
        (json!(null), json!("42"), "42"),
        (json!(null), json!("false"), "false"),
        (json!(null), json!("007"), "\"007\""),
        (json!(null), json!("1.10"), "\"1.10\""),
        (json!(null), json!("12345678901234567890123"), "\"12345678901234567890123\""),
        (json!(null), json!("[\"a\",\"b\"]"), "[\"a\",\"b\"]"),
        (json!(null), json!("[\"a\", \"b\"]"), "[\"a\",\"b\"]"),
        (json!(null), json!(["a"]), "[\"a\"]"),
    ] {
        let input = if default.is_null() { json!({}) } else { json!({ "default": default }) };
        let mut world = taking(json!({ "x": input }), "It is {{ [inputs.x] }}.");
        world.start_with(json!({ "x": given })).unwrap();
        has(&world.on(1).message, &format!("It is [{wanted}]."));
    }
}

#[test]
fn inputs_may_come_as_json_text() {
    let mut world = shop();
    world.start_with(json!(r#"{"part": "cells"}"#)).unwrap();
    has(&world.on(1).message, "Buy cells.");
}

#[test]
fn instructions_choose_the_inputs_and_other_work_sees_them_all() {
    let mut world = shop();
    world.start_with(json!({ "part": "cells" })).unwrap();
    lacks(&world.on(1).prompt(), "publish");
    world.done(1, "Bought");
    in_order(&world.on(2).prompt(), &["part: cells", "publish: false"]);

    let mut world = World::new(led(json!({ "workflow": { "inputs": { "part": {} } } })));
    world.start_with(json!({ "part": "cells" })).unwrap();
    has(&world.turn("pm").prompt(), "part: cells");
}

#[test]
fn a_requester_is_shown_the_inputs_and_nobody_a_key_without_use() {
    let tool = |world: &World, origin, name: &str| {
        json!(world.engine.config().tools_for(origin).into_iter().find(|tool| tool.name == name).unwrap())
    };
    let (asker, mut world) = (requester(), shop());
    let run = tool(&world, &asker, "team_run");
    has(run["description"].as_str().unwrap(), "part (What to buy; required), publish (default false)");
    assert_eq!(run["parameters"]["properties"]["inputs"]["properties"]["part"]["type"], "string");
    world.start_with(json!({ "part": "cells" })).unwrap();
    let (member, with_schema) = (world.on(1).origin, begin(staged(json!([pick()]))));
    lacks(&tool(&with_schema, &asker, "team_run").to_string(), "inputs");
    assert!(tool(&world, &member, "team_task")["parameters"]["properties"]["output"].is_null());
    assert!(
        tool(&with_schema, &member, "team_task")["parameters"]["properties"]["output"]["type"].is_string()
    );
}

#[test]
fn the_same_goal_with_other_inputs_is_another_run() {
    let mut world = shop();
    let runs =
        ["cells", "bolts"].map(|part| world.start_with(json!({ "part": part })).unwrap()["run_id"].take());
    assert_eq!(runs, ["r0001", "r0002"]);
}

#[test]
fn a_resumed_run_keeps_its_inputs() {
    let mut world = shop();
    world.start_with(json!({ "part": "cells" })).unwrap();
    world.fail(1, "No shop");
    world.resume();
    has(&world.on(1).message, "Buy cells.");
}
