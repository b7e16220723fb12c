//! Text that a model, a file or a person wrote, made safe to show to others. It stays text: it pings no
//! room and drives no terminal.

mod crowds;

pub(crate) use crowds::CROWDS;
use crowds::without_crowd_mentions;

const CITATION_START: &str = "\u{e200}cite";
const CITATION_END: char = '\u{e201}';
/// A provider's marks around a citation. The host strips them, which could join up what they had split.
const CITATION_MARKS: [char; 3] = ['\u{e200}', CITATION_END, '\u{e202}'];

/// The text as any chat is to get it.
pub fn as_chat_text(text: &str) -> String {
    without_crowd_mentions(&without_citations(&without_controls(text)))
}

/// The text without its colours, and with a mark in place of any other character that a terminal or a chat
/// would obey. Tabs and line breaks stay.
pub fn without_controls(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.trim_start_matches(|c: char| c.is_ascii_digit() || ";:".contains(c)).strip_prefix('m') {
            Some(after_colour) => plain += after_colour,
            None => plain.extend(["\x1b[", piece]),
        }
    }
    let shown = |c: char| match c {
        '\t' | '\n' => c,
        '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => '\n',
        // These two make the letters that follow read backwards.
        '\u{202d}' | '\u{202e}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    plain.replace("\r\n", "\n").chars().map(shown).collect()
}

fn without_citations(text: &str) -> String {
    let mut pieces = text.split(CITATION_START);
    let first = pieces.next().unwrap_or_default();
    let rests = pieces.map(|piece| piece.split_once(CITATION_END).map_or(piece, |(_, rest)| rest));
    std::iter::once(first).chain(rests).collect::<String>().replace(CITATION_MARKS, "")
}
