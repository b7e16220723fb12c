//! What Troupe's own words cost in a model's prompt.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::harness::*;

/// A peer team whose members have long roles and a skill each.
fn crowd(size: usize, settings: Value) -> Value {
    let member = |n| json!({ "role": "Checks prices. ".repeat(10), "skills": [format!("skill-{n}")] });
    let members: Value = (0..size).map(|n| (format!("member-{n}"), member(n))).collect();
    let team = json!({ "description": "Checks", "coordination": "peer", "members": members });
    json!({ "teams": { "dev": merged(team, settings) } })
}

fn first_briefing(size: usize) -> String {
    World::running(crowd(size, json!({})), json!([task("member-0")])).turn("member-0").message
}

#[test]
fn all_the_tools_take_under_7000_characters() {
    let mut config = led(json!({ "dynamic": true }));
    config["handoff"] = json!({});
    let world = World::running(config, json!([]));
    let mut longest = BTreeMap::new();
    for origin in [requester(), world.turn("pm").origin] {
        for tool in world.engine.config().tools_for(&origin) {
            let size = longest.entry(tool.name.clone()).or_insert(0);
            *size = json!(tool).to_string().chars().count().max(*size);
        }
    }
    assert_eq!(longest.len(), 7);
    assert!(longest.values().sum::<usize>() < 7000, "{longest:?}");
}

#[test]
fn a_workers_roster_loses_its_roles_and_then_its_detail_as_the_team_grows() {
    has(&first_briefing(6), "- member-5: Checks prices.");
    has(&first_briefing(20), "- member-19 [skills: skill-19]\n");
    let largest = first_briefing(64);
    has(&largest, "member-19 and 44 more\n- Skills: skill-0, ");
    assert!(largest.len() < 2000, "{largest}");
}

#[test]
fn whoever_plans_is_told_of_every_member() {
    let settings = json!({ "coordination": "orchestrator", "orchestrator": "member-40" });
    let mut world = World::running(crowd(64, settings), json!([]));
    has(&world.turn("member-40").message, "- member-63: Checks prices.");
    world.create("member-40", json!({ "assign_to": "member-0" })).unwrap();
    has(&world.turn("member-0").message, "- Members: member-40 (orchestrator), member-0, ");
}
