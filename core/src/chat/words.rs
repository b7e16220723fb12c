//! Measures a text in words, as a reader of a chat would feel its length.

use super::phrases::is_unspaced;

/// Lengths are counted in thirds of a word.
const WORD: usize = 3;
/// A longer run without a space, such as encoded data, counts as several words.
const LONGEST_WORD: usize = 30;

/// The start of a text that has more than this many words, or None if it has no more. A Han
/// character is a word, as word processors count it, and so are three letters of kana or Thai.
pub(crate) fn first_words(text: &str, words: usize) -> Option<&str> {
    let (mut length, mut run) = (0, 0);
    for (at, c) in text.char_indices() {
        if c.is_whitespace() {
            run = 0;
        } else if is_unspaced(c) {
            length += if c >= '\u{3400}' { WORD } else { 1 };
            // Punctuation after it starts no word.
            run = 1;
        } else {
            length += if run % LONGEST_WORD == 0 { WORD } else { 0 };
            run += 1;
        }
        if length > words * WORD {
            return Some(text[..at].trim_end());
        }
    }
    None
}
