//! Follows each chain of hand-offs by its turns and by what its chat is shown.

use std::collections::BTreeMap;

use troupe_core::{Effect, Request, WakeReason};

use super::Step;
use super::posts::{Post, Posts};
use crate::coverage::Coverage;

#[derive(Debug, Default)]
struct Chain {
    /// Each hand-off, and the turn that its receiver is in.
    stages: BTreeMap<String, Option<String>>,
    /// The number and the tag of each post, in order.
    posts: Vec<(u64, String)>,
}

#[derive(Default)]
pub(super) struct Chains(BTreeMap<String, Chain>);

impl Chains {
    pub fn watch(&mut self, step: &Step<'_>, posts: &Posts, coverage: &mut Coverage) {
        if let Some(Request::TurnEnded { id, .. }) = step.request() {
            self.end_turn(id);
        }
        for line in posts.fresh().filter(|post| post.kind == "line") {
            self.0.entry(line.queue.clone()).or_default().post(line, coverage);
        }
        for effect in &step.outcome.effects {
            match effect {
                Effect::Abort { id, .. } => self.end_turn(id),
                Effect::Wake { id, to, run, attempt, reason, .. }
                    if to.starts_with("agent:") && *reason != WakeReason::Question =>
                {
                    self.0.entry(run.clone()).or_default().wake(attempt, id, step);
                }
                _ => {}
            }
        }
    }

    fn end_turn(&mut self, id: &str) {
        let turns = self.0.values_mut().flat_map(|chain| chain.stages.values_mut());
        turns.for_each(|turn| drop(turn.take_if(|turn| turn == id)));
    }

    pub fn require_all_ended(&self, posts: &Posts) {
        for (id, chain) in &self.0 {
            let count = |tag: &str| chain.posts.iter().filter(|(_, own)| own == tag).count();
            let ends_well = chain.posts.last().is_some_and(|(_, tag)| tag == "[FINISH]");
            let is_told = chain.posts.iter().all(|(number, _)| posts.is_delivered(*number))
                && [count("[HANDOFF]"), count("[ACK]")] == [chain.stages.len(); 2]
                && count("[FINISH]") == usize::from(ends_well)
                && (ends_well || count("[ERROR]") > 0);
            require!(is_told, "every chain ends and says how", "{id}: {chain:?}");
        }
    }
}

impl Chain {
    fn wake(&mut self, stage: &str, turn: &str, step: &Step<'_>) {
        match self.stages.insert(stage.to_owned(), Some(turn.to_owned())) {
            Some(other) => {
                require!(other.is_none(), "a session has one turn at a time", "{turn} and {other:?}")
            }
            None => {
                let most = step.settings["handoff"]["maxHops"].as_u64().unwrap_or(0);
                require!(self.stages.len() as u64 <= most, "a chain keeps to its hops", "{stage}");
            }
        }
    }

    fn post(&mut self, line: &Post, coverage: &mut Coverage) {
        let tag = line.text.split(' ').next().unwrap_or_default();
        coverage.note(tag);
        coverage.note_if(line.text.contains("hop limit"), "chain at its hop limit");
        self.posts.push((line.number, tag.to_owned()));
    }
}
