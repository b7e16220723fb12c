use serde_json::{Value, json};
use troupe_core::{Origin, calls};

use crate::harness::*;

fn start_as(world: &mut World, origin: &Origin) -> Reply {
    world.call_from(origin, "team_run", json!({ "action": "start", "goal": "Go", "team": "dev" }))
}

fn person(agent: &str, channel: &str, sender: Option<&str>) -> Origin {
    let mut origin = Origin::agent(agent);
    (origin.channel, origin.sender) = (Some(channel.into()), sender.map(Into::into));
    origin
}

fn tools(config: &Value, origin: &Origin) -> Vec<String> {
    load(config).tools_for(origin).into_iter().map(|tool| tool.name).collect()
}

#[test]
fn a_worker_creates_tasks_only_for_itself_unless_it_may_delegate() {
    let mut world = World::running(
        led(json!({ "members": { "api": { "can_delegate": true } } })),
        json!([task("web"), task("api")]),
    );
    refused(world.create("web", json!({ "assign_to": "qa" })), "only for yourself");
    assert_eq!(world.create("web", json!({ "required_skills": "test" })).unwrap()["assigned_to"], "web");
    refused(world.update("web", "t0003", json!({ "assign_to": "qa" })), "only for yourself");
    assert_eq!(world.create("api", json!({ "assign_to": "qa" })).unwrap()["assigned_to"], "qa");
    assert_eq!(world.create("requester", json!({ "assign_to": "qa" })).unwrap()["assigned_to"], "qa");
}

#[test]
fn a_peer_leaves_placing_to_routing_unless_it_may_delegate() {
    let mut world = World::running(
        peers(json!({ "members": { "api": { "can_delegate": true } } })),
        json!([task("web"), task("api")]),
    );
    refused(world.create("web", json!({ "assign_to": "qa" })), "Give required_skills instead");
    assert_eq!(world.create("web", json!({ "required_skills": "test" })).unwrap()["assigned_to"], "qa");
    assert_eq!(world.create("api", json!({ "assign_to": "qa" })).unwrap()["assigned_to"], "qa");
}

#[test]
fn starting_cancelling_and_completing_have_their_owners() {
    let mut world = World::running(led(json!({})), json!([]));
    world.create("pm", json!({ "assign_to": "web" })).unwrap();
    for member in ["pm", "web"] {
        refused(
            world.call(member, "team_run", json!({ "action": "start", "goal": "More" })),
            "Members cannot start",
        );
        refused(world.call(member, "team_run", json!({ "action": "cancel" })), "Only the requester");
    }
    refused(world.call("pm", "team_run", json!({ "action": "complete" })), "t0001 (WORKING)");
    world.set("web", "t0001", "COMPLETED").unwrap();
    refused(world.call("web", "team_run", json!({ "action": "complete" })), "Only pm completes");
    assert_eq!(
        world.call("requester", "team_run", json!({ "action": "complete" })).unwrap()["status"],
        "COMPLETED"
    );
    assert_eq!(
        world.call("pm", "team_run", json!({ "action": "complete" })).unwrap()["status"],
        "already_completed"
    );
    refused(world.create("pm", json!({})), "has ended as COMPLETED");
}

#[test]
fn a_member_sees_only_its_own_team_and_changes_only_its_own_run() {
    let mut config = led(json!({}));
    config["teams"]["ops"] =
        json!({ "description": "Runs", "coordination": "peer", "members": { "sre": { "role": "On call" } } });
    let mut world = World::new(config);
    refused(
        world.call("requester", "team_run", json!({ "action": "start", "goal": "Go" })),
        "Say which team, in \"team\": dev, ops",
    );
    for (team, member) in [("ops", "sre"), ("dev", "web"), ("dev", "api")] {
        world
            .call(
                "requester",
                "team_run",
                json!({ "action": "start", "goal": "Go", "team": team, "tasks": [task(member)] }),
            )
            .unwrap();
    }
    world.call("sre", "team_memory", json!({ "action": "set", "key": "secret", "value": "1" })).unwrap();
    assert_eq!(
        world.call("web", "team_memory", json!({ "action": "get", "key": "secret", "team": "ops" })).unwrap()
            ["found"],
        false
    );
    refused(
        world.call("web", "team_task", json!({ "action": "query", "task_id": "t0001" })),
        "Team dev has no task",
    );
    refused(
        world.call("web", "team_task", json!({ "action": "query", "run_id": "r0001" })),
        "Team dev has no run",
    );
    refused(world.call("web", "team_send", json!({ "to": "sre", "message": "Hi" })), "There is no member");
    refused(world.create("web", json!({ "run_id": "r0003" })), "belongs to run r0002");
    refused(world.create("web", json!({ "depends_on": "t0003" })), "no task id in this run");
    assert_eq!(world.status("t0001"), "WORKING", "the requester's team is inferred from the id");
}

