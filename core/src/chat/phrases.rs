//! Finds keywords and names in a message: as whole words, in any case, Unicode form or script.

use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use indexmap::IndexMap;
use unicode_normalization::char::is_combining_mark;

use crate::base::text::{clip, fold};

/// No more of a message is searched, so that a huge one cannot hold up the engine.
const SEARCHED_CHARS: usize = 65_536;
/// Past this many bytes of phrases, the fastest kind of automaton can take minutes to build.
const FEW_BYTES: usize = 1024;

/// Text in the form that phrases are matched in.
pub(crate) struct Searchable(String);

impl Searchable {
    pub fn new(text: &str) -> Self {
        let mut text = clip(text, SEARCHED_CHARS);
        if !text.is_ascii() {
            text = text.replace(is_invisible, "").replace('\u{2019}', "'").into();
        }
        Self(fold(&text).split_whitespace().collect::<Vec<_>>().join(" "))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Where the words start after an opening `@bot`, `bot:` or `<@id>` with one of these handles.
    pub fn start_after(&self, handles: &[String]) -> usize {
        let opening = self.0.trim_start_matches(['<', '@', '!']);
        let after = |handle: &String| {
            let handle = Self::new(handle.trim_start_matches('@')).0;
            let rest = opening.strip_prefix(&handle).filter(|_| !handle.is_empty())?;
            let words = rest.trim_start_matches(['>', ':', ',', ' ']);
            (words.len() < rest.len()).then(|| self.0.len() - words.len())
        };
        handles.iter().find_map(after).unwrap_or(0)
    }

    fn has_break_at(&self, at: usize) -> bool {
        let (before, after) = self.0.split_at(at);
        // Underscores join two words, but around one they are Markdown.
        let (before, after) = (before.trim_end_matches('_'), after.trim_start_matches('_'));
        let (Some(before), Some(after)) = (before.chars().next_back(), after.chars().next()) else {
            return true;
        };
        !is_combining_mark(after)
            && (!is_in_word(before) || !is_in_word(after) || is_unspaced(before) || is_unspaced(after))
    }

    /// Korean writes a particle on to the word before it. And "Don's" names Don, but "don't" does not.
    fn has_end_at(&self, at: usize) -> bool {
        let rest = &self.0[at..];
        (self.has_break_at(at) && !rest.starts_with("'t"))
            || rest.starts_with(|c| ('\u{ac00}'..='\u{d7a3}').contains(&c))
    }
}

/// Soft hyphens, direction marks, word joiners and emoji style selectors.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{fe0e}' | '\u{fe0f}' | '\u{feff}')
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
}

/// Scripts that put no space between words, so that a word may start anywhere.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0e00}'..='\u{109f}' // Thai, Lao, Tibetan, Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3005}'..='\u{3007}' | '\u{3040}'..='\u{312f}' | '\u{31f0}'..='\u{31ff}' // kana, Bopomofo
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // Han
    )
}

/// Many phrases, each with a meaning, that are looked for in one pass.
pub(crate) struct Phrases<T> {
    automaton: AhoCorasick,
    /// Those of each distinct phrase.
    meanings: Vec<Vec<T>>,
}

impl<T> Phrases<T> {
    /// Blank phrases are left out.
    pub fn new<'a>(phrases: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        let mut distinct: IndexMap<String, Vec<T>> = IndexMap::new();
        for (phrase, meaning) in phrases {
            distinct.entry(Searchable::new(phrase).0).or_default().push(meaning);
        }
        distinct.shift_remove("");
        let is_large = distinct.keys().map(String::len).sum::<usize>() > FEW_BYTES;
        let kind = is_large.then_some(AhoCorasickKind::ContiguousNFA);
        let automaton = AhoCorasick::builder().kind(kind).build(distinct.keys());
        Self {
            automaton: automaton.expect("a config is too small to overflow it"),
            meanings: distinct.into_values().collect(),
        }
    }

    /// Where each phrase first occurs, with each of its meanings.
    pub fn find<'s>(&'s self, text: &'s Searchable) -> impl Iterator<Item = (usize, &'s T)> {
        self.find_also_at(text, 0)
    }

    /// The same, and the phrases that occur again at one offset.
    pub fn find_also_at<'s>(
        &'s self,
        text: &'s Searchable,
        offset: usize,
    ) -> impl Iterator<Item = (usize, &'s T)> {
        let mut seen = BTreeSet::new();
        self.automaton
            .find_overlapping_iter(&text.0)
            .filter(|found| text.has_break_at(found.start()) && text.has_end_at(found.end()))
            .filter(move |found| seen.insert(found.pattern()) || found.start() == offset)
            .flat_map(|found| {
                self.meanings[found.pattern()].iter().map(move |meaning| (found.start(), meaning))
            })
    }
}
