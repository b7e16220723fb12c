//! Short words that only point at others, such as "see above".

use crate::base::text::{fold, is_longer_than};

const POINTER_CHARS: usize = 60;
const OPENINGS: [&str; 4] = ["see", "as", "refer", "please"];
const PLACES: [&str; 2] = ["above", "below"];
const IN_OTHER_LANGUAGES: [&str; 9] = [
    "见上",
    "见上文",
    "如上",
    "ver arriba",
    "voir ci dessus",
    "siehe oben",
    "ver acima",
    "см выше",
    "上記参照",
];

/// Whether a text says nothing but where the answer is.
pub(crate) fn is_pointer(text: &str) -> bool {
    if is_longer_than(text, POINTER_CHARS) {
        return false;
    }
    let folded = fold(text);
    let words = Vec::from_iter(folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
    match words[..] {
        [first, .., last] if OPENINGS.contains(&first) && PLACES.contains(&last) => words.len() <= 5,
        _ => IN_OTHER_LANGUAGES.contains(&&*words.join(" ")),
    }
}

/// A text, after the earlier one that it is too short to replace. It may be only "no change needed".
pub(crate) fn with_referent(earlier: Option<&str>, text: &str) -> String {
    let is_meant = |earlier: &&str| is_pointer(text) || earlier.len() > 2 * text.len();
    match earlier.filter(|_| !is_longer_than(text, POINTER_CHARS)).filter(is_meant) {
        Some(earlier) if earlier != text => format!("{earlier}\n\n{text}"),
        _ => text.to_owned(),
    }
}
