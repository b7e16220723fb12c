//! Reads what models and people really write. Each kind of loose wording has one table here.

mod front_matter;
mod last_words;
mod padding;
mod pointers;
mod provider_errors;
mod receipts;
mod stated_times;
mod synonyms;
mod thanks;

pub(crate) use front_matter::FrontMatter;
pub(crate) use last_words::{Flaw, LastWords, NOTHING_TO_REPORT, SILENCE, is_silence, reports_nothing};
pub(crate) use padding::{is_nothing, stands_for_nothing};
pub(crate) use pointers::{is_pointer, with_referent};
pub(crate) use provider_errors::{ProviderError, Trouble};
pub(crate) use receipts::is_bare_receipt;
pub(crate) use synonyms::{choice_key, meant_choice, meant_key};
pub(crate) use thanks::is_bare_thanks;

/// The entries of a list that was written as one text: `a, b`, or `['a', 'b']` as Python prints it.
pub(crate) fn entries_in(text: &str) -> impl Iterator<Item = &str> {
    let text = text.trim();
    let inner = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    let entries = inner.split([',', '\n', '，', '、']);
    entries.map(|entry| entry.trim().trim_matches(['\'', '"']).trim()).filter(|entry| !entry.is_empty())
}
