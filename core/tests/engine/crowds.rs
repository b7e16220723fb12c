//! Random rooms, whose bots get messages late or never, fail and go quiet, through restarts and edits.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use troupe_core::{Effect, Timestamp, Turn};

use crate::chats::gateway;
use crate::harness::*;
use crate::turns::{BOTS, settings};
use crate::unruly::{Dice, seeds};

const CAP_MS: u64 = 20 * SECOND;
const TEXTS: [&str; 7] = ["hi", "hi", "Nova?", "stars", "hello everyone", "panic", "law"];

fn random_config(dice: &mut Dice) -> Value {
    let turns = json!({ "mode": dice.pick(&["advise", "ordered", "single"]), "maxHoldMs": CAP_MS });
    let rules =
        json!([{ "agent": dice.pick(&["rex", "counsel"]), dice.pick(&["keywords", "sticky"]): "law" }]);
    gateway(merged(settings(turns), json!({ "switching": { "rules": rules } })))
}

#[derive(Default)]
struct Host {
    /// Copies on their way.
    coming: Vec<(&'static str, Value)>,
    held: BTreeMap<String, Timestamp>,
    running: Vec<(String, String)>,
}

impl Host {
    fn act(&mut self, world: &mut World, dice: &mut Dice, config: &mut Value) {
        match dice.below(40) {
            0..6 => {
                let (text, id) = (dice.pick(&TEXTS), dice.below(1000).to_string());
                let shared = json!({ "id": id, "thread": dice.maybe(4, "7"), "mentions": [dice.pick(&["", "nova", "stranger"])] });
                for bot in BOTS {
                    let copy =
                        merged(shared.clone(), json!({ "agent": bot, "mentioned": dice.below(10) == 0 }));
                    self.coming.extend((dice.below(8) > 0).then_some((text, copy)));
                }
            }
            6..24 if !self.coming.is_empty() => {
                let (text, copy) = self.coming.remove(dice.below(self.coming.len().min(4)));
                let verdict = world.chat(text, copy);
                match (verdict.turn, verdict.id.clone()) {
                    (Turn::Hold, id) => drop(self.held.entry(id.unwrap()).or_insert(world.now)),
                    (Turn::Go, Some(id)) => {
                        has(&world.briefing(&verdict, json!([])), " of 3 for this message");
                        self.running.push((id, verdict.agent));
                    }
                    _ => {}
                }
            }
            24..34 if !self.running.is_empty() => {
                let (id, agent) = self.running.remove(dice.below(self.running.len()));
                let outcome = dice.pick(&["ok", "ok", "ok", "error", "stopped"]);
                world.say(&agent, dice.pick(&["Yes.", ""]), json!({ "ids": [id], "outcome": outcome }));
            }
            34 => world.restart(config.clone(), SECOND),
            35 => {
                *config = random_config(dice);
                world.reconfigure(config.clone());
            }
            _ => world.advance(dice.pick(&[100, 2000, 15_000])),
        }
        self.take_releases(world);
    }

    fn take_releases(&mut self, world: &mut World) {
        for effect in std::mem::take(&mut world.effects) {
            let Effect::Release { id, agent, turn, .. } = effect else { panic!("unexpected {effect:?}") };
            assert!(self.held.remove(&id).is_some() && turn != Turn::Hold, "{id} was not held");
            self.running.extend((turn == Turn::Go).then_some((id, agent)));
        }
        assert!(self.held.values().all(|since| world.now.since(*since) < CAP_MS), "a hold outlasted its cap");
    }
}

#[test]
fn every_hold_ends_once_and_within_its_cap_and_no_round_is_kept_for_ever() {
    for seed in seeds() {
        let (mut dice, mut host) = (Dice(seed), Host::default());
        let mut config = random_config(&mut dice);
        let mut world = World::new(config.clone());
        for _ in 0..100 {
            host.act(&mut world, &mut dice, &mut config);
        }
        world.advance(DAY);
        host.take_releases(&mut world);
        assert_eq!(world.engine.next_deadline(), None, "seed {seed}");
        assert!(world.store.live.keys().all(|(kind, _)| kind != "round"), "seed {seed}");
    }
}
