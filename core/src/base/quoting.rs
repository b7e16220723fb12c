//! Sets what a model or a person wrote apart from Troupe's own words in a prompt. A text is never altered,
//! since it may be a draft to work on. It goes inside a tag that it cannot close.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

const LINE_BREAKS: [char; 10] =
    ['\n', '\r', '\u{b}', '\u{c}', '\u{1c}', '\u{1d}', '\u{1e}', '\u{85}', '\u{2028}', '\u{2029}'];

pub(crate) fn enclosed(text: &str) -> String {
    let outline = outline(text).to_ascii_lowercase();
    let dashes =
        outline.split("</text").skip(1).map(|rest| 1 + rest.bytes().take_while(|c| *c == b'-').count());
    let tag = format!("text{}", "-".repeat(dashes.max().unwrap_or(0)));
    format!("<{tag}>\n{text}\n</{tag}>")
}

/// For a text that follows a label on its line. It can pose as nothing unless it starts a line of its own.
pub(crate) fn after_label(text: &str) -> Cow<'_, str> {
    if text.contains(LINE_BREAKS) || has_tag(&outline(text)) { enclosed(text).into() } else { text.into() }
}

/// Encloses a text that has headings of any form, or a line that starts with one of the `labels` of the words
/// around it. Those are in lower case, without spaces.
pub(crate) fn as_data<'t>(text: &'t str, labels: &[&str]) -> Cow<'t, str> {
    let outline = outline(text);
    let poses = |line: &str| is_heading(line) || labels.iter().any(|label| starts_with(line, label));
    match has_tag(&outline) || leaves_fence_open(&outline) || outline.lines().any(poses) {
        true => enclosed(text).into(),
        false => text.into(),
    }
}

/// The text as it looks: plain forms of its characters, one kind of line break, and nothing blank or invisible.
fn outline(text: &str) -> String {
    let seen = |c: char| match c {
        _ if LINE_BREAKS.contains(&c) => Some('\n'),
        _ if c.is_whitespace() || c.is_control() || is_invisible(c) => None,
        _ => Some(c),
    };
    match text.is_ascii() {
        true => text.chars().filter_map(seen).collect(),
        false => text.nfkc().filter_map(seen).collect(),
    }
}

pub(super) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180b}'..='\u{180f}'
        | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{2800}'
        | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e0fff}')
}

fn starts_with(line: &str, start: &str) -> bool {
    line.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start))
}

fn has_tag(outline: &str) -> bool {
    outline.split('<').skip(1).any(|rest| starts_with(rest.trim_start_matches('/'), "text"))
}

fn is_heading(line: &str) -> bool {
    let is_underline = line.len() > 1 && ['=', '-'].iter().any(|mark| line.chars().all(|c| c == *mark));
    let is_bold = ["**", "__"].iter().any(|m| line.starts_with(m) && line.trim_end_matches(':').ends_with(m));
    // A quotation or a list may hold a heading too.
    let inner = line.trim_start_matches(['>', '-', '*', '+']);
    is_underline || is_bold || line == "=" || inner.starts_with(['#', '<']) || is_marker(inner)
}

/// Such as `[ROUTING ENVELOPE]` on a line of its own, or `[FINISH]` before more words.
fn is_marker(line: &str) -> bool {
    line.strip_prefix('[').and_then(|rest| rest.split_once(']')).is_some_and(|(name, rest)| {
        let is_words = name.len() > 1 && name.chars().all(char::is_alphabetic);
        is_words && (rest.is_empty() || name.chars().all(char::is_uppercase))
    })
}

/// Troupe's next headings would then read as part of a block of code.
fn leaves_fence_open(outline: &str) -> bool {
    let after = |open: Option<(u8, usize)>, line: &str| {
        let Some(mark) = line.bytes().next().filter(|mark| b"`~".contains(mark)) else { return open };
        let length = line.bytes().take_while(|c| *c == mark).count();
        match open {
            None => (length >= 3).then_some((mark, length)),
            Some((own, least)) => open.filter(|_| mark != own || length < least || length < line.len()),
        }
    };
    outline.lines().fold(None, after).is_some()
}
