//! Follows each chain of hand-offs by its turns and by what its chat is shown.

use std::collections::BTreeMap;

use troupe_core::{Effect, PostOutcome, Request, WakeReason};

use super::Step;
use crate::coverage::Coverage;

#[derive(Debug, Default)]
struct Chain {
    /// Each hand-off, and the turn that its receiver is in.
    stages: BTreeMap<String, Option<String>>,
    /// The id and the tag of each post, in order.
    posts: Vec<(String, String)>,
    is_last_post_sent: bool,
}

#[derive(Default)]
pub(super) struct Chains(BTreeMap<String, Chain>);

impl Chains {
    pub fn watch(&mut self, step: &Step<'_>, coverage: &mut Coverage) {
        match step.request() {
            Some(Request::TurnEnded { id, .. }) => self.end_turn(id),
            Some(Request::PostEnded { id, outcome: PostOutcome::Sent, .. }) => {
                self.0.values_mut().for_each(|chain| chain.is_last_post_sent |= chain.ends_with(id));
            }
            _ => {}
        }
        for effect in &step.outcome.effects {
            match effect {
                Effect::Abort { id, .. } => self.end_turn(id),
                Effect::Wake { id, to, run, attempt, reason, .. }
                    if to.starts_with("agent:") && *reason != WakeReason::Question =>
                {
                    self.0.entry(run.clone()).or_default().wake(attempt, id, step);
                }
                Effect::Post { id, chain, text, .. } => {
                    self.0.entry(chain.clone()).or_default().post(id, text, coverage)
                }
                _ => {}
            }
        }
    }

    fn end_turn(&mut self, id: &str) {
        let turns = self.0.values_mut().flat_map(|chain| chain.stages.values_mut());
        turns.for_each(|turn| drop(turn.take_if(|turn| turn == id)));
    }

    pub fn require_all_ended(&self) {
        for (id, chain) in &self.0 {
            let count = |tag: &str| chain.posts.iter().filter(|(_, own)| own == tag).count();
            let ends_well = chain.posts.last().is_some_and(|(_, tag)| tag == "[FINISH]");
            let is_told = chain.is_last_post_sent
                && [count("[HANDOFF]"), count("[ACK]")] == [chain.stages.len(); 2]
                && count("[FINISH]") == usize::from(ends_well)
                && (ends_well || count("[ERROR]") > 0);
            require!(is_told, "every chain ends and says how", "{id}: {chain:?}");
        }
    }
}

impl Chain {
    fn ends_with(&self, post: &str) -> bool {
        self.posts.last().is_some_and(|(last, _)| last == post)
    }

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

    fn post(&mut self, id: &str, text: &str, coverage: &mut Coverage) {
        if self.ends_with(id) {
            return;
        }
        let is_next =
            (self.posts.is_empty() || self.is_last_post_sent) && self.posts.iter().all(|(old, _)| old != id);
        require!(is_next, "no post overtakes another", "{id} after {:?}", self.posts);
        let tag = text.split(' ').next().unwrap_or_default();
        coverage.note(tag);
        coverage.note_if(text.contains("hop limit"), "chain at its hop limit");
        self.posts.push((id.to_owned(), tag.to_owned()));
        self.is_last_post_sent = false;
    }
}
