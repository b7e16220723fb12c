//! How a chain is stored: a row for each stage while it is live, and one for all once it has ended.

use std::sync::Arc;

use serde_json::{Value, json};
use troupe_core::storage::Change;
use troupe_core::{Engine, Input};

use crate::world::*;

const BOTS: [&str; 2] = ["rex", "nova"];

fn chain_of(hops: usize) -> World {
    let mut world = World::new(json!({ "maxHops": 100 }));
    world.begin(send("rex")).unwrap();
    (1..hops).for_each(|hop| drop(world.pass(BOTS[(hop + 1) % 2], BOTS[hop % 2])));
    world
}

fn chains(world: &mut World) -> Value {
    world.request(json!({ "type": "view", "query": { "of": "chats" } })).unwrap()["chains"].take()
}

fn stage_rows(world: &World) -> usize {
    world.store.live.keys().filter(|(kind, _)| kind == "handoff_stage").count()
}

#[test]
fn a_hop_writes_no_more_in_a_long_chain_than_in_a_short_one() {
    let written = |hops| {
        let mut world = chain_of(hops);
        let call = json!({ "type": "tool", "origin": world.turn("nova").origin, "tool": "team_handoff", "args": send("rex") });
        let input = Input::Request(serde_json::from_value(call).unwrap());
        let outcome = world.store.feed(&mut world.engine, input, world.now);
        assert_eq!(outcome.reply.unwrap()["status"], "sent");
        let bytes = |change: &Change| if let Change::Put(record) = change { record.body.len() } else { 0 };
        outcome.changes.iter().map(bytes).sum::<usize>()
    };
    let (short, long) = (written(12), written(98));
    assert!(long < short * 11 / 10, "{long} bytes against {short}");
}

#[test]
fn its_rows_open_in_any_order_and_all_go_when_it_ends() {
    let mut world = chain_of(12);
    let before = chains(&mut world);
    assert_eq!((before[0]["handoffs"].as_array().unwrap().len(), stage_rows(&world)), (12, 12));
    let backwards = Vec::from_iter(world.store.records()).into_iter().rev();
    world.engine = Engine::restore(Arc::new(load(&world.host)), "unused", backwards).unwrap();
    assert_eq!(chains(&mut world), before);
    world.end("nova", "Chart");
    assert!(!world.has_live("chain") && !world.has_live("handoff_stage"));
    assert_eq!(world.begin(json!({ "action": "status", "id": "h0001" })).unwrap()["hops"], 12);
    assert_eq!(Vec::from_iter(world.store.archived.keys().map(|(kind, _)| kind)), ["chain"]);
}

#[test]
fn a_chain_that_is_stored_as_one_row_is_split_when_it_next_changes() {
    for ends_at_once in [false, true] {
        let mut world = chain_of(4);
        let (before, live) = (chains(&mut world), &mut world.store.live);
        let mut take = |kind: &str, key: String| {
            serde_json::from_str::<Value>(&live.remove(&(kind.into(), key)).unwrap()).unwrap()
        };
        let mut chain = take("chain", "h0001".into());
        chain["stages"] =
            (1..=4).map(|n| take("handoff_stage", format!("h0001-{n}"))["stage"].take()).collect();
        live.insert(("chain".into(), "h0001".into()), chain.to_string());
        world.engine = Engine::restore(Arc::new(load(&world.host)), "unused", world.store.records()).unwrap();
        assert_eq!(chains(&mut world), before);
        if !ends_at_once {
            world.pass("nova", "rex");
            let grown = chains(&mut world);
            world.restart();
            assert_eq!((chains(&mut world), stage_rows(&world)), (grown, 5));
        }
        world.end(if ends_at_once { "nova" } else { "rex" }, "Chart");
        has(world.only("[FINISH]"), "Chart");
        assert!(!world.has_live("chain") && !world.has_live("handoff_stage"));
    }
}
