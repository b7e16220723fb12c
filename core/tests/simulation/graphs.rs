//! Random workflows: stages that branch and join, with schemas, lists, conditions, commands and gates.

use serde_json::{Map, Value, json};

use crate::dice::Dice;

pub const REQUIRED: &str = "run_completed, run_failed, run_canceled, run_max_rounds_exceeded, run resumed, \
    workflow_fail_loopback, config_awaited, config changed, crash, step beside a reopened twin, \
    gate: verified, gate: approved by a member, gate: approved by a person, \
    stage: beside another, stage: joins, stage: skipped, stage: stopped to be redone, stage: left standing, \
    list: empty, list: complete, list: gone on without some, list: item left out, list: at max_parallel, \
    command: started, command: repeated by itself, command: repeated by a person";

/// All that stages with a schema hand in. `flag` may be missing, which no condition can be worked out from.
pub fn output(dice: &mut Dice) -> String {
    let list = Vec::from_iter((0..dice.below(5)).map(|_| dice.pick(&["x", "y", "z", "{{ 7*7 }}"])));
    let mut output = json!({ "list": list, "ok": !dice.one_in(4) });
    if !dice.one_in(12) {
        output["flag"] = dice.one_in(2).into();
    }
    output.to_string()
}

pub fn template(dice: &mut Dice) -> Value {
    let (mut stages, mut handlers) = (Vec::<Value>::new(), Map::new());
    let mut ancestors = Vec::<Vec<usize>>::new();
    for place in 0..2 + dice.below(5) {
        let after = Vec::from_iter(
            (0..place).filter(|earlier| !dice.one_in(if earlier + 1 == place { 3 } else { 2 })),
        );
        let earlier = Vec::from_iter(after.iter().flat_map(|it| ancestors[*it].iter().chain([it])).copied());
        let has_fields =
            |it: &&usize| stages[**it]["output"].is_object() && stages[**it]["for_each"].is_null();
        let sources =
            Vec::from_iter(earlier.iter().filter(has_fields).map(|it| format!("stages.s{it}.output")));
        let mut stage = stage(dice, &sources);
        (stage["name"], stage["depends_on"]) =
            (format!("s{place}").into(), after.iter().map(|it| format!("s{it}")).collect());
        if dice.one_in(2) {
            let target = dice.any(earlier.iter().chain([&place])).expect("it may redo itself");
            handlers.insert(format!("s{place}"), format!("s{target}").into());
        }
        stages.push(stage);
        ancestors.push(earlier);
    }
    // The order in which they are written must not matter.
    if dice.one_in(3) {
        stages.reverse();
    }
    json!({ "stages": stages, "fail_handlers": handlers })
}

/// `sources` are the outputs that it may read.
fn stage(dice: &mut Dice, sources: &[String]) -> Value {
    let mut stage = json!({ "role": dice.pick(&["web", "api"]) });
    if dice.one_in(4) {
        stage = json!({ "run": ["./do"], "repeatable": dice.one_in(3), "role": dice.maybe(3, "web") });
    } else if dice.one_in(4) {
        stage = json!({ "skills": ["css"], "instructions": "Do {{ goal }}" });
    }
    if !dice.one_in(3) {
        stage["output"] = json!({ "type": "object", "required": ["list", "ok"] });
        stage["fail_if"] = dice.maybe(3, "not output.ok");
    }
    if let Some(source) = dice.any(sources).filter(|_| dice.one_in(3)) {
        stage["when"] = format!("{source}.flag{}", dice.pick(&["", " | default(true)"])).into();
    }
    if let Some(source) = dice.any(sources).filter(|_| dice.one_in(2)) {
        stage["for_each"] = format!("{source}.list{}", dice.pick(&["", " | default([])"])).into();
        (stage["max_parallel"], stage["max_failures"]) =
            (dice.maybe_of(2, &[1, 2]), dice.maybe_of(2, &[1, 2]));
    }
    let gate = json!({ "approver": dice.maybe_of(2, &["human", "api"]), "verify": dice.maybe(3, ["lint"].as_slice()) });
    stage["gate"] = dice.maybe(4, gate);
    stage
}
