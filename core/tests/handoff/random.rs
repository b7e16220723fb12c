//! Bots that do anything at any time, with restarts and failing posts. `TROUPE_SEEDS` runs more.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use crate::world::*;

const AGENTS: [&str; 4] = ["main", "rex", "nova", "coder"];
const MAX_HOPS: usize = 4;

fn play(seed: u64) {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
    let mut below = |bound: usize| {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        (state >> 8) as usize % bound
    };
    let mut world = World::new(json!({ "maxHops": MAX_HOPS, "timeoutMs": 50_000 }));
    for step in 0..120 {
        world.confirms = below(5) > 0;
        let turns = if below(6) == 0 { &world.wakes } else { &world.running };
        let turn = (!turns.is_empty()).then(|| turns[below(turns.len())].clone());
        let action = ["send", "send", "send", "ask", "ask", "answer", "finish", "error", "context", "status"]
            [below(10)];
        let args = json!({ "action": action, "to": AGENTS[below(4)], "task": format!("Task {}", step / 3), "result": "R" });
        match (below(20), turn) {
            (0, _) => world.restart(),
            (1, _) => world.advance(below(40_000) as u64),
            (2, _) if !world.posts.is_empty() => {
                let id = world.posts[below(world.posts.len())].id.clone();
                world.end_post(&id, ["sent", "failed", "refused"][below(3)]);
            }
            (3, _) if below(4) == 0 => {
                let agents = [json!(null), json!(["main", "rex"])][below(2)].clone();
                world.reconfigure(merged(world.host.clone(), json!({ "plugins": { "entries": { "troupe": { "config": { "handoff": { "agents": agents } } } } } })));
            }
            (4..=11, Some(turn)) => drop(world.call_from(&turn.origin, args)),
            (12..=17, Some(turn)) => {
                world.end_turn(&turn.id, ["ok", "ok", "error"][below(3)], ["", "Words"][below(2)])
            }
            _ => drop(world.begin(args)),
        }
        let receivers = world
            .running
            .iter()
            .filter_map(|turn| turn.origin.session.as_ref().filter(|key| key.contains("handoff")));
        assert_eq!(
            receivers.clone().count(),
            receivers.collect::<BTreeSet<_>>().len(),
            "seed {seed}: two turns in one session"
        );
    }
    world.confirms = true;
    world.restart();
    world.advance(50_000);
    assert!(
        !world.has_live("chain") && !world.has_live("handoff_line"),
        "seed {seed}: something never ended"
    );

    let mut chains = BTreeMap::<_, Vec<_>>::new();
    let mut seen = BTreeSet::new();
    for post in world.posts.iter().filter(|post| seen.insert(&post.id)) {
        chains.entry(&post.chain).or_default().push(post.text.split(' ').next().unwrap());
    }
    for (chain, tags) in chains {
        let count = |tag| tags.iter().filter(|own| **own == tag).count();
        let is_sound = count("[ACK]") == count("[HANDOFF]")
            && count("[ACK]") <= MAX_HOPS
            && count("[FINISH]") == usize::from(tags.last() == Some(&"[FINISH]"))
            && count("[FINISH]") + count("[ERROR]") > 0;
        assert!(is_sound, "seed {seed}, {chain}: {tags:?}");
    }
}

#[test]
fn every_chain_ends_within_its_hops_and_says_how() {
    (0..std::env::var("TROUPE_SEEDS").map_or(100, |seeds| seeds.parse().unwrap())).for_each(play);
}
