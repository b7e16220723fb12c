//! Follows each held chat message to its release.

use std::collections::BTreeMap;

use serde::Deserialize;
use troupe_core::{Effect, Request, Timestamp, Turn, Verdict};

use super::Step;
use crate::coverage::Coverage;

/// By a verdict's id, when the hold must have ended.
#[derive(Default)]
pub(super) struct Holds(BTreeMap<String, Timestamp>);

impl Holds {
    pub fn watch(&mut self, step: &Step<'_>, coverage: &mut Coverage) {
        for effect in &step.outcome.effects {
            let Effect::Release { id, turn, .. } = effect else { continue };
            let cap = self.0.remove(id);
            require!(cap.is_some() && *turn != Turn::Hold, "a hold ends once", "{effect:?}");
            coverage.note(&format!("hold released: {turn:?}"));
            coverage.note_if(cap == Some(step.now), "hold reached its cap");
        }
        match (step.request(), &step.outcome.reply) {
            (Some(Request::Said { ids, .. }), _) => self.0.retain(|id, _| !ids.contains(id)),
            (Some(Request::Chat { .. }), Ok(reply)) => {
                let verdict = Verdict::deserialize(reply).expect("it is a verdict");
                if verdict.turn == Turn::Hold {
                    let most = step.settings["turns"]["maxHoldMs"].as_u64().expect("only turns hold");
                    self.0.entry(verdict.id.expect("a hold has an id")).or_insert(step.now.plus(most));
                }
            }
            _ => {}
        }
        if step.is_restart() {
            self.require_none();
        } else if step.request().is_some() {
            let late = self.0.iter().find(|(_, cap)| **cap <= step.now);
            require!(late.is_none(), "no message is held forever", "{late:?} is past its cap");
        }
    }

    pub fn require_none(&self) {
        require!(self.0.is_empty(), "no message is held forever", "{:?}", self.0);
    }
}
