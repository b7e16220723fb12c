//! Matching and shortening text, in any script.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::hash::Hasher;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

const LISTED: usize = 20;

/// Shared text, so that copying a record does not copy its contents.
pub(crate) type Text = std::sync::Arc<str>;

/// The form in which two texts are equal if they differ only in case or Unicode form.
pub(crate) fn fold(text: &str) -> String {
    let text = text.trim();
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    caseless::default_case_fold_str(&text.nfkc().collect::<String>()).nfkc().collect()
}

pub(crate) fn words(text: &str) -> BTreeSet<String> {
    fold(text).unicode_words().map(str::to_owned).collect()
}

/// Reads no further than it must, since the text may be megabytes.
pub(crate) fn is_longer_than(text: &str, chars: usize) -> bool {
    text.chars().nth(chars).is_some()
}

/// At most `max` characters, ending in an ellipsis if any were cut.
pub(crate) fn clip(text: &str, max: usize) -> Cow<'_, str> {
    if !is_longer_than(text, max) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.chars().take(max.saturating_sub(1)).chain(['…']).collect())
}

/// The text on one line of at most `max` characters.
pub(crate) fn one_line(text: &str, max: usize) -> String {
    let start = clip(text.trim(), max);
    start.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The last `max` characters.
pub fn tail(text: &str, max: usize) -> &str {
    text.char_indices().rev().nth(max.saturating_sub(1)).map_or(text, |(at, _)| &text[at..])
}

/// User input, shortened and quoted for an error message.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", one_line(text, 80))
}

/// A comma-separated list of at most 20 items and a count of the rest.
pub(crate) fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let first: Vec<_> = items.by_ref().take(LISTED).collect();
    list_of(first.len() + items.count(), first)
}

/// [`list`], without walking the items that it only counts.
pub(crate) fn list_of<T: Display>(total: usize, items: impl IntoIterator<Item = T>) -> String {
    let shown = items.into_iter().take(LISTED).map(|item| clip(&item.to_string(), 400).into_owned());
    let shown = shown.collect::<Vec<_>>().join(", ");
    match total.saturating_sub(LISTED) {
        0 if shown.is_empty() => "none".to_owned(),
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A mark of a text that is the same in every process and release.
pub(crate) fn digest(text: &str) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A sentence that offers the known names for a wrong one, nearest first.
pub(crate) fn suggest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let wrong = fold(&clip(wrong, 100));
    let likeness = |name: &str| strsim::jaro_winkler(&wrong, &fold(name));
    let mut ranked: Vec<_> = known.into_iter().map(|name| (likeness(name), name)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let all = list(ranked.iter().map(|(_, name)| name));
    match ranked.first() {
        Some((likeness, name)) if *likeness >= 0.75 => {
            format!("Did you mean {}? Known: {all}.", quoted(name))
        }
        _ => format!("Known: {all}."),
    }
}
