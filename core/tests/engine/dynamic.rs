//! Teams whose orchestrator spawns members.

use serde_json::{Value, json};
use troupe_core::setup::{Receipt, plan, plan_removal};
use troupe_core::{Config, Effect, NoFiles, Origin, WakeReason};

use crate::harness::*;

/// The team `dev`, in which pm starts alone.
fn lone(settings: Value) -> Value {
    let alone =
        json!({ "dynamic": { "max_members": 3 }, "members": { "web": null, "api": null, "qa": null } });
    led(merged(alone, settings))
}

fn spawn_args(name: &str, rest: Value) -> Value {
    let args = json!({ "action": "spawn_agent", "name": name, "type": "coder", "system_prompt": format!("Be {name}") });
    merged(args, rest)
}

fn spawn(world: &mut World, name: &str, rest: Value) -> Reply {
    world.call("pm", "team_member", spawn_args(name, rest))
}

fn act_on(world: &mut World, action: &str, name: &str) -> Reply {
    world.call("pm", "team_member", json!({ "action": action, "name": name }))
}

/// pm, still in its first turn, has spawned ann and bob and given ann t0001.
fn staffed(config: Value) -> World {
    let mut world = World::running(config, json!([]));
    spawn(&mut world, "ann", json!({})).unwrap();
    spawn(&mut world, "bob", json!({})).unwrap();
    world.create("pm", json!({ "assign_to": "ann" })).unwrap();
    world
}

fn last_grant(world: &World) -> Value {
    json!(world.effects.iter().rfind(|effect| matches!(effect, Effect::Wake { .. })))["launch"]["grant"]
        .take()
}

fn has_member_tool(world: &World, origin: &Origin) -> bool {
    world.engine.config().tools_for(origin).iter().any(|tool| tool.name == "team_member")
}

#[test]
fn a_lone_orchestrator_spawns_two_workers_who_end_with_the_run() {
    let mut world = staffed(lone(json!({})));
    has(&world.turn("pm").message, "spawn_agent");
    assert_eq!(world.create("pm", json!({ "required_skills": "Coder" })).unwrap()["assigned_to"], "bob");
    let listed = act_on(&mut world, "list_team", "").unwrap();
    assert_eq!((&listed["count"], &listed["members"][2]["open_tasks"]), (&json!(3), &json!(["t0002"])));
    has(&world.command("agents").unwrap(), "dev/bob (spawned in r0001): working on t0002");
    refused(world.command("stop-agent bob"), "bob was spawned in r0001");
    has(&world.turn("bob").system, "## Your role\nBe bob");
    has(&world.turn("bob").system, "ann: Be ann [skills: coder]");
    assert_eq!(world.turn("bob").origin.agent, world.turn("pm").origin.agent);
    world.call("ann", "team_send", json!({ "to": "all", "message": "never read" })).unwrap();
    world.end("pm");
    world.finish("ann", "one");
    world.finish("bob", "two");
    world.call("pm", "team_run", json!({ "action": "complete", "result": "Both" })).unwrap();
    refused(spawn(&mut world, "late", json!({})), "has ended");
    world.end("pm");
    has(world.result(), "is complete");
    assert!(!world.store.live.keys().any(|(kind, _)| kind == "spawned" || kind == "message"));
}

#[test]
fn only_the_orchestrator_of_a_dynamic_team_has_the_tool() {
    let mut world =
        staffed(lone(json!({ "dynamic": { "max_members": 4 }, "members": { "qa": { "role": "Tests" } } })));
    world.create("pm", json!({ "assign_to": "qa" })).unwrap();
    let offered = world.engine.config().tools_for(&world.turn("pm").origin);
    assert_eq!(offered.len(), 6);
    let size = json!(offered).to_string().len();
    assert!(size <= 6100, "the definitions take {size} characters, which leaves no room for team_handoff");
    let mut fixed = World::running(led(json!({})), json!([]));
    assert!(!has_member_tool(&fixed, &fixed.turn("pm").origin));
    refused(spawn(&mut fixed, "x", json!({})), "Only the orchestrator of a dynamic team");
    for origin in [world.turn("ann").origin, world.turn("qa").origin, requester()] {
        assert!(!has_member_tool(&world, &origin));
        refused(world.call_from(&origin, "team_member", spawn_args("x", json!({}))), "Only the orchestrator");
    }
    let mut relabelled = world.turn("ann").origin;
    relabelled.session = relabelled.session.map(|key| key.replace("-spawned", "-lead"));
    refused(world.call_from(&relabelled, "team_member", spawn_args("x", json!({}))), "can change nothing");
}

