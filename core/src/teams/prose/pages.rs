//! A long text in a chat. It comes a page at a time, and each page names the command that gives the next.

use std::fmt::Display;

use crate::limits::REPLY_CHARS;
use crate::refusal::{Result, refuse};
use crate::text::count;

/// A reply has room for a page and the lines around it.
const PAGE_CHARS: usize = REPLY_CHARS - 1000;

pub(super) fn result_command(id: impl Display) -> String {
    format!("/team result {id}")
}

/// The first pages of what `/team result` gives for this run or task, to be posted one after the other.
pub(super) fn leading_pages(text: &str, most: usize, id: impl Display) -> Vec<String> {
    let pages = split(text);
    let page = |number: usize| numbered(&pages, number, (number == most).then_some(&id));
    (1..=most.min(pages.len())).map(page).collect()
}

pub(in crate::teams) fn page(text: &str, number: usize, id: impl Display) -> Result<String> {
    let pages = split(text);
    if !(1..=pages.len()).contains(&number) {
        refuse!("There is no page {number}. {id} has {}.", count(pages.len(), "page"));
    }
    Ok(numbered(&pages, number, Some(id)))
}

/// With an `id`, the next page has to be asked for.
fn numbered(pages: &[&str], number: usize, id: Option<impl Display>) -> String {
    let (page, total) = (pages[number - 1], pages.len());
    match id.filter(|_| number < total) {
        _ if total == 1 => page.to_owned(),
        None => format!("{page}\n\nPage {number} of {total}."),
        Some(id) => format!(
            "{page}\n\nPage {number} of {total}. For the next, send {} {}",
            result_command(id),
            number + 1
        ),
    }
}

/// A reply of any other kind that is too long for a chat, cut with `advice` on how to see the rest.
pub(in crate::teams) fn fitted(text: String, advice: &str) -> String {
    match start(&text, REPLY_CHARS).len() == text.len() {
        true => text,
        false => format!("{}\n(Cut short. {advice})", start(&text, PAGE_CHARS).trim_end()),
    }
}

pub(super) fn is_one_page(text: &str) -> bool {
    start(text, PAGE_CHARS).len() == text.len()
}

fn split(mut text: &str) -> Vec<&str> {
    let mut pages = Vec::new();
    while pages.is_empty() || !text.is_empty() {
        let (page, rest) = text.split_at(start(text, PAGE_CHARS).len());
        pages.push(page);
        text = rest;
    }
    pages
}

/// As much as fits in `room`, counted as the platforms do. It ends with a line or a word, if one ends late enough.
fn start(text: &str, mut room: usize) -> &str {
    let overflows =
        |(_, c): &(usize, char)| room.checked_sub(c.len_utf16()).map(|left| room = left).is_none();
    let Some((end, _)) = text.char_indices().find(overflows) else { return text };
    let after = |mark| text[..end].rfind(mark).map(|at| at + 1).filter(|at| *at > end * 3 / 4);
    &text[..after('\n').or_else(|| after(' ')).unwrap_or(end)]
}
