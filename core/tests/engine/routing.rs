use serde_json::{Value, json};

use crate::harness::*;

fn placed(world: &mut World, who: &str, task: Value) -> String {
    let reply = world.create(who, task).unwrap();
    format!("{} {}", reply["assigned_to"], reply["routing_reason"]).replace('"', "")
}

fn planning(settings: Value) -> World {
    World::running(led(settings), json!([]))
}

#[test]
fn a_named_member_wins_over_skills() {
    let mut world = planning(json!({}));
    assert_eq!(
        placed(&mut world, "pm", json!({ "assign_to": "QA", "required_skills": "react" })),
        "qa direct_assign"
    );
    assert_eq!(placed(&mut world, "pm", json!({ "assign_to": "back END" })), "api direct_assign");
}

#[test]
fn a_wrong_or_ambiguous_name_gets_the_candidates() {
    let mut world = planning(json!({ "members": { "qa": { "role": "Front end" } } }));
    refused(world.create("pm", json!({ "assign_to": "wbe" })), "Known: web");
    refused(world.create("pm", json!({ "assign_to": "apii" })), "Did you mean \"api\"?");
    refused(world.create("pm", json!({ "assign_to": "front end" })), "Name one of them: web, qa");
}

#[test]
fn all_skills_beat_an_overlap_and_a_lighter_load() {
    let mut world = planning(json!({}));
    for _ in 0..2 {
        assert_eq!(
            placed(&mut world, "pm", json!({ "required_skills": ["CSS", "test"] })),
            "qa skill_exact_match"
        );
    }
    assert_eq!(
        placed(&mut world, "pm", json!({ "required_skills": ["api", "database", "css"] })),
        "api skill_best_fit"
    );
}

#[test]
fn ties_go_by_load_and_then_by_order() {
    let mut world = planning(json!({}));
    let members = [0; 3].map(|_| placed(&mut world, "pm", json!({ "required_skills": "css" })));
    assert_eq!(members, ["web skill_exact_match", "qa skill_exact_match", "web skill_exact_match"]);
}

#[test]
fn blocked_tasks_count_as_load_so_that_a_plan_spreads_out() {
    let styled = json!({ "description": "Style", "required_skills": "css", "depends_on": "api" });
    let reply = World::new(led(json!({}))).start(json!([task("api"), styled, styled]));
    assert_eq!([&reply["tasks"][1]["assigned_to"], &reply["tasks"][2]["assigned_to"]], ["web", "qa"]);
}

#[test]
fn the_fallback_takes_what_no_skill_matches() {
    let with = |fallback: Value| planning(json!({ "routing": { "fallback": fallback } }));
    let unmatched = json!({ "required_skills": "rust" });
    assert_eq!(placed(&mut with(json!(null)), "pm", unmatched.clone()), "pm fallback_to_orchestrator");
    assert_eq!(placed(&mut with(json!("qa")), "pm", unmatched.clone()), "qa fallback_to_member");
    refused(
        with(json!("reject")).create("pm", unmatched),
        "required_skills (api, css, database, react, test)",
    );
    let mut world = with(json!("Least-Loaded"));
    let members = [0; 2].map(|_| placed(&mut world, "pm", json!({})));
    assert_eq!(members, ["web fallback_least_loaded", "api fallback_least_loaded"]);
}

#[test]
fn without_an_orchestrator_the_default_is_the_least_loaded() {
    let mut world = World::running(peers(json!({})), json!([]));
    assert_eq!(placed(&mut world, "web", json!({})), "api peer_auto_assign");
}

#[test]
fn why_gives_the_route_and_the_wait() {
    let styled = json!({ "description": "Style", "required_skills": ["css", "sass"], "depends_on": "api" });
    let why = World::running(led(json!({})), json!([task("api"), styled])).command("why t0002").unwrap();
    has(&why, "is BLOCKED. It waits for t0001 (api, WORKING).");
    has(&why, "(skill_best_fit): web has the most of the required skills (css).");
}