#[test]
fn a_spawn_needs_a_free_place_a_free_name_and_a_role() {
    let mut world = World::running(lone(json!({})), json!([]));
    for (name, rest, words) in [
        ("PM", json!({}), "is taken"),
        ("all", json!({}), "is taken"),
        ("a/b", json!({}), "name: A name cannot contain"),
        ("", json!({ "type": null }), "\"name\" is required"),
        ("x", json!({ "system_prompt": null }), "\"system_prompt\" is required"),
    ] {
        refused(spawn(&mut world, name, rest), words);
    }
    assert_eq!(spawn(&mut world, "", json!({})).unwrap()["name"], "coder");
    assert_eq!(spawn(&mut world, "bob", json!({})).unwrap()["places_left"], 0);
    refused(spawn(&mut world, "cy", json!({})), "dynamic.max_members");
    act_on(&mut world, "destroy_agent", "bob").unwrap();
    spawn(&mut world, "cy", json!({})).unwrap();
}

#[test]
fn a_member_gets_only_tools_and_models_that_its_orchestrator_may_grant() {
    let pm =
        json!({ "model": "p/big", "tools": { "allow": ["read", "exec", "web_*"], "deny": ["web_fetch"] } });
    let config = lone(json!({ "dynamic": { "models": ["p/small"] }, "members": { "pm": pm } }));
    let mut world = World::running(config, json!([]));
    for (rest, words) in [
        (json!({ "tools": "write" }), "do not have the tool write"),
        (json!({ "tools": "web_fetch" }), "do not have the tool web_fetch"),
        (json!({ "tools": "*" }), "not the name of one tool"),
        (json!({ "tools": "group:fs" }), "not the name of one tool"),
        (json!({ "tools": "team_member" }), "Only the orchestrator"),
        (json!({ "model_id": "p/huge" }), "Others that you may grant: p/small"),
    ] {
        refused(spawn(&mut world, "ann", rest), words);
    }
    spawn(&mut world, "ann", json!({ "tools": ["Bash", "web_search"], "model_id": "small" })).unwrap();
    world.create("pm", json!({ "assign_to": "ann" })).unwrap();
    let tools = ["exec", "team_inbox", "team_memory", "team_run", "team_send", "team_task", "web_search"];
    assert_eq!(last_grant(&world), json!({ "tools": tools, "model": "p/small" }));
    spawn(&mut world, "bob", json!({ "model_id": "p/big" })).unwrap();
    world.create("pm", json!({ "assign_to": "bob" })).unwrap();
    assert_eq!(last_grant(&world), json!({ "tools": tools[1..6] }));
}

#[test]
fn spawned_members_survive_a_restart() {
    let mut world = staffed(lone(json!({})));
    let (before, grant) = (world.turn("ann"), last_grant(&world));
    world.end("pm");
    world.restart(lone(json!({})), DAY);
    assert_ne!(world.turn("ann").attempt, before.attempt);
    assert_eq!(last_grant(&world), grant);
    assert_eq!(world.engine.attempts("dev/Ann", None).unwrap()[0].id, world.turn("ann").attempt);
    world.finish("ann", "done");
    assert_eq!(world.create("pm", json!({ "assign_to": "bob" })).unwrap()["status"], "WORKING");
}

#[test]
fn another_run_neither_sees_a_spawned_member_nor_waits_for_it() {
    let mut world = staffed(lone(json!({})));
    world.call("pm", "team_send", json!({ "to": "ann", "message": "for the first ann" })).unwrap();
    world.end("pm");
    world.start(json!([]));
    lacks(&world.turn("pm").prompt(), "Be ann");
    refused(world.create("pm", json!({ "assign_to": "ann" })), "There is no member");
    refused(world.call("pm", "team_send", json!({ "to": "bob", "message": "m" })), "There is no member");
    // The first run ends while its ann is still in a turn.
    assert_eq!(world.set("ann", "t0001", "COMPLETED").unwrap()["unread"][0]["message"], "for the first ann");
    world.set("ann", "t0001", "COMPLETED").unwrap();
    world.call("requester", "team_run", json!({ "action": "complete", "run_id": "r0001" })).unwrap();
    spawn(&mut world, "ann", json!({ "system_prompt": "Be another" })).unwrap();
    world.create("pm", json!({ "assign_to": "ann" })).unwrap();
    let second = world.wakes.last().unwrap();
    has(&second.system, "Be another");
    assert!(!second.message.contains("for the first ann"));
}

