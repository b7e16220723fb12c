//! Names for files that come from people or models: safe in a path on any system, in a shell, and on a line of a prompt.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::quoting::is_invisible;

/// What is kept of a file's name before its extension. Only letters, digits, `.`, `_` and `-` stay as they are.
const STEM_BYTES: usize = 80;
const EXTENSION_BYTES: usize = 12;

/// The last part of a path, with each run of characters that are not letters, digits, `.`, `_` or `-` as one `_`.
pub(crate) fn safe_name(given: &str) -> String {
    let last = given.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default();
    let is_kept = |c: char| {
        let is_letter = (c.is_alphanumeric() || is_combining_mark(c)) && !is_invisible(c);
        is_letter || "._-".contains(c)
    };
    let composed = String::from_iter(last.nfc());
    let plain = Vec::from_iter(composed.split(|c| !is_kept(c)).filter(|run| !run.is_empty())).join("_");
    let (stem, extension) = split_extension(&plain);
    let end = (0..=STEM_BYTES.min(stem.len())).rfind(|at| stem.is_char_boundary(*at)).unwrap_or(0);
    // A program would take a first `-` for an option, and a first `.` hides the file.
    match stem[..end].trim_start_matches(['.', '-']).trim_end_matches(['.', '_']) {
        "" => format!("file{extension}"),
        stem if is_device(stem) => format!("_{stem}{extension}"),
        stem => format!("{stem}{extension}"),
    }
}

/// `sales-2.csv` for the second `sales.csv`.
pub(crate) fn numbered(name: &str, number: usize) -> String {
    let (stem, extension) = split_extension(name);
    if number == 1 { name.to_owned() } else { format!("{stem}-{number}{extension}") }
}

/// The extension has its dot.
pub(crate) fn split_extension(name: &str) -> (&str, &str) {
    let is_dot = |at: &usize| (2..=EXTENSION_BYTES).contains(&(name.len() - at));
    name.split_at(name.rfind('.').filter(is_dot).unwrap_or(name.len()))
}

/// Windows opens a device for these, whatever follows a dot.
fn is_device(stem: &str) -> bool {
    let first = stem.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let port = first.strip_prefix("com").or(first.strip_prefix("lpt"));
    ["con", "prn", "aux", "nul"].contains(&first.as_str())
        || port.is_some_and(|it| it.chars().count() == 1 && it.chars().all(char::is_numeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_its_words_and_its_extension_and_nothing_that_has_a_meaning() {
        for (given, safe) in [
            ("sales.csv", "sales.csv"),
            ("Q3 report (final).xlsx", "Q3_report_final.xlsx"),
            ("销售数据.csv", "销售数据.csv"),
            ("बिक्री.csv", "बिक्री.csv"),
            ("cafe\u{301}.txt", "café.txt"),
            ("../../up.txt", "up.txt"),
            ("C:\\data\\a.tar.gz", "a.tar.gz"),
            ("a\n## Goal\n`b`.md", "a_Goal_b.md"),
            ("x\u{202e}\u{fe0f}y.txt", "x_y.txt"),
            ("--all", "all"),
            (".env", "file.env"),
            ("..", "file"),
            ("", "file"),
            ("🙂.png", "file.png"),
            ("NUL.txt", "_NUL.txt"),
            ("notes.", "notes"),
        ] {
            assert_eq!(safe_name(given), safe);
            assert_eq!(safe_name(safe), safe);
        }
        assert_eq!(safe_name(&format!("{}.csv", "数".repeat(500))), format!("{}.csv", "数".repeat(26)));
    }
}
