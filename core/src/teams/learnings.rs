//! What a team learns from its tasks: captured as they end, merged, and recalled by relevance.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use super::config::Team;
use super::ids::{RunId, TaskId};
use super::shelf::Shelf;
use super::state::{Learning, LearningCategory, LearningSource};
use super::tx::Tx;
use crate::base::limits::LEARNINGS;
use crate::base::name::Name;
use crate::base::text::{Text, fold, is_longer_than, one_line, words};

pub(super) const AUTOMATIC_CONFIDENCE: f64 = 0.5;
pub(crate) const STATED_CHARS: usize = 1000;
/// A shorter result is a status word, and teaches nothing.
const RESULT_WORTH_KEEPING_CHARS: usize = 50;
/// The share of words that two learnings must have in common to be about one thing.
const NEAR_SHARE: f64 = 0.8;
/// The engine has no clock to watch, so `consolidation_timeout` is an allowance of comparisons.
const COMPARISONS_PER_SECOND: u64 = 20_000;

pub(super) struct Lesson<'l> {
    pub content: &'l str,
    pub category: LearningCategory,
    pub confidence: f64,
    pub source: LearningSource,
}

impl<'l> Lesson<'l> {
    fn automatic(content: &'l str, category: LearningCategory, source: LearningSource) -> Self {
        Self { content, category, confidence: AUTOMATIC_CONFIDENCE, source }
    }
}

/// Most trusted first, then newest.
fn by_worth(a: &Learning, b: &Learning) -> Ordering {
    b.confidence.total_cmp(&a.confidence).then(b.serial.cmp(&a.serial))
}

