//! Bots that share a room: the room and helpers that these tests use.

mod addressing;
mod briefing;
mod chatter;
mod config;
mod copies;
mod follow_ups;
mod holds;
mod links;
mod names;
mod platforms;
mod switched;
mod unanswered;

use serde_json::{Value, json};
use troupe_core::Turn::{self, Go, Hold, Skip};
use troupe_core::{Config, Verdict};

use crate::chats::*;
use crate::harness::*;

pub const BOTS: [&str; 3] = ["main", "rex", "nova"];

pub fn settings(turns: Value) -> Value {
    let companions = json!({
        "nova": { "order": 3, "topics": ["stars", "planets"] },
        "main": { "order": 1 },
        "rex": { "order": 2, "topics": ["dogs", "stars"] },
    });
    json!({ "turns": merged(json!({ "companions": companions }), turns) })
}

fn room(mode: &str) -> World {
    World::new(gateway(settings(json!({ "mode": mode }))))
}

#[track_caller]
fn copy(world: &mut World, bot: &str, text: &str) -> Verdict {
    world.chat(text, json!({ "agent": bot, "handles": [format!("{bot}_bot")] }))
}

/// Every bot gets the message, in the configured order.
#[track_caller]
fn all(world: &mut World, text: &str) -> [Verdict; 3] {
    BOTS.map(|bot| copy(world, bot, text))
}

fn turns(verdicts: &[Verdict; 3]) -> [Turn; 3] {
    verdicts.each_ref().map(|verdict| verdict.turn)
}

fn say(world: &mut World, agent: &str, text: &str) -> Vec<(String, Turn)> {
    world.say(agent, text, json!({}))
}

fn wait(world: &mut World, ms: u64) -> Vec<(String, Turn)> {
    world.releases(|world| world.advance(ms))
}

fn brief(world: &mut World, verdict: &Verdict) -> String {
    world.briefing(verdict, json!([]))
}

#[track_caller]
fn released(actual: Vec<(String, Turn)>, expected: &[(&str, Turn)]) {
    assert_eq!(actual.iter().map(|(agent, turn)| (agent.as_str(), *turn)).collect::<Vec<_>>(), expected);
}
