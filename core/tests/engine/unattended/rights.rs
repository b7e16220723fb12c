//! Who sees amounts, schedules and a provider's words, and who may let work go on.

use serde_json::{Value, json};
use troupe_core::Origin;

use super::play::*;

const GROUP: &str = "-1001";

fn owner() -> Origin {
    person("42", GROUP)
}

fn kim() -> Origin {
    person("77", GROUP)
}

fn gateway(team: Value) -> World {
    let team = peers(merged(json!({ "requesters": ["*"] }), team));
    World::booted(hosted(with_digest(team, json!({})), json!({})))
}

fn started_by(origin: &Origin, team: Value) -> World {
    let mut world = gateway(team);
    world.start_from(origin, json!({ "tasks": tasks("web", 3) })).unwrap();
    world
}

/// All that Kim can learn of r0001 by asking.
fn shown_to_kim(world: &mut World) -> String {
    let commands = ["status", "status r0001", "why t0002", "tell r0001 Hurry"];
    let shown = commands.map(|args| world.command_from(&kim(), true, args).unwrap()).join("\n");
    let status = json!({ "action": "status", "run_id": "r0001" });
    format!("{shown}\n{}", world.call_from(&kim(), "team_run", status).unwrap())
}

#[test]
fn only_the_owner_steers_a_schedule_and_others_see_those_of_their_chat() {
    let mut world = gateway(json!({}));
    has(&world.command_from(&kim(), true, "schedules").unwrap(), "digest");
    for (origin, is_authorized) in [(person("77", "-2002"), true), (kim(), false)] {
        for args in ["schedules", "schedules digets"] {
            let (Ok(reply) | Err(reply)) = world.command_from(&origin, is_authorized, args);
            lacks(&reply, "digest");
        }
    }
    for action in ["pause", "resume", "run"] {
        let args = format!("schedules {action} digest");
        refused(world.command_from(&kim(), true, &args), "owner");
        world.command_from(&person("42", "-2002"), true, &args).unwrap();
    }
}

#[test]
fn requesters_does_not_bind_a_schedule() {
    let mut world = gateway(json!({ "requesters": ["telegram:5"] }));
    world.advance(HOUR);
    world.restart(
        hosted(with_digest(peers(json!({ "requesters": ["telegram:5"] })), json!({})), json!({})),
        0,
    );
    world.work("News");
    has(world.result(), "News");
}

#[test]
fn a_scheduled_run_and_what_it_stores_belong_to_its_chat() {
    let mut world = gateway(json!({}));
    world.await_turn();
    world.call("web", "team_memory", json!({ "action": "set", "key": "seen", "value": "post 7" })).unwrap();
    world.work("News");
    for (group, is_its) in [(GROUP, true), ("-2002", false)] {
        let mut origin = person("77", group);
        origin.authorized = Some(true);
        let value =
            world.call_from(&origin, "team_memory", json!({ "action": "get", "key": "seen" })).unwrap();
        assert_eq!(value["found"], is_its);
        assert_eq!(world.command_from(&origin, true, "result r0001").is_ok(), is_its);
    }
}

#[test]
fn others_are_told_the_share_of_a_budget_and_not_its_amounts() {
    let mut world = started_by(&kim(), json!({ "budget": { "per_day": 7 } }));
    world.spend(6.0);
    world.spend(1.0);
    has(world.told_once("is paused"), "100%");
    world.never_told("$7");
    lacks(&shown_to_kim(&mut world), "of $7");
    has(&world.command_from(&owner(), true, "status").unwrap(), "$7.00 of $7.00 today");
}

#[test]
fn others_are_not_shown_the_providers_words() {
    let mut world = started_by(&kim(), json!({}));
    world.turn_fails(BAD_KEY);
    lacks(world.told_once("was refused"), "sk-12ab");
    lacks(&shown_to_kim(&mut world), "sk-12ab");
    let mut world = gateway(json!({}));
    let mut direct = person("42", "42");
    direct.group = Some(false);
    world.start_from(&direct, json!({})).unwrap();
    world.turn_fails(BAD_KEY);
    has(world.told_once("was refused"), "sk-12ab");
}

#[test]
fn a_group_is_shown_neither_for_the_owners_run() {
    let mut world = started_by(&owner(), json!({ "budget": { "per_day": 7 } }));
    world.turn_fails(BAD_KEY);
    lacks(world.told_once("was refused"), "sk-12ab");
    lacks(&shown_to_kim(&mut world), "sk-12ab");
    world.await_turn();
    world.spend(7.0);
    lacks(world.told_once("is paused"), "of $7");
    lacks(&shown_to_kim(&mut world), "of $7");
}

#[test]
fn a_schedule_posts_amounts_and_the_providers_words_in_a_direct_chat_and_not_in_a_group() {
    for (to, is_direct) in [("telegram:-1001", false), ("telegram:42", true)] {
        let team = peers(json!({ "budget": { "per_day": 7 } }));
        let mut world = World::booted(hosted(with_digest(team, json!({ "to": to })), json!({})));
        world.await_turn();
        world.turn_fails(BAD_KEY);
        assert_eq!(world.told_once("was refused").contains("sk-12ab"), is_direct);
        world.await_turn();
        world.spend(6.0);
        assert_eq!(world.told_once("85%").contains("$6.00 of $7.00"), is_direct);
    }
}

#[test]
fn max_usd_takes_an_authorised_sender_and_a_shared_limit_the_owner() {
    for (limits, kim_may) in [
        (json!({ "max_usd": 1 }), true),
        (json!({ "per_day": 1 }), false),
        (json!({ "per_month": 1 }), false),
        (json!({ "max_usd": 1, "per_day": 1 }), false),
    ] {
        let mut world = started_by(&kim(), json!({ "budget": limits }));
        world.spend(1.0);
        assert!(world.command_from(&kim(), false, "resume r0001").is_err());
        assert!(
            world.call_from(&owner(), "team_run", json!({ "action": "resume", "run_id": "r0001" })).is_err()
        );
        assert_eq!(world.command_from(&kim(), true, "resume r0001").is_ok(), kim_may, "{limits}");
        if !kim_may {
            world.command_from(&owner(), true, "resume r0001").unwrap();
        }
        assert_eq!(world.at_work(), ["web"]);
    }
}

#[test]
fn stopping_and_resuming_is_no_way_past_a_shared_limit() {
    let mut world = started_by(&kim(), json!({ "budget": { "per_day": 1 } }));
    world.spend(1.0);
    world.command_from(&owner(), true, "resume r0001").unwrap();
    world.command_from(&kim(), true, "stop r0001").unwrap();
    world.command_from(&kim(), true, "resume r0001").unwrap();
    assert!(world.running.is_empty());
}
