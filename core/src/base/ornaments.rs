//! Names as people type them: "Juniper" for "Juniper 🌿", "★ Juniper ★" or "Juniper (beta)".
//!
//! The name of an agent or a member may be written without its emoji, the symbols around it, and anything in
//! brackets. So "Juniper" finds "Juniper (beta)" in a room, in `/agent`, in a hand-off, in `assign_to` and in
//! the config. An exact name wins. If the bare name fits several, a command or a tool refuses and lists them,
//! and in a room the first in the order answers.

use unicode_segmentation::UnicodeSegmentation;

use crate::base::limits::NAME_CHARS;
use crate::base::text::{clip, fold};

const BRACKETS: [(char, char); 5] = [('(', ')'), ('[', ']'), ('{', '}'), ('（', '）'), ('【', '】')];
/// These make an emoji of a digit or a letter.
const EMOJI_MARKS: [char; 2] = ['\u{fe0f}', '\u{20e3}'];

/// The folded name without its ornaments, and also without what it has in brackets. Neither is blank.
pub(crate) fn bare_forms(name: &str) -> Vec<String> {
    let mut forms = vec![plain(name), plain(&without_asides(name))];
    forms.dedup();
    forms.retain(|form| !form.is_empty());
    forms
}

/// Those whose `names` include the wanted one, ornaments aside. "Ana (EU)" does not find "Ana (US)".
pub(crate) fn called<'a, T, N: IntoIterator<Item = &'a str>>(
    wanted: &str,
    all: &'a [T],
    names: impl Fn(&'a T) -> N,
) -> Vec<&'a T> {
    let wanted = plain(&clip(wanted, 2 * NAME_CHARS));
    all.iter().filter(|one| names(one).into_iter().any(|name| bare_forms(name).contains(&wanted))).collect()
}

/// Punctuation inside a name is part of it, as in "R2-D2", and so is the end of "C++" or "C#".
fn plain(name: &str) -> String {
    let words = name.split_whitespace().filter(|word| !is_shortcode(word)).collect::<Vec<_>>().join(" ");
    let letters: String = words.graphemes(true).map(|it| if is_ornament(it) { " " } else { it }).collect();
    let is_edge = |grapheme: &&str| !grapheme.starts_with(char::is_alphanumeric);
    let mut kept: Vec<_> = letters.graphemes(true).skip_while(is_edge).collect();
    let end = kept.len() - kept.iter().copied().rev().take_while(is_edge).count();
    let signs = kept[end..].iter().take_while(|it| ["+", "#"].contains(it)).count();
    kept.truncate(end + signs);
    fold(&kept.concat()).replace('\u{2019}', "'").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn is_ornament(grapheme: &str) -> bool {
    let is_text = |c: char| c.is_ascii() || c.is_alphanumeric() || c == '\u{2019}';
    grapheme.contains(EMOJI_MARKS) || !grapheme.starts_with(is_text)
}

/// Slack and Discord write an emoji as `:herb:`.
fn is_shortcode(word: &str) -> bool {
    word.len() > 2 && word.starts_with(':') && word.ends_with(':')
}

fn without_asides(name: &str) -> String {
    let (mut kept, mut open) = (String::new(), Vec::new());
    for c in name.chars() {
        match BRACKETS.iter().find(|(opening, _)| *opening == c) {
            Some((_, closing)) => open.push(*closing),
            None if open.pop_if(|closing| *closing == c).is_some() => kept.push(' '),
            None if open.is_empty() => kept.push(c),
            None => {}
        }
    }
    kept
}
