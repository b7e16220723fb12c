//! A team's learnings: kept up to a limit, merged, and recalled by relevance.

use std::collections::BTreeMap;

use super::learning::{Learning, LearningSource, by_worth};
use super::shelf::{Shelf, composed};
use super::vocabulary::Vocabulary;
use crate::base::limits::LEARNINGS;
use crate::base::name::Name;
use crate::base::text::{clip, fold};
use crate::store::table::{Table, read_only};
use crate::teams::config::Team;
use crate::teams::runs::Run;

/// The share of words that two learnings must have in common to be about one thing.
const NEAR_SHARE: f64 = 0.8;
/// The engine has no clock to watch, so `consolidation_timeout` is an allowance of comparisons.
const COMPARISONS_PER_SECOND: u64 = 20_000;

#[derive(Default)]
pub(crate) struct Learnings(Table<Learning>);

read_only!(Learnings, Learning);

impl Learnings {
    pub fn of_team(&self, team: &Name) -> impl DoubleEndedIterator<Item = &Learning> + use<'_> {
        self.by().iter(team).map(|serial| &self[serial])
    }

    /// The learnings of the chat that a run came from.
    pub fn for_run(&self, run: &Run) -> impl Iterator<Item = &Learning> + use<'_> {
        let home = run.home();
        self.of_team(&run.team).filter(move |learning| learning.home == home)
    }

    /// The one that `team_memory` has under this key.
    pub fn find(&self, shelf: &Shelf, key: &str) -> Option<&Learning> {
        let mut learnings = self.of_team(&shelf.team).take_while(|_| key.starts_with(Learning::KEY_PREFIX));
        learnings
            .find(|learning| shelf.has(&learning.home) && composed(&learning.memory_key()) == composed(key))
    }

    /// Gives the key of the one that had to go: its task's of the same category, or in a full store the least.
    pub fn add(&mut self, new: Learning) -> Option<String> {
        let same_key =
            self.of_team(&new.team).find(|old| (old.task, old.category) == (new.task, new.category));
        let least = || self.is_full(&new.team).then(|| self.least(&new.team))?;
        let displaced = same_key.or_else(least).map(|old| (old.serial, old.memory_key()));
        displaced.iter().for_each(|(serial, _)| self.0.remove(serial));
        self.0.put(new);
        displaced.map(|(_, key)| key)
    }

    /// Adds one from another plugin, which displaces none.
    pub fn import(&mut self, learning: Learning) {
        self.0.put(learning);
    }

    pub fn is_full(&self, team: &Name) -> bool {
        self.by().count(team) >= LEARNINGS
    }

    pub fn remove(&mut self, serial: u64) {
        self.0.remove(&serial);
    }

    /// It is one of the chat that has the most, so that no chat crowds out another's.
    fn least(&self, team: &Name) -> Option<&Learning> {
        let mut counts = BTreeMap::<_, usize>::new();
        self.of_team(team).for_each(|learning| *counts.entry(&learning.home).or_default() += 1);
        self.of_team(team).max_by(|a, b| counts[&a.home].cmp(&counts[&b.home]).then(by_worth(a, b)))
    }

    /// Merges each learning of the run into an older one that says the same, which gains trust. One that is
    /// only near an older one may correct it, in any language, so it stays, and is trusted no less.
    pub fn consolidate(&mut self, team: &Team, run: &Run) {
        if !team.knowledge.consolidate || !self.of_team(&team.name).any(|learning| learning.run == run.id) {
            return;
        }
        let mut allowance = team.knowledge.consolidation_seconds.saturating_mul(COMPARISONS_PER_SECOND);
        let mut kept: Vec<Learning> = Vec::new();
        for mut learning in self.for_run(run).cloned().collect::<Vec<_>>() {
            let comparable = if learning.run == run.id { kept.len().min(allowance as usize) } else { 0 };
            allowance -= comparable as u64;
            let is_near = |old: &&Learning| {
                old.category == learning.category
                    && old.vocabulary().overlaps(learning.vocabulary(), NEAR_SHARE)
            };
            let near: Vec<_> = kept[..comparable].iter().filter(is_near).collect();
            if !near.is_empty() {
                let confidence = near.iter().fold(learning.confidence, |most, old| most.max(old.confidence));
                let twin = near.into_iter().find(|old| are_same(&old.content, &learning.content)).cloned();
                learning = match twin {
                    // It keeps its key, and counts as the newest.
                    Some(twin) => {
                        self.0.remove(&twin.serial);
                        kept.retain(|old| old.serial != twin.serial);
                        let confidence = (((confidence + 0.1) * 100.0).round() / 100.0).min(1.0);
                        Learning { serial: learning.serial, confidence, ..twin }
                    }
                    None => Learning { confidence, ..learning },
                };
                self.0.put(learning.clone());
            }
            kept.push(learning);
        }
    }

    pub fn best(&self, run: &Run, most: usize) -> Vec<&Learning> {
        let mut all: Vec<_> = self.for_run(run).collect();
        all.sort_by(|a, b| by_worth(a, b));
        all.truncate(most);
        all
    }

    /// The learnings that share the most with `subject`, where rare words count for more.
    pub fn relevant(
        &self,
        run: &Run,
        subject: &str,
        most: usize,
        admit: impl Fn(&Learning) -> bool,
    ) -> Vec<&Learning> {
        let (home, shelf) = (run.home(), Shelf::of_members(run));
        // What was kept of a result or a failure, unasked, stays in its own chat.
        let is_open = |learning: &Learning| {
            learning.home == home || (learning.source == LearningSource::Stated && shelf.has(&learning.home))
        };
        let open = self.of_team(&run.team).filter(|learning| is_open(learning) && admit(learning));
        let mut ranked = Vec::from_iter(open.map(|learning| (0.0_f64, learning)));
        for word in Vocabulary::of(&clip(subject, 2000)).iter() {
            let sharing = Vec::from_iter(ranked.iter_mut().filter(|(_, learning)| learning.mentions(word)));
            let rarity = 1.0 / sharing.len() as f64;
            sharing.into_iter().for_each(|(score, _)| *score += rarity);
        }
        // A stated lesson may hold for any task, but an old result matters only to a similar one.
        ranked.retain(|(score, learning)| *score > 0.0 || learning.source != LearningSource::Result);
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| by_worth(a.1, b.1)));
        ranked.into_iter().take(most).map(|(_, learning)| learning).collect()
    }
}

/// One word, one sign or the order of words can turn a lesson round, so only case and the last stop may differ.
fn are_same(a: &str, b: &str) -> bool {
    let plain = |text: &str| fold(text.trim_end_matches(['.', '!', '。']));
    plain(a) == plain(b)
}