impl Tx<'_> {
    pub(super) fn learnings_of(&self, team: &Name) -> impl DoubleEndedIterator<Item = &Learning> + use<'_> {
        self.state.learnings.by().iter(team).map(|serial| &self.state.learnings[serial])
    }

    pub(super) fn learn(&mut self, id: TaskId, lesson: &Lesson<'_>) {
        let task = self.task(id);
        let (run, subject) = (task.run, one_line(&task.description, 200).into());
        let team = self.state.runs[&run].team.clone();
        let Lesson { category, confidence, source, .. } = *lesson;
        let same_key = self.learnings_of(&team).find(|old| (old.task, old.category) == (id, category));
        let is_full = self.state.learnings.by().count(&team) >= LEARNINGS;
        let least = || is_full.then(|| self.least_learning(&team))?;
        let displaced = same_key.or_else(least).map(|old| (old.serial, old.memory_key()));
        let content =
            one_line(lesson.content, if source == LearningSource::Result { 200 } else { STATED_CHARS });
        let mut details = serde_json::json!({ "run_id": run, "category": category });
        if let Some((serial, key)) = displaced {
            self.state.learnings.remove(&serial);
            details["replaces"] = key.into();
        }
        self.log(&team, "learning_captured", id, &content, details);
        let (serial, content) = (self.ledger.serial.next(), content.into());
        let learning = Learning {
            serial,
            team,
            run,
            home: self.state.runs[&run].home(),
            task: id,
            category,
            content,
            subject,
            confidence,
            source,
            imported_key: None,
        };
        self.state.learnings.put(learning);
    }

    /// It is one of the chat that has the most, so that no chat crowds out another's.
    fn least_learning(&self, team: &Name) -> Option<&Learning> {
        let mut counts = BTreeMap::<_, usize>::new();
        self.learnings_of(team).for_each(|learning| *counts.entry(&learning.home).or_default() += 1);
        self.learnings_of(team).max_by(|a, b| counts[&a.home].cmp(&counts[&b.home]).then(by_worth(a, b)))
    }

    /// The learnings of the chat that a run came from.
    pub(super) fn learnings_at(&self, run: RunId) -> impl Iterator<Item = &Learning> {
        let run = &self.state.runs[&run];
        let home = run.home();
        self.learnings_of(&run.team).filter(move |learning| learning.home == home)
    }

    /// Keeps the start of a result, unless the member stated a lesson of its own.
    pub(super) fn learn_from_result(&mut self, id: TaskId) {
        let task = self.task(id);
        let team = &self.state.runs[&task.run].team;
        let is_stated =
            self.learnings_of(team).any(|old| old.task == id && old.source == LearningSource::Stated);
        let is_worth_keeping =
            |result: &Text| !is_stated && is_longer_than(result, RESULT_WORTH_KEEPING_CHARS);
        if let Some(result) = task.result.clone().filter(is_worth_keeping) {
            self.learn(id, &Lesson::automatic(&result, LearningCategory::Insight, LearningSource::Result));
        }
    }

    pub(super) fn learn_from_failure(&mut self, id: TaskId) {
        if let Some(cause) = self.task(id).message.clone() {
            self.learn(id, &Lesson::automatic(&cause, LearningCategory::Failure, LearningSource::Failure));
        }
    }

    /// Applies `retention: "current-run"`.
    pub(super) fn forget_ended_runs(&mut self, team: &Team) {
        let is_past = |learning: &&Learning| !team.knowledge.across_runs && !self.is_working(learning.run);
        for serial in self.learnings_of(&team.name).filter(is_past).map(|old| old.serial).collect::<Vec<_>>()
        {
            self.state.learnings.remove(&serial);
        }
    }

    /// Merges each learning of the run into an older one that says the same, which gains trust. One that is
    /// only near an older one may correct it, in any language, so it stays, and is trusted no less.
    pub(super) fn consolidate(&mut self, team: &Team, run: RunId) {
        if !team.knowledge.consolidate || !self.learnings_of(&team.name).any(|learning| learning.run == run) {
            return;
        }
        let mut allowance = team.knowledge.consolidation_seconds.saturating_mul(COMPARISONS_PER_SECOND);
        let mut kept: Vec<(Learning, BTreeSet<String>)> = Vec::new();
        for mut learning in self.learnings_at(run).cloned().collect::<Vec<_>>() {
            let own_words = words(&learning.content);
            let comparable = if learning.run == run { kept.len().min(allowance as usize) } else { 0 };
            allowance -= comparable as u64;
            let is_near = |(old, old_words): &&(Learning, _)| {
                old.category == learning.category && are_near(old_words, &own_words)
            };
            let near: Vec<_> = kept[..comparable].iter().filter(is_near).map(|(old, _)| old).collect();
            if !near.is_empty() {
                let confidence = near.iter().fold(learning.confidence, |most, old| most.max(old.confidence));
                let twin = near.into_iter().find(|old| are_same(&old.content, &learning.content)).cloned();
                learning = match twin {
                    // It keeps its key, and counts as the newest.
                    Some(twin) => {
                        self.state.learnings.remove(&twin.serial);
                        kept.retain(|(old, _)| old.serial != twin.serial);
                        let confidence = (((confidence + 0.1) * 100.0).round() / 100.0).min(1.0);
                        Learning { serial: learning.serial, confidence, ..twin }
                    }
                    None => Learning { confidence, ..learning },
                };
                self.state.learnings.put(learning.clone());
            }
            kept.push((learning, own_words));
        }
    }

    pub(super) fn best_learnings(&self, run: RunId, most: usize) -> Vec<&Learning> {
        let mut all: Vec<_> = self.learnings_at(run).collect();
        all.sort_by(|a, b| by_worth(a, b));
        all.truncate(most);
        all
    }

    /// The learnings that share the most with `subject`, where rare words count for more.
    pub(super) fn relevant_learnings(
        &self,
        run: RunId,
        subject: &str,
        most: usize,
        admit: impl Fn(&Learning) -> bool,
    ) -> Vec<&Learning> {
        let wanted = words(&crate::base::text::clip(subject, 2000));
        let shared =
            |learning: &Learning| &words(&format!("{} {}", learning.content, learning.subject)) & &wanted;
        let run = &self.state.runs[&run];
        let (home, shelf) = (run.home(), Shelf::of_members(run));
        // What was kept of a result or a failure, unasked, stays in its own chat.
        let is_open = |learning: &Learning| {
            learning.home == home || (learning.source == LearningSource::Stated && shelf.has(&learning.home))
        };
        let all: Vec<_> = self
            .learnings_of(&run.team)
            .filter(|learning| is_open(learning) && admit(learning))
            .map(|l| (l, shared(l)))
            .collect();
        let rarity =
            |word: &String| 1.0 / all.iter().filter(|(_, shared)| shared.contains(word)).count() as f64;
        let weights: std::collections::BTreeMap<_, _> =
            wanted.iter().map(|word| (word, rarity(word))).collect();
        let score = |shared: &BTreeSet<String>| shared.iter().fold(0.0, |sum, word| sum + weights[word]);
        let mut ranked: Vec<_> = all.iter().map(|(learning, shared)| (score(shared), *learning)).collect();
        // A stated lesson may hold for any task, but an old result matters only to a similar one.
        ranked.retain(|(score, learning)| *score > 0.0 || learning.source != LearningSource::Result);
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| by_worth(a.1, b.1)));
        ranked.into_iter().take(most).map(|(_, learning)| learning).collect()
    }
}

fn are_near(a: &BTreeSet<String>, b: &BTreeSet<String>) -> bool {
    a.intersection(b).count() as f64 >= NEAR_SHARE * a.union(b).count() as f64
}

/// One word, one sign or the order of words can turn a lesson round, so only case and the last stop may differ.
fn are_same(a: &str, b: &str) -> bool {
    let plain = |text: &str| fold(text.trim_end_matches(['.', '!', '。']));
    plain(a) == plain(b)
}
