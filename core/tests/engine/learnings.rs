use serde_json::{Value, json};

use crate::harness::*;

/// One whole run of one task for web. Returns the briefing that web got.
fn run(world: &mut World, description: &str, report: Value) -> String {
    world.start(json!([{ "description": description, "assign_to": "web" }]));
    let briefing = world.turn("web").message;
    world.report("web", merged(json!({ "status": "COMPLETED" }), report));
    briefing
}

fn lesson(content: &str) -> Value {
    json!({ "learning": content })
}

fn learned(world: &mut World, key: &str) -> Value {
    world
        .call("requester", "team_memory", json!({ "action": "get", "key": format!("learnings:{key}") }))
        .unwrap()["value"]
        .take()
}

fn kept(world: &World) -> usize {
    world.store.live.keys().filter(|key| key.0 == "learning").count()
}

#[test]
fn lessons_long_results_and_failures_are_captured() {
    let mut world = World::new(peers(json!({})));
    run(
        &mut world,
        "A",
        json!({ "result": "r".repeat(60), "learning": { "content": "Pin versions", "confidence": 7, "category": "Fix" } }),
    );
    run(&mut world, "B", json!({ "result": "r".repeat(300) }));
    run(&mut world, "C", json!({ "result": "Short" }));
    run(&mut world, "D", json!({ "status": "FAILED", "message": "No network" }));
    assert_eq!(
        learned(&mut world, "fix:t0001"),
        json!({ "content": "Pin versions", "confidence": 1.0, "category": "fix" })
    );
    assert_eq!(learned(&mut world, "insight:t0002")["content"].as_str().unwrap().chars().count(), 200);
    assert_eq!(learned(&mut world, "failure:t0004")["confidence"], 0.5);
    assert_eq!(kept(&world), 3);
    assert_eq!(world.call("requester", "team_memory", json!({ "action": "list" })).unwrap()["count"], 0);
    world
        .call("requester", "team_memory", json!({ "action": "delete", "key": "learnings:fix:t0001" }))
        .unwrap();
    assert_eq!(kept(&world), 2);
}

#[test]
fn a_briefing_carries_the_few_most_relevant() {
    let mut world = World::new(peers(json!({})));
    run(&mut world, "Migrate", lesson("Postgres migrations need a lock timeout"));
    for n in 0..10 {
        run(&mut world, "Style the page", lesson(&format!("Use the colour {n} for the page")));
    }
    let briefing = run(&mut world, "Add the Postgres index", json!({}));
    has(&briefing, "## Learned earlier\n- (insight) Postgres migrations need a lock timeout");
    assert_eq!(briefing.matches("(insight)").count(), 3);
}

#[test]
fn after_200_runs_the_briefing_is_no_longer_than_after_20() {
    let mut world = World::new(peers(json!({})));
    let report =
        |n| json!({ "result": "r".repeat(80), "learning": format!("Lesson {n:03} about the login page") });
    let sizes: Vec<_> = (0..=250).map(|n| run(&mut world, "Fix the login", report(n)).len()).collect();
    assert!(sizes[20] > sizes[0], "learnings reach the briefing");
    assert!(sizes[200] <= sizes[20], "{} > {}", sizes[200], sizes[20]);
    assert_eq!(kept(&world), 200);
}

#[test]
fn consolidation_merges_duplicates_but_not_opposites() {
    let lessons = [
        "Always run the database migrations before you start the test suite",
        "always run the database migrations before you start the test suite!",
        "Never run the database migrations before you start the test suite",
    ];
    for (consolidation, left, confidence) in [(true, 2, 0.8), (false, 3, 0.7)] {
        let mut world = World::new(peers(json!({ "knowledge": { "consolidation": consolidation } })));
        lessons.iter().for_each(|text| drop(run(&mut world, "Test", lesson(text))));
        assert_eq!(
            (kept(&world), learned(&mut world, "insight:t0001")["confidence"].take()),
            (left, json!(confidence))
        );
    }
}

#[test]
fn a_correction_in_any_language_is_kept_and_comes_before_what_it_corrects() {
    let old = "Vor dem Deployment soll der Cache auf dem Server geleert werden, wenn Last > Limit";
    for new in [
        old.replace("geleert", "nicht geleert"),
        old.replace('>', "<"),
        old.replace("Last > Limit", "Limit > Last"),
    ] {
        let mut world = World::new(peers(json!({})));
        let order_after = |world: &mut World, lessons: &[&str]| {
            lessons.iter().for_each(|text| drop(run(world, "Test", lesson(text))));
            let briefing = run(world, "Test", json!({}));
            assert_eq!(briefing.matches(old).count(), 1);
            briefing.find(&new).unwrap().cmp(&briefing.find(old).unwrap())
        };
        assert!(order_after(&mut world, &[old, old, old, old, &new]).is_lt());
        assert!(order_after(&mut world, &[old]).is_gt(), "it was corrected back");
    }
}

#[test]
fn a_stated_lesson_is_briefed_to_its_end() {
    let mut world = World::new(peers(json!({})));
    run(&mut world, "Test", lesson(&("Clear the cache. ".repeat(30) + "But never in production")));
    has(&run(&mut world, "Test", json!({})), "But never in production");
}

#[test]
fn long_lessons_are_briefed_whole_or_not_at_all() {
    let mut world = World::new(peers(json!({})));
    for advice in ["Clear the cache. ", "Drop each index. "] {
        run(&mut world, "Test", lesson(&(advice.repeat(50) + "But never in production")));
    }
    run(&mut world, "Test", lesson("Tests need a clock"));
    let briefing = run(&mut world, "Test", json!({}));
    assert_eq!(briefing.matches("But never in production").count(), 1, "{briefing}");
    assert_ne!(briefing.contains("Clear the cache"), briefing.contains("Drop each index"));
    has(&briefing, "Tests need a clock");
}

#[test]
fn retention_can_confine_learnings_to_their_run() {
    let mut world = World::new(peers(json!({ "knowledge": { "retention": "current-run" } })));
    run(&mut world, "Test", lesson("Pin versions"));
    assert!(!run(&mut world, "Test", json!({})).contains("Pin versions"));
}

#[test]
fn the_orchestrator_hears_of_a_lesson_once_in_its_next_briefing() {
    for notify in [true, false] {
        let mut world = World::running(
            led(json!({ "knowledge": { "notify_leader": notify } })),
            json!([task("web"), task("api")]),
        );
        world.report("web", json!({ "status": "COMPLETED", "learning": "Pin versions" }));
        assert_eq!(world.wakes.len(), 2, "it costs no turn");
        world.report("api", json!({ "status": "FAILED", "message": "No database" }));
        assert_eq!(world.turn("pm").message.contains("Pin versions"), notify);
        world.end("pm");
        assert!(!world.turn("pm").message.contains("Pin versions"));
    }
}