#[test]
fn a_destroyed_members_tasks_are_routed_again() {
    let mut world = staffed(lone(json!({})));
    let ann = world.turn("ann");
    refused(act_on(&mut world, "destroy_agent", "pm"), "configured members");
    let reply = act_on(&mut world, "destroy_agent", "ann").unwrap();
    assert_eq!(reply["rerouted"], json!([{ "task_id": "t0001", "assigned_to": "bob" }]));
    assert_eq!((&world.aborted[..], world.turn("bob").task), (&["dev/ann".to_owned()][..], ann.task));
    spawn(&mut world, "ann", json!({ "type": "writer" })).unwrap();
    refused(world.call_from(&ann.origin, "team_inbox", json!({})), "replaced");
    act_on(&mut world, "destroy_agent", "bob").unwrap();
    assert_eq!(world.task("t0001")["routing_reason"], "fallback_to_orchestrator");
}

#[test]
fn an_interrupted_member_is_idle_until_the_orchestrators_turn_ends() {
    let mut world = staffed(lone(json!({ "workflow": { "max_attempts": 1, "max_rounds": 1 } })));
    refused(act_on(&mut world, "interrupt_agent", "pm"), "yourself");
    assert_eq!(act_on(&mut world, "interrupt_agent", "bob").unwrap()["interrupted"], false);
    act_on(&mut world, "interrupt_agent", "ann").unwrap();
    world.call("pm", "team_send", json!({ "to": "ann", "message": "Use Rust" })).unwrap();
    assert_eq!((world.aborted.len(), world.woken()), (1, vec!["pm", "ann"]));
    let pm = world.turn("pm");
    world.end("pm");
    let again = world.turn("ann");
    assert_eq!(again.reason, WakeReason::Task);
    has(&again.message, "pm interrupted the last turn");
    has(&again.message, "Use Rust");
    refused(
        world.call_from(&pm.origin, "team_member", json!({ "action": "interrupt_agent", "name": "ann" })),
        "max_rounds",
    );
}

#[test]
fn members_go_when_the_config_no_longer_grants_them() {
    let granting = lone(json!({ "dynamic": { "models": "p/small" } }));
    for (edit, heir) in [
        (json!({ "dynamic": null }), "pm"),
        (json!({ "dynamic": { "models": [] } }), "pm"),
        (json!({ "orchestrator": "qa", "members": { "qa": { "role": "Leads now" } } }), "qa"),
    ] {
        let mut world = World::running(granting.clone(), json!([]));
        spawn(&mut world, "ann", json!({ "model_id": "p/small" })).unwrap();
        world.create("pm", json!({ "assign_to": "ann" })).unwrap();
        world.end("pm");
        world.reconfigure(merged(granting.clone(), json!({ "teams": { "dev": edit } })));
        assert_eq!(world.aborted, ["dev/ann"]);
        assert_eq!(world.task("t0001")["assigned_to"], heir);
    }
}

#[test]
fn dynamic_needs_room_and_an_orchestrator_that_the_host_runs() {
    for (config, words) in [
        (peers(json!({ "dynamic": {} })), "dynamic: Only an orchestrator"),
        (led(json!({ "dynamic": { "max_members": 4 } })), "dynamic.max_members: It counts the 4"),
        (lone(json!({ "dynamic": { "models": "small" } })), "dynamic.models: Write \"small\""),
        (lone(json!({ "members": { "pm": { "cli": "claude" } } })), "command-line orchestrator"),
    ] {
        has(&load(&config).problems()[0].to_string(), words);
    }
}

