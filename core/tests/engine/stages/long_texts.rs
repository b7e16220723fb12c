//! A long text is stored once, however many stages and items have it, and each still reads it whole.

use serde_json::{Value, json};

use super::play::*;

fn long(mark: &str) -> String {
    format!("{}{mark}", "é word ".repeat(400))
}

/// Apart from the record of what members were told.
fn copies(world: &World, mark: &str) -> usize {
    let rows = world.store.live.iter().chain(&world.store.archived);
    let rows = rows.filter(|((kind, _), _)| !kind.starts_with("briefing")).map(|(_, body)| body.clone());
    let log = world.store.log.iter().map(|entry| json!(entry).to_string());
    rows.chain(log).map(|body| body.matches(mark).count()).sum()
}

fn started(config: Value, inputs: Value) -> World {
    let mut world = World::new(config);
    let start = json!({ "action": "start", "goal": long("THE GOAL"), "inputs": inputs });
    world.call("requester", "team_run", start).unwrap();
    world
}

#[test]
fn stages_refer_to_the_goal_also_in_a_resumed_run() {
    let each = |n| stage(&format!("s{n}"), "web", json!({ "instructions": "Do {{ goal }}!" }));
    let mut world = started(staged((1..=5).map(each).collect()), json!({}));
    world.done(1, "Done");
    assert_eq!(copies(&world, "THE GOAL"), 1);
    world.command("stop r0001").unwrap();
    world.resume();
    assert_eq!(copies(&world, "THE GOAL"), 2, "each run has it");
    let instructions = format!("Do {}!", long("THE GOAL"));
    has(&world.on(2).message, &instructions);
    for id in ["t0002".to_owned(), world.id(2)] {
        let task = world.task(&id);
        assert_eq!(task["description"], format!("[s2] {}", long("THE GOAL")));
        assert_eq!(task["instructions"], instructions);
        let view = json!(world.send(troupe_core::calls::task(&id)).unwrap());
        assert_eq!(
            [&view["description"], &view["instructions"]],
            [&task["description"], &task["instructions"]]
        );
    }
    let description = format!("[s2] {}", long("THE GOAL"));
    world.submit(2, json!({ "result": "Done", "description": description })).unwrap();
}

#[test]
fn items_refer_to_the_goal_the_inputs_and_earlier_results() {
    let instructions = "{{ goal }} {{ item }} {{ inputs.terms }} {{ item }} {{ stages.spec.output }}";
    let stages = json!([plain("spec", "qa"), pick(), quote(json!({ "instructions": instructions }))]);
    let whole =
        |item| format!("{} {item} {} {item} {}", long("THE GOAL"), long("THE TERMS"), long("THE SPEC"));
    for api in [json!({}), json!({ "tools": "none" })] {
        let config = with_team(staged(stages.clone()), json!({ "members": { "api": api } }));
        let config = with_workflow(config, json!({ "inputs": { "terms": { "description": "The terms" } } }));
        let mut world = started(config.clone(), json!({ "terms": long("THE TERMS") }));
        world.done(1, &long("THE SPEC"));
        world.put_out(2, json!({ "vendors": ["Acme", "Bolt", "Cog", "Dyn"] }));
        assert_eq!(["THE GOAL", "THE TERMS", "THE SPEC"].map(|mark| copies(&world, mark)), [1, 1, 2]);
        world.restart(config, 0);
        has(&world.on(4).message, &whole("Acme"));
        world.command("stop r0001").unwrap();
        assert_eq!(world.task("t0007")["instructions"], whole("Dyn"));
        world.resume();
        has(&world.on(4).message, &whole("Acme"));
    }
}
