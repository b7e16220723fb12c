//! An agent is found by any of its names, with or without their ornaments.

use super::*;

const DECORATED: [&str; 10] = [
    "Juniper 🌿",
    "🌿Juniper",
    "★ Juniper ★",
    "Juniper™",
    "Juniper :herb:",
    "Juniper (beta)",
    "[bot] Juniper 👩‍💻",
    "【Juniper】",
    "~*Juniper*~",
    "Juniper 1️⃣ 🇳🇴",
];

fn named(rex: &str, nova: &str) -> Value {
    let settings = merged(settings(json!({ "mode": "single" })), json!({ "switching": {} }));
    let entries = json!({ "rex": { "identity": { "name": rex } }, "nova": { "name": nova } });
    merged(gateway(settings), json!({ "agents": { "entries": entries } }))
}

fn first(config: &Value, text: &str) -> &'static str {
    let verdicts = all(&mut World::with(load(config)), text);
    BOTS[verdicts.iter().position(|verdict| verdict.turn == Go).unwrap()]
}

fn switch(config: &Value, name: &str) -> Result<String, String> {
    World::with(load(config)).slash_agent(name, json!({}))
}

#[test]
fn the_bare_name_is_enough_in_a_room_in_a_command_and_in_a_rule() {
    for name in DECORATED {
        let config = named("Rex", name);
        assert_eq!(first(&config, "juniper, when?"), "nova", "{name}");
        assert_eq!(first(&config, "junipers are a beta bot"), "main", "{name}");
        for typed in ["Juniper", "Juniper :herb:", name] {
            has(&switch(&config, typed).unwrap(), "(nova) answers");
        }
        let rules = json!({ "switching": { "rules": [{ "agent": "Juniper", "prefix": ["x"] }] } });
        let config = merged(config, json!({ "plugins": { "entries": { "troupe": { "config": rules } } } }));
        assert_eq!(World::new(config).chat("x", json!({ "group": false })).agent, "nova");
    }
}

#[test]
fn what_belongs_to_a_name_stays() {
    let config = named("C++ 🔧", "🌿");
    assert_eq!(
        ["plan C", "c++?", "🌿?", "🔥?"].map(|text| first(&config, text)),
        ["main", "rex", "nova", "main"]
    );
    refused(switch(&config, "🔥"), "There is no agent");
    refused(switch(&named("Rex", "Ana (US)"), "Ana (EU)"), "There is no agent");
}

#[test]
fn names_that_are_alike_once_bare_are_told_apart_by_their_ornaments() {
    let config = named("Juniper 🔥", "Juniper 🌿");
    has(&problems(&config), "People will call both it and rex \"juniper\"");
    assert_eq!(
        ["Juniper 🌿, hi", "Juniper 🔥, hi", "Juniper, hi"].map(|it| first(&config, it)),
        ["nova", "rex", "rex"]
    );
    refused(switch(&config, "Juniper"), "Use an id: rex, nova.");
    has(&switch(&config, "Juniper 🌿").unwrap(), "(nova) answers");
    let config = named("Juniper 🔥", "Juniper");
    assert_eq!(["Juniper, hi", "Juniper 🔥, hi"].map(|it| first(&config, it)), ["nova", "rex"]);
    has(&switch(&config, "juniper").unwrap(), "(nova) answers");
    assert_eq!(first(&named("Rex", "Rex Junior"), "Rex Junior, hi"), "nova");
}

#[test]
fn a_companion_answers_to_its_agents_names_unless_another_is_called_that() {
    let config = |companions| {
        let turns = json!({ "turns": { "companions": companions } });
        merged(
            named("Rexford 🐕", "Nova"),
            json!({ "plugins": { "entries": { "troupe": { "config": turns } } } }),
        )
    };
    let own = config(json!({ "rex": { "name": "Rex" } }));
    assert_eq!(["Rex?", "Rexford?"].map(|text| first(&own, text)), ["rex"; 2]);
    assert_eq!(
        first(&config(json!({ "main": { "name": "Ada" }, "nova": { "name": "Aria" } })), "Aria?"),
        "nova"
    );
    let remote = config(json!({ "Rexford": { "botId": "77" } }));
    assert_eq!(turns(&all(&mut World::with(load(&remote)), "Rexford?")), [Skip; 3]);
}

#[test]
fn a_team_member_is_found_by_its_bare_name_or_its_agents() {
    let members = json!({ "web": { "agent": "nova" }, "Ana 🔥": { "role": "A" }, "Bo 🔥": { "role": "B" }, "Bo 🌿": { "role": "C" } });
    let config = merged(
        gateway(led(json!({ "members": members }))),
        json!({ "agents": { "entries": { "nova": { "name": "Juniper 🌿" } } } }),
    );
    let mut world = World::running(config, json!([]));
    for (name, member) in [("Juniper", "web"), ("@ana", "Ana 🔥"), ("Bo 🌿", "Bo 🌿")] {
        assert_eq!(world.create("pm", json!({ "assign_to": name })).unwrap()["assigned_to"], member);
    }
    refused(world.create("pm", json!({ "assign_to": "Bo" })), "Name one of them: Bo 🔥, Bo 🌿");
}
