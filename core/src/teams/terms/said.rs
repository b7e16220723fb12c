//! Words with which turns ended that did not do what they were woken for.

use serde::{Deserialize, Serialize};

use crate::base::text::Text;

/// The replies that are kept from a member that answered in words and did not hand in. Past this many the
/// shortest goes, since an answer is longer than "see above".
const KEPT: usize = 6;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Said(Vec<Text>);

impl Said {
    pub fn add(&mut self, words: &str) {
        if self.0.iter().any(|earlier| **earlier == *words) {
            return;
        }
        self.0.push(words.into());
        if self.0.len() > KEPT {
            let shortest = (0..self.0.len()).min_by_key(|index| self.0[*index].len());
            self.0.remove(shortest.unwrap_or_default());
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|words| keep(words));
    }

    pub fn longest(&self) -> Option<&str> {
        self.0.iter().map(|words| &**words).max_by_key(|words| words.len())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// All of them, oldest first.
    pub fn joined(&self) -> Option<String> {
        (!self.is_empty()).then(|| self.0.join("\n\n"))
    }
}
