//! Measures a text in words, as a reader of a chat would feel its length.

use super::scripts::is_unspaced;

/// Lengths are counted in thirds of a word.
const WORD: usize = 3;
const FIRST_HAN: char = '\u{3400}';
/// Links, encoded data and blank lines make few words long.
const CHARS_PER_WORD: usize = 15;
const SPARE_CHARS: usize = 200;

/// The start of a text that has more than this many words, or None if it has no more. A Han
/// character is a word, as word processors count it, and so are three letters of kana or Thai.
pub(crate) fn first_words(text: &str, words: usize) -> Option<&str> {
    let (mut length, mut is_in_word) = (0, false);
    for (chars, (at, c)) in text.char_indices().enumerate() {
        length += match c {
            _ if is_unspaced(c) && c >= FIRST_HAN => WORD,
            _ if is_unspaced(c) => 1,
            _ if c.is_whitespace() || is_in_word => 0,
            _ => WORD,
        };
        is_in_word = !c.is_whitespace();
        if length > words * WORD || chars >= words * CHARS_PER_WORD + SPARE_CHARS {
            return Some(text[..at].trim_end());
        }
    }
    None
}
