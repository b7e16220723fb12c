//! One thing that a team has learned from a task.

use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::vocabulary::Vocabulary;
use crate::base::ids::{RunId, TaskId};
use crate::base::name::Name;
use crate::base::text::Text;
use crate::chat::rights::Home;
use crate::protocol::teams::tasks::LearningCategory;
use crate::store::table::{Groups, Row};

pub(crate) const AUTOMATIC_CONFIDENCE: f64 = 0.5;
/// The text of a learning.
pub(crate) const STATED_CHARS: usize = 1000;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Learning {
    pub serial: u64,
    pub team: Name,
    pub run: RunId,
    #[serde(default, skip_serializing_if = "Home::is_gateways")]
    pub home: Home,
    pub task: TaskId,
    pub category: LearningCategory,
    pub content: Text,
    /// What the task was about, which helps to find similar ones.
    pub subject: Text,
    pub confidence: f64,
    pub source: LearningSource,
    /// The key that it had in another plugin. Its run and task are then number 0, which none has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported_key: Option<String>,
    #[serde(skip)]
    pub words: Arc<Words>,
}

/// Found once, since each briefing and each run's end reads those of all the team's learnings.
#[derive(Default)]
pub(crate) struct Words {
    of_content: OnceLock<Vocabulary>,
    of_subject: OnceLock<Vocabulary>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LearningSource {
    /// A member put it as a lesson.
    Stated,
    Result,
    Failure,
}

impl Learning {
    pub const KEY_PREFIX: &str = "learnings:";

    /// The key that `team_memory` reads and deletes it by.
    pub fn memory_key(&self) -> String {
        let own = || format!("{}{}:{}", Self::KEY_PREFIX, self.category.as_str(), self.task);
        self.imported_key.clone().unwrap_or_else(own)
    }

    pub(super) fn vocabulary(&self) -> &Vocabulary {
        self.words.of_content.get_or_init(|| Vocabulary::of(&self.content))
    }

    /// Whether the word is in its text or its subject.
    pub(super) fn mentions(&self, word: u64) -> bool {
        let of_subject = self.words.of_subject.get_or_init(|| Vocabulary::of(&self.subject));
        self.vocabulary().has(word) || of_subject.has(word)
    }
}

impl Row for Learning {
    const KIND: &'static str = "learning";
    type Index = Groups<Name, u64>;
    keyed_by_serial!();

    fn index(&self, by_team: &mut Self::Index, present: bool) {
        by_team.set(self.team.clone(), self.serial, present);
    }
}

/// Most trusted first, then newest.
pub(super) fn by_worth(a: &Learning, b: &Learning) -> Ordering {
    b.confidence.total_cmp(&a.confidence).then(b.serial.cmp(&a.serial))
}
