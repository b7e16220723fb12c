//! Members that are command-line agents, and the commands that stop and start a member.

use serde_json::{Value, json};
use troupe_core::{Effect, NoticeKind, Severity, TurnOutcome, WakeReason, calls};

use crate::harness::*;

fn with_cli(member: &str, settings: Value) -> Value {
    led(merged(json!({ "members": { member: { "cli": "codex" } } }), settings))
}

fn last_effect(world: &World) -> Value {
    json!(world.effects.iter().rfind(|effect| !matches!(effect, Effect::Notify { .. })))
}

fn ask(world: &mut World, authorized: bool, args: &str) -> Reply {
    let mut origin = requester();
    origin.owner = Some(authorized);
    world.send(calls::command(&origin, "team", args, authorized))
}

#[test]
fn a_wake_says_how_to_start_the_program() {
    let options =
        json!({ "cwd": "/src", "edit": true, "extra_args": "-x", "env": "MY_KEY", "command": "/opt/codex" });
    let config = with_cli("web", json!({ "members": { "web": { "model": "o9", "cli_options": options } } }));
    let mut world = World::running(config, json!([task("web"), after("api", &["web"])]));
    let expected = json!({
        "kind": "codex", "command": "/opt/codex", "model": "o9", "folder": "dev/web", "cwd": "/src", "thinking": false,
        "verbose": false, "edit": true, "trust_folder": false, "extra_args": ["-x"], "env": ["MY_KEY"],
    });
    assert_eq!(last_effect(&world)["launch"], json!({ "cli": expected }));
    assert_eq!(world.engine.config().tools_for(&world.turn("web").origin).len(), 5);
    world.finish("web", "done");
    assert_eq!(
        (&last_effect(&world)["to"], &last_effect(&world)["launch"]),
        (&json!("dev/api"), &Value::Null)
    );
}

#[test]
fn settings_that_a_program_cannot_honour_or_that_lift_its_limits_are_reported() {
    let args = |args: Value| json!({ "cli_options": { "extra_args": args } });
    for (member, severity, key) in [
        (json!({ "tools": { "deny": "exec" } }), Severity::Error, "tools"),
        (json!({ "host_skills": [] }), Severity::Error, "host_skills"),
        (json!({ "agent": "main" }), Severity::Error, "cli"),
        (json!({ "cli_options": { "env": "KEY=secret" } }), Severity::Error, "cli_options.env"),
        (json!({ "cli": null, "cli_options": {} }), Severity::Warning, "cli_options"),
        (args(json!(["-s", "danger-full-access"])), Severity::Warning, "cli_options.extra_args"),
        (args(json!("--dangerously-skip-permissions")), Severity::Warning, "cli_options.extra_args"),
        (args(json!("--approval-mode=yolo")), Severity::Warning, "cli_options.extra_args"),
    ] {
        let config = load(&with_cli("web", json!({ "members": { "web": member } })));
        let [problem] = config.problems() else { panic!("{key}: {:?}", config.problems()) };
        assert_eq!((problem.severity, &problem.path), (severity, &format!("teams.dev.members.web.{key}")));
        assert!(!problem.message.contains("secret"));
    }
}

#[test]
fn a_nudge_tells_a_new_process_all_that_the_last_one_knew() {
    let mut world = World::running(with_cli("web", json!({})), json!([task("api"), after("web", &["api"])]));
    world.call("api", "team_send", json!({ "to": "all", "message": "Use port 81" })).unwrap();
    world.finish("api", "The API is up");
    world.end_turn(&world.turn("web"), TurnOutcome::Ok, "I wrote form.tsx", 1);
    let nudge = world.turn("web");
    assert_eq!(nudge.reason, WakeReason::Nudge);
    for words in ["Build the login", "Work for web", "The API is up", "Use port 81", "I wrote form.tsx"] {
        has(&nudge.prompt(), words);
    }
    world.finish("web", "done");
    world.create("pm", json!({ "assign_to": "web" })).unwrap();
    assert!(!world.turn("web").message.contains("Use port 81"));
}

#[test]
fn a_program_that_leads_is_shown_its_plan_when_it_must_decide() {
    let mut world = World::running(with_cli("pm", json!({})), json!([]));
    world
        .create("pm", json!({ "description": null, "tasks": [task("web"), after("qa", &["web"])] }))
        .unwrap();
    world.end("pm");
    world.report("web", json!({ "status": "FAILED", "message": "no design" }));
    has(&world.turn("pm").message, "t0002 BLOCKED qa: Work for qa");
}

