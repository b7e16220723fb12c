//! A long text in a chat. It comes a page at a time, and each page names the command that gives the next.

use std::fmt::Display;

use crate::base::limits::REPLY_CHARS;
use crate::base::refusal::{Result, refuse};
use crate::base::text::count;

/// A page of `/team result` or `/team show`. A reply has room for a page and the lines around it.
const PAGE_CHARS: usize = REPLY_CHARS - 1000;
const FENCE_BYTES: usize = 100;

pub(super) fn result_command(id: impl Display) -> String {
    format!("/team result {id}")
}

/// The first pages of what `/team result` gives for this run or task, to be posted one after the other.
pub(super) fn leading_pages(text: &str, most: usize, id: impl Display) -> Vec<String> {
    let pages = split(text);
    let page = |number: usize| numbered(&pages, number, (number == most).then(|| result_command(&id)));
    (1..=most.min(pages.len())).map(page).collect()
}

pub(crate) fn page(text: &str, number: usize, id: impl Display) -> Result<String> {
    page_of("result", text, number, id)
}

/// `verb` is the word after `/team` that gives this text.
pub(crate) fn page_of(verb: &str, text: &str, number: usize, id: impl Display) -> Result<String> {
    let pages = split(text);
    if !(1..=pages.len()).contains(&number) {
        refuse!(NotFound, "There is no page {number}. {id} has {}.", count(pages.len(), "page"));
    }
    Ok(numbered(&pages, number, Some(format!("/team {verb} {id}"))))
}

/// With a `command`, the next page has to be asked for.
fn numbered(pages: &[String], number: usize, command: Option<String>) -> String {
    let (page, total) = (&pages[number - 1], pages.len());
    match command.filter(|_| number < total) {
        _ if total == 1 => page.clone(),
        None => format!("{page}\n\nPage {number} of {total}."),
        Some(command) => {
            format!("{page}\n\nPage {number} of {total}. For the next, send {command} {}", number + 1)
        }
    }
}

/// A reply of any other kind that is too long for a chat, cut with `advice` on how to see the rest.
pub(crate) fn fitted(text: String, advice: &str) -> String {
    match start(&text, REPLY_CHARS).len() == text.len() {
        true => text,
        false => format!("{}\n(Cut short. {advice})", start(&text, PAGE_CHARS).trim_end()),
    }
}

/// Whether it is no longer than this, nor than a page.
pub(crate) fn fits(text: &str, chars: usize) -> bool {
    start(text, chars.min(PAGE_CHARS)).len() == text.len()
}

/// The start of a text, with any block of code closed.
pub(super) fn opening(text: &str, chars: usize) -> String {
    let start = start(text, chars).trim_end();
    match start.lines().fold(None, fence_after) {
        Some(fence) => format!("{start}\n{}", marks_of(fence)),
        None => start.to_owned(),
    }
}

pub(super) fn is_one_page(text: &str) -> bool {
    start(text, PAGE_CHARS).len() == text.len()
}

/// A block of code that goes on over a page is closed and opened again, or its rest would be read as Markdown.
fn split(mut text: &str) -> Vec<String> {
    let (mut pages, mut fence) = (Vec::new(), None);
    while pages.is_empty() || !text.is_empty() {
        let (page, rest) = text.split_at(start(text, PAGE_CHARS).len());
        let mut page_text = fence.map(|opening| format!("{opening}\n")).unwrap_or_default() + page;
        fence = page.lines().fold(fence, fence_after);
        if let Some(opening) = fence.filter(|_| !rest.is_empty()) {
            page_text += &format!("{}{}", if page.ends_with('\n') { "" } else { "\n" }, marks_of(opening));
        }
        pages.push(page_text);
        text = rest;
    }
    pages
}

/// The line that opened the block of code that is still open after `line`.
fn fence_after<'t>(open: Option<&'t str>, line: &'t str) -> Option<&'t str> {
    let (line, marks) = (line.trim(), marks_of(line.trim()));
    match open {
        Some(opening) => open.filter(|_| line != marks || !marks.starts_with(marks_of(opening))),
        None => Some(line)
            .filter(|_| marks.len() >= 3 && line.len() <= FENCE_BYTES && !line[marks.len()..].contains('`')),
    }
}

fn marks_of(line: &str) -> &str {
    let mark = if line.starts_with('~') { '~' } else { '`' };
    &line[..line.len() - line.trim_start_matches(mark).len()]
}

/// As much as fits in `room`, counted as the platforms do. It ends with a line or a word, if one ends late enough.
fn start(text: &str, mut room: usize) -> &str {
    let overflows =
        |(_, c): &(usize, char)| room.checked_sub(c.len_utf16()).map(|left| room = left).is_none();
    let Some((end, _)) = text.char_indices().find(overflows) else { return text };
    let after = |mark| text[..end].rfind(mark).map(|at| at + 1).filter(|at| *at > end * 3 / 4);
    &text[..after('\n').or_else(|| after(' ')).unwrap_or(end)]
}
