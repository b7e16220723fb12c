//! The words of a learning, in a form that is quick to compare and small to keep.

use crate::base::text::{digest, words};

/// The sorted digests of a text's words.
pub(super) struct Vocabulary(Box<[u64]>);

impl Vocabulary {
    pub fn of(text: &str) -> Self {
        let mut digests = Vec::from_iter(words(text).iter().map(|word| digest(word)));
        digests.sort_unstable();
        Self(digests.into())
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.0.iter().copied()
    }

    pub fn has(&self, word: u64) -> bool {
        self.0.binary_search(&word).is_ok()
    }

    /// Whether at least this share of the words in either is in both.
    pub fn overlaps(&self, other: &Self, share: f64) -> bool {
        let all = (self.0.len() + other.0.len()) as f64;
        let is_enough = |in_both: usize| in_both as f64 >= share * (all - in_both as f64);
        // Most pairs are far apart, which their first few words show.
        let mut at_most = self.0.len();
        is_enough(at_most.min(other.0.len()))
            && self.iter().filter(|word| !other.has(*word)).all(|_| {
                at_most -= 1;
                is_enough(at_most)
            })
    }
}
