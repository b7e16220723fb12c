use serde_json::json;
use troupe_core::WakeReason;

use crate::harness::*;

#[test]
fn a_diamond_takes_a_plan_four_tasks_and_a_wrap_up() {
    let mut world = World::running(led(json!({})), json!([]));
    let last = json!({ "description": "Join", "assign_to": "api", "depends_on": ["web", "QA"] });
    let plan = json!([task("api"), after("web", &["api"]), after("qa", &["api"]), last]);
    world.call("pm", "team_task", json!({ "action": "create", "tasks": plan })).unwrap();
    world.end("pm");
    assert_eq!([world.status("t0001"), world.status("t0002")], ["WORKING", "BLOCKED"]);
    world.finish("api", "The schema");
    assert_eq!(world.running.len(), 2, "the middle two run together");
    world.finish("web", "The form");
    assert_eq!(world.status("t0004"), "BLOCKED");
    world.finish("qa", "The tests");
    let briefing = world.turn("api").prompt();
    for part in ["Back end", "Build the login", "web: Front end", "t0004\nJoin", "The form", "The tests"] {
        has(&briefing, part);
    }
    world.finish("api", "All joined");
    let digest = world.turn("pm");
    assert_eq!(digest.reason, WakeReason::WrapUp);
    ["The schema", "The form", "The tests", "All joined"]
        .into_iter()
        .for_each(|result| has(&digest.message, result));
    world.call("pm", "team_run", json!({ "action": "complete", "result": "Login works" })).unwrap();
    world.end("pm");
    assert_eq!(world.woken(), ["pm", "api", "web", "qa", "api", "pm"]);
    assert_eq!(world.result(), "dev r0001 is complete.\n\nLogin works");
    assert_eq!(world.run("r0001")["usage"], json!({ "turns": 6, "tokens": 600 }));
    assert_eq!(
        world.store.live.keys().map(|key| key.0.as_str()).collect::<Vec<_>>(),
        ["cost_total", "cost_total", "ledger", "team"]
    );
}

#[test]
fn a_member_has_one_turn_at_a_time_across_runs() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world.start(json!([task("web")]));
    world.set("web", "t0001", "COMPLETED").unwrap();
    assert_eq!(world.status("t0002"), "PENDING");
    world.end("web");
    assert_eq!(world.status("t0002"), "WORKING");
}

#[test]
fn max_parallel_gives_each_task_its_own_session() {
    let work = json!({ "description": "Page", "assign_to": "web" });
    let mut world = World::running(
        peers(json!({ "members": { "web": { "max_parallel": 2 } } })),
        json!([work, work, work]),
    );
    assert_eq!(world.running.len(), 2);
    assert_ne!(world.running[0].origin.session, world.running[1].origin.session);
    refused(world.set("web", "t0002", "COMPLETED"), "another of your sessions");
    world.finish("web", "One");
    assert_eq!(world.status("t0003"), "WORKING");
}

#[test]
fn a_task_taken_up_in_another_turn_is_held_to_the_same_rules() {
    let mut world = World::running(led(json!({})), json!([]));
    world.create("pm", json!({ "assign_to": "pm" })).unwrap();
    world.set("pm", "t0001", "WORKING").unwrap();
    world.end("pm");
    assert_eq!((world.turn("pm").reason, world.turn("pm").task), (WakeReason::Nudge, Some("t0001".into())));
}

#[test]
fn a_bad_plan_adds_nothing() {
    let mut world = World::running(led(json!({})), json!([]));
    let mut plan = |tasks| world.call("pm", "team_task", json!({ "action": "create", "tasks": tasks }));
    refused(
        plan(json!([task("pm"), after("web", &["qa"]), after("api", &["web"]), after("qa", &["api"])])),
        "web → qa → api → web",
    );
    refused(plan(json!([after("web", &["web"])])), "cycle");
    refused(plan(json!([task("web"), after("api", &["webb"])])), "tasks[1]: depends_on has \"webb\"");
    refused(plan(json!([task("web"), after("api", &["1"])])), "no task id in this run");
    refused(plan(json!([task("web"), task("web")])), "Two tasks are named");
    refused(plan(json!([task("web"), task("nobody")])), "tasks[1]: There is no member");
    refused(plan(json!([{ "assign_to": "web" }])), "tasks[0].description: Required");
    assert_eq!(plan(json!([task("web")])).unwrap()["tasks"][0]["task_id"], "t0001");
    assert_eq!(world.woken(), ["pm", "web"]);
}

#[test]
fn cancelling_stops_the_turn_and_reaches_all_dependents() {
    let mut world = World::running(
        led(json!({})),
        json!([task("api"), after("web", &["api"]), after("qa", &["web"]), task("pm")]),
    );
    assert_eq!(world.set("requester", "t0001", "CANCELED").unwrap()["tasks_canceled"], 3);
    assert_eq!(world.aborted, ["dev/api"]);
    refused(world.set("api", "t0001", "COMPLETED"), "replaced or canceled");
    refused(world.create("pm", json!({ "depends_on": "t0003" })), "was canceled");
}