#[test]
fn the_session_and_not_the_agent_makes_a_member() {
    let config = led(json!({ "members": { "web": { "agent": "main" } } }));
    let mut world = World::running(config.clone(), json!([task("web"), task("api")]));
    refused(world.set("requester", "t0001", "COMPLETED"), "Only its assignee");
    let mut borrowed = world.turn("api").origin;
    borrowed.session = borrowed.session.map(|key| key.replace("at--dev--api", "main"));
    refused(world.call_from(&borrowed, "team_task", json!({ "action": "query" })), "can change nothing");
    let mut spawned = Origin::agent("main");
    spawned.session = Some("agent:main:subagent:1234".into());
    for outsider in [Origin::agent("at--dev--api"), spawned] {
        refused(start_as(&mut world, &outsider), "You may not use team dev");
        assert!(tools(&config, &outsider).is_empty());
    }
    world.finish("web", "Done");
    assert_eq!(world.status("t0001"), "COMPLETED");
}

#[test]
fn requesters_limits_agents_and_senders() {
    let cases = [
        (json!(["main"]), person("main", "irc", Some("anyone")), true),
        (json!(["main"]), person("family", "telegram", Some("42")), false),
        (json!(["telegram:42"]), person("family", "telegram", Some("42")), true),
        (json!(["telegram:42"]), person("main", "discord", Some("42")), false),
        (json!(["telegram:42"]), person("main", "webchat", None), false),
        (json!([42]), person("main", "discord", Some("42")), true),
        (json!(["agent:Main", "telegram:42"]), person("main", "telegram", Some("43")), false),
        (json!(["agent:Main", "telegram:42"]), person("family", "telegram", Some("42")), false),
        (json!(["agent:Main", "telegram:42"]), person("main", "webchat", None), true),
        (json!(["telegram:42"]), person("main", "irc", Some("telegram:42")), false),
    ];
    for (requesters, origin, may) in cases {
        let config = led(json!({ "requesters": requesters }));
        assert_eq!(
            start_as(&mut World::new(config.clone()), &origin).is_ok(),
            may,
            "{requesters} {origin:?}"
        );
        assert_eq!(!tools(&config, &origin).is_empty(), may);
    }
}

#[test]
fn steering_commands_need_an_authorised_and_listed_sender() {
    let config = led(json!({ "requesters": ["telegram:42", "telegram:44"] }));
    let mut world = World::running(config, json!([task("web")]));
    let mut say = |sender, authorized, args: &str| {
        let origin = person("main", "telegram", Some(sender)).in_chat("telegram", "7");
        world.send(calls::command(&origin, "team", args, authorized))
    };
    refused(say("42", false, "approve t0001"), "Only an authorised sender");
    for args in
        ["stop dev", "stop r0001", "approve t0001", "reject t0001 no", "tell r0001 more", "resume r0001"]
    {
        refused(say("44", false, args), "Only an authorised sender");
        refused(say("43", true, args), "not among the requesters");
    }
    for args in ["status dev", "status r0001", "why t0001"] {
        refused(say("43", true, args), "not among the requesters");
        has(&say("44", false, args).unwrap().to_string(), "t0001");
    }
}

#[test]
fn each_agent_is_offered_the_tools_that_it_can_use() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    let member = world.turn("web").origin;
    assert_eq!(
        tools(&led(json!({})), &member),
        ["team_run", "team_task", "team_memory", "team_send", "team_inbox"]
    );
    assert_eq!(tools(&led(json!({})), &requester()), ["team_run", "team_task", "team_memory"]);
    assert_eq!(
        tools(&led(json!({ "shared_memory": { "enabled": false } })), &requester()),
        ["team_run", "team_task"]
    );
    assert!(tools(&json!({}), &requester()).is_empty());
    refused(world.call("requester", "team_inbox", json!({})), "Only members");
    refused(world.call("requester", "team_send", json!({ "to": "web", "message": "Hi" })), "Only members");
}

#[test]
fn a_team_named_like_a_run_does_not_lift_the_check_on_its_tasks() {
    let mut config = led(json!({ "requesters": ["telegram:42"] }));
    config["teams"]["r0001"] = config["teams"]["dev"].clone();
    let mut world = World::new(config);
    let start = json!({ "action": "start", "goal": "Go", "team": "dev", "tasks": [task("web")] });
    world.call("requester", "team_run", start).unwrap();
    let origin = person("main", "telegram", Some("43")).in_chat("telegram", "7");
    let why = calls::command(&origin, "team", "why t0001", true);
    refused(world.send(why), "not among the requesters");
}
