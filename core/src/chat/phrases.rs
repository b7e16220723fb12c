//! Finds keywords and names in a message: as whole words, in any case, Unicode form or script, and
//! not inside a link.
//!
//! Keywords, prefixes, topics and names match as whole words, without regard to case, Unicode form or spacing.
//! So `legal` matches "Legal:" but not "illegal". Accents count. In scripts without spaces, such as Chinese,
//! Japanese and Thai, a phrase matches anywhere, and a Korean word may have a particle after it.

use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Match};
use indexmap::IndexMap;
use unicode_normalization::char::is_combining_mark;

use super::links::links_in;
use super::scripts::{is_hangul, is_unspaced};
use crate::base::text::{clip, fold};

/// How much of a message is searched for keywords and names, so that a huge one cannot hold up the engine.
const SEARCHED_CHARS: usize = 65_536;
/// Past this many bytes of phrases, the fastest kind of automaton can take minutes to build.
const FEW_BYTES: usize = 1024;

/// Text in the form that phrases are matched in.
pub(crate) struct Searchable {
    text: String,
    /// In order, and apart.
    links: Vec<Range<usize>>,
}

impl Searchable {
    pub fn new(text: &str) -> Self {
        let mut text = clip(text, SEARCHED_CHARS);
        if !text.is_ascii() {
            text = text.replace(is_invisible, "").replace('\u{2019}', "'").into();
        }
        // Links are found before the text is folded, which makes "，" a comma that a link could go on past.
        let (mut folded, mut links, mut done) = (String::with_capacity(text.len()), Vec::new(), 0);
        for link in links_in(&text) {
            push_folded(&mut folded, &text[done..link.start]);
            let start = folded.len();
            push_folded(&mut folded, &text[link.clone()]);
            links.push(start..folded.len());
            done = link.end;
        }
        push_folded(&mut folded, &text[done..]);
        folded.truncate(folded.trim_end().len());
        Self { text: folded, links }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn has_links(&self) -> bool {
        !self.links.is_empty()
    }

    fn touches_link(&self, span: Range<usize>) -> bool {
        let next = self.links.partition_point(|link| link.end <= span.start);
        self.links.get(next).is_some_and(|link| link.start < span.end)
    }

    fn has_break_at(&self, at: usize) -> bool {
        let (before, after) = self.text.split_at(at);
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
        let rest = &self.text[at..];
        (self.has_break_at(at) && !rest.starts_with("'t")) || rest.starts_with(is_hangul)
    }
}

/// Each run of white space becomes one space.
fn push_folded(folded: &mut String, text: &str) {
    let space =
        |folded: &mut String| folded.extend((!folded.is_empty() && !folded.ends_with(' ')).then_some(' '));
    if text.starts_with(char::is_whitespace) {
        space(folded);
    }
    *folded += &fold(text).split_whitespace().collect::<Vec<_>>().join(" ");
    if text.ends_with(char::is_whitespace) {
        space(folded);
    }
}

/// Whether a phrase is itself meant for links, as `github.com`, `https://` and `.pdf` are.
fn is_part_of_address(phrase: &str) -> bool {
    phrase.contains("://") || phrase.split('.').skip(1).any(|part| part.starts_with(char::is_alphanumeric))
}

/// Soft hyphens, direction marks, word joiners and emoji style selectors.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{fe0e}' | '\u{fe0f}' | '\u{feff}')
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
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
            distinct.entry(Searchable::new(phrase).text).or_default().push(meaning);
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
        self.find_also_at(text, &[])
    }

    /// The same, and the phrases that occur again at one of these offsets.
    pub fn find_also_at<'s>(
        &'s self,
        text: &'s Searchable,
        offsets: &'s [usize],
    ) -> impl Iterator<Item = (usize, &'s T)> {
        let mut seen = BTreeSet::new();
        self.whole_words(text)
            .filter(|found| {
                !text.touches_link(found.range()) || is_part_of_address(&text.text[found.range()])
            })
            .filter(move |found| seen.insert(found.pattern()) || offsets.contains(&found.start()))
            .flat_map(|found| {
                self.meanings[found.pattern()].iter().map(move |meaning| (found.start(), meaning))
            })
    }

    /// The meanings of the phrases that occur inside a link, and nowhere else.
    pub fn only_in_links(&self, text: &Searchable) -> BTreeSet<T>
    where
        T: Ord + Clone,
    {
        let (mut inside, mut outside) = (BTreeSet::new(), BTreeSet::new());
        for found in self.whole_words(text) {
            if text.touches_link(found.range()) { &mut inside } else { &mut outside }.insert(found.pattern());
        }
        inside.difference(&outside).flat_map(|phrase| self.meanings[*phrase].clone()).collect()
    }

    fn whole_words<'s>(&'s self, text: &'s Searchable) -> impl Iterator<Item = Match> {
        let all = self.automaton.find_overlapping_iter(&text.text);
        all.filter(|found| text.has_break_at(found.start()) && text.has_end_at(found.end()))
    }
}