#[test]
fn nothing_is_spawned_on_a_host_that_cannot_enforce_a_grant() {
    let own = |entry: Value| json!({ "plugins": { "entries": { "troupe": entry } } });
    let bare = own(json!({ "config": lone(json!({ "dynamic": { "models": "p/small" } })) }));
    let done = plan(&load(&bare), &bare, &Receipt::default(), "/ws").unwrap();
    let leave = json!({ "allowedModels": ["p/small"], "allowModelOverride": true });
    assert_eq!(done.config["plugins"]["entries"]["troupe"]["subagent"], leave);
    assert_eq!(plan_removal(&done.config, &done.receipt).config, bare);
    for (edit, words) in [
        (own(json!({ "hooks": { "allowConversationAccess": null } })), "troupe setup"),
        (own(json!({ "hooks": { "allowConversationAccess": false } })), "allowConversationAccess is false"),
        (own(json!({ "hooks": { "allowPromptInjection": false } })), "allowPromptInjection is false"),
        (own(json!({ "subagent": { "allowModelOverride": false } })), "allowModelOverride is false"),
        (json!({ "tools": { "byProvider": { "p/big": { "deny": ["exec"] } } } }), "tools.byProvider"),
    ] {
        let mut world = World::with(Config::load_live(&done.config, &NoFiles));
        world.start(json!([]));
        spawn(&mut world, "ann", json!({})).unwrap();
        world.switch_to(Config::load_live(&merged(done.config.clone(), edit), &NoFiles));
        refused(spawn(&mut world, "bob", json!({})), words);
    }
}

#[test]
fn a_turn_that_outlasts_its_run_is_stopped_and_a_spawned_members_at_once() {
    let mut world = staffed(lone(json!({ "workflow": { "task_timeout": 0 } })));
    world.end("pm");
    world.set("ann", "t0001", "COMPLETED").unwrap();
    world.call("pm", "team_run", json!({ "action": "complete", "result": "Done" })).unwrap();
    assert_eq!(world.aborted, ["dev/ann"]);
    world.advance(120 * SECOND);
    assert_eq!(world.aborted, ["dev/ann", "dev/pm"]);
}

#[test]
fn a_resumed_run_has_the_members_that_are_still_granted() {
    for (settings, assignee) in [(json!({}), "ann"), (json!({ "dynamic": false }), "pm")] {
        let mut world = staffed(lone(json!({ "dynamic": true })));
        world.command("stop dev").unwrap();
        world.reconfigure(lone(settings));
        world.command("resume r0001").unwrap();
        assert_eq!(world.task("t0002")["assigned_to"], assignee);
    }
}

#[test]
fn a_new_member_takes_over_what_nobody_had_the_skill_for() {
    let mut world = World::running(lone(json!({})), json!([]));
    world.create("pm", json!({ "required_skills": "coder" })).unwrap();
    world.create("pm", json!({ "required_skills": "coder", "assign_to": "pm" })).unwrap();
    spawn(&mut world, "ann", json!({})).unwrap();
    assert_eq!(["t0001", "t0002"].map(|id| world.task(id)["assigned_to"].take()), ["ann", "pm"]);
}

#[test]
fn the_revision_of_a_destroyed_members_work_goes_to_another_of_its_type() {
    let mut world = staffed(lone(json!({})));
    world.finish("ann", "Draft");
    act_on(&mut world, "destroy_agent", "ann").unwrap();
    world.set("pm", "t0001", "REVISION_REQUESTED").unwrap();
    assert_eq!(world.task("t0001")["assigned_to"], "bob");
}

#[test]
fn plancks_arguments_are_understood() {
    let lead = json!({ "pm": { "tools": { "deny": ["apply_patch"] } } });
    let mut world =
        World::running(lone(json!({ "dynamic": { "models": ["a/m", "b/m"] }, "members": lead })), json!([]));
    refused(spawn(&mut world, "ann", json!({ "model_id": "m" })), "a/m, b/m");
    let planck = json!({ "description": "Codes", "provider": "b", "model_id": "m", "skills": [], "base_url": "", "tools": ["write"] });
    refused(spawn(&mut world, "ann", merged(planck.clone(), json!({ "base_url": "http://x" }))), "base_url");
    spawn(&mut world, "ann", planck).unwrap();
    world.create("pm", json!({ "assign_to": "ann" })).unwrap();
    has(&world.turn("ann").system, "Codes\n\nBe ann");
    assert_eq!(last_grant(&world)["model"], "b/m");
    assert!(!last_grant(&world).to_string().contains("apply_patch"));
    let destroy = json!({ "action": "destroy_agent", "identifier": "ann", "identifier_type": "name" });
    assert_eq!(world.call("pm", "team_member", destroy).unwrap()["destroyed"], true);
}