#[test]
fn verify_runs_where_the_program_worked() {
    for (member, folder, expected) in [
        ("web", Value::Null, json!("/ws")),
        ("web", json!("app"), json!("/ws/app")),
        ("web", json!("/ci"), json!("/ci")),
        ("api", json!("app"), json!("app")),
    ] {
        let gates =
            json!({ "workflow": { "gates": { "COMPLETED": { "verify": "make", "verify_cwd": folder } } } });
        let mut world = World::running(with_cli("web", gates), json!([task(member)]));
        world.finish(member, "done");
        assert_eq!(last_effect(&world)["cwd"], expected);
    }
}

#[test]
fn a_program_that_cannot_start_is_not_tried_again() {
    let mut world = World::running(with_cli("web", json!({})), json!([task("web")]));
    world.end_turn(&world.turn("web"), TurnOutcome::NotStarted, "Run codex login.", 0);
    assert_eq!((world.status("t0001").as_str(), world.woken()), ("FAILED", vec!["web", "pm"]));
    has(&world.turn("pm").message, "web cannot start: Run codex login.");
    has(&world.posted(NoticeKind::Progress).concat(), "Run codex login.");

    let mut world = World::running(with_cli("pm", json!({})), json!([]));
    world.end_turn(&world.turn("pm"), TurnOutcome::NotStarted, "Run codex login.", 0);
    has(world.result(), "failed: pm planned no tasks: pm cannot start: Run codex login.");
}

#[test]
fn a_stopped_member_holds_its_work_through_a_restart_and_loses_no_attempt() {
    let config = led(json!({ "workflow": { "max_attempts": 1, "timeout": 60 } }));
    let mut world = World::running(config.clone(), json!([task("web")]));
    has(&world.command("stop-agent web").unwrap(), "Stopped dev/web, and ended 1 turn");
    assert_eq!(world.aborted, ["dev/web"]);
    refused(world.set("web", "t0001", "COMPLETED"), "replaced");
    refused(world.command("stop-agent web"), "already stopped");
    world.restart(config, DAY);
    world.advance(DAY);
    assert_eq!(world.woken(), ["web"]);
    assert_eq!(world.posted(NoticeKind::Question).len(), 1);
    let views = ["why t0001", "status", "agents"].map(|command| world.command(command).unwrap());
    for view in views.into_iter().chain([
        world.posted(NoticeKind::Question).concat(),
        world.run("r0001")["waiting_for_user"].to_string(),
    ]) {
        has(&view, "/team start dev/web");
    }
    has(&world.command("start dev/web").unwrap(), "working on t0001");
    has(&world.turn("web").message, "a person stopped the last turn");
    assert_eq!(world.run("r0001")["waiting_for_user"], Value::Null);
    world.finish("web", "done");
    assert_eq!(world.status("t0001"), "COMPLETED");
}

#[test]
fn routing_prefers_a_member_who_is_not_stopped() {
    let mut world = World::new(led(json!({})));
    world.command("stop-agent web").unwrap();
    world.start(json!([{ "description": "Style it", "required_skills": "css" }]));
    assert_eq!((world.woken(), world.posted(NoticeKind::Question).len()), (vec!["qa"], 0));
}

#[test]
fn a_bare_name_must_be_unique_and_only_an_authorised_sender_steers() {
    let mut config = with_cli("web", json!({}));
    config["teams"]["ops"] =
        json!({ "description": "d", "coordination": "peer", "members": { "web": { "role": "r" } } });
    let mut world = World::new(config);
    refused(world.command("stop-agent WEB"), "dev/web, ops/web");
    refused(world.command("start wbe"), "There is no member \"wbe\"");
    refused(world.command("logs"), "Say which member");
    refused(world.command("logs ops/web"), "not a command-line member");
    refused(ask(&mut world, false, "stop-agent api"), "authorised");
    refused(ask(&mut world, false, "start api"), "authorised");
    has(&world.command("start api").unwrap(), "not stopped");
}

#[test]
fn the_host_is_asked_for_what_it_knows_of_a_process_and_shows_a_log_only_to_the_owner() {
    let mut world = World::new(with_cli("web", json!({})));
    for (authorized, args, show) in
        [(false, "agents", "status"), (false, "logs web", "log_path"), (true, "logs dev/WEB", "log_tail")]
    {
        let reply = ask(&mut world, authorized, args).unwrap();
        has(reply["text"].as_str().unwrap(), "dev/web (codex): idle.");
        let [process] = &reply["processes"].as_array().unwrap()[..] else { panic!("{reply}") };
        assert_eq!((&process["member"], &process["show"]), (&json!("dev/web"), &json!(show)));
    }
}