#[test]
fn reassigning_work_under_way_moves_it_to_a_new_attempt() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    world.update("requester", "t0001", json!({ "assign_to": "qa", "message": "web is busy" })).unwrap();
    assert_eq!(world.aborted, ["dev/web"]);
    has(&world.turn("qa").message, "web is busy");
    refused(world.set("web", "t0001", "COMPLETED"), "replaced or canceled");
}

#[test]
fn arguments_are_taken_as_models_send_them() {
    let mut world = World::running(led(json!({})), json!([]));
    let as_text = r#"[{"name": 1, "description": "API", "required_skills": "api", "assign_to": ""}, "Docs"]"#;
    let reply = world
        .call(
            "pm",
            "team_task",
            json!({ "action": "Create", "tasks": as_text, "task_id": "", "depends_on": null }),
        )
        .unwrap();
    assert_eq!(reply["count"], 2);
    let sloppy = json!({ "status": "input required", "message": "Which?", "learning": { "content": "" }, "deliverables": [] });
    assert_eq!(world.update("api", "T0001", sloppy).unwrap()["status"], "INPUT_REQUIRED");
    let asked = world
        .call("pm", "team_task", json!({ "action": "query", "filter_status": "Input_Required" }))
        .unwrap();
    assert_eq!(asked["count"], 1);
    assert_eq!(world.set("pm", "t0002", "cancelled").unwrap()["status"], "CANCELED");
    refused(world.set("pm", "t0001", "shipped"), "status: \"shipped\" is not a choice");
    refused(world.create("pm", json!({ "asign_to": "web" })), "Did you mean \"assign_to\"?");
    refused(world.call("pm", "team_task", json!({})), "action: Required. Use one of: create, update, query.");
    refused(world.create("pm", json!({ "description": "x".repeat(256 * 1024 + 1) })), "over 256 KiB");
    refused(
        world.update("api", "t0001", json!({ "depends_on": "t0002" })),
        "cannot change its description or depends_on",
    );
    refused(world.set("api", "t1", "WORKING"), "Give the exact id");
}

#[test]
fn ten_thousand_tasks_are_the_limit_and_are_listed_in_pages() {
    let link = |n: u32| json!({ "name": format!("n{n}"), "description": "Step", "depends_on": (n > 0).then(|| format!("n{}", n - 1)) });
    let mut world = World::running(peers(json!({})), (0..10_000).map(link).collect());
    refused(world.create("web", json!({})), "at most 10000 tasks");
    let (mut seen, mut cursor) = (0, json!(null));
    loop {
        let mut page =
            world.call("web", "team_task", json!({ "action": "query", "cursor": cursor })).unwrap();
        assert_eq!(page["tasks"][0]["task_id"], format!("t{:04}", seen + 1));
        seen += page["count"].as_u64().unwrap();
        cursor = page["cursor"].take();
        if cursor.is_null() {
            break;
        }
    }
    assert_eq!(seen, 10_000);
    assert_eq!(world.set("requester", "t0001", "CANCELED").unwrap()["tasks_canceled"], 10_000);
}

#[test]
fn huge_input_makes_neither_a_huge_briefing_nor_a_huge_refusal() {
    let huge = |letter: &str| letter.repeat(200_000);
    let mut world = World::new(peers(json!({})));
    world
        .call("requester", "team_run", json!({ "action": "start", "goal": huge("g"), "tasks": huge("d") }))
        .unwrap();
    for _ in 0..10 {
        world.report("web", json!({ "status": "INPUT_REQUIRED", "message": huge("q") }));
        world.command(&format!("answer {}", huge("a"))).unwrap();
    }
    let briefing = world.turn("web").message;
    assert!(briefing.len() < 80_000, "{}", briefing.len());
    has(&briefing, "(Cut short. team_task query with task_id t0001 has it all.)");
    let ring = json!({ "name": huge("\u{1}"), "description": "Ring", "depends_on": huge("\u{1}") });
    refused(world.call("web", "team_task", json!({ "action": "create", "tasks": ring })), "cycle");
}

#[test]
fn queries_filter_by_status_and_by_member() {
    let again = json!({ "description": "Again", "assign_to": "web" });
    let mut world =
        World::running(peers(json!({})), json!([task("web"), after("qa", &["web"]), task("api"), again]));
    let mut ids = |args| {
        let reply = world.call("web", "team_task", merged(json!({ "action": "query" }), args)).unwrap();
        reply["tasks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|task| task["task_id"].as_str().unwrap()[4..].to_owned())
            .collect::<String>()
    };
    assert_eq!(ids(json!({ "filter_status": ["pending", "working"] })), "134");
    assert_eq!(ids(json!({ "filter": "mine" })), "14");
    assert_eq!(ids(json!({ "filter": "mine", "filter_status": "working" })), "1");
    assert_eq!(ids(json!({ "filter": "available" })), "4");
    assert_eq!(ids(json!({ "filter": "unassigned" })), "");
    assert_eq!(ids(json!({ "limit": 2 })), "12");
}
