//! Lays out a prompt, so that what others wrote stays apart from Troupe's own words.

use crate::base::quoting::as_data;
use crate::base::text::{clip, is_longer_than};

/// The prompt of one turn.
pub(crate) struct Briefing {
    pub message: String,
    pub system: String,
    pub shown: Shown,
}

/// What a briefing holds that is not to be shown again.
#[derive(Default)]
pub(crate) struct Shown {
    pub whole_mail: Vec<u64>,
    /// Only the start of these fitted.
    pub previewed_mail: Vec<u64>,
    pub has_new_learnings: bool,
}

#[derive(Default)]
pub(crate) struct Sections(Vec<String>);

impl Sections {
    pub fn say(&mut self, paragraph: impl Into<String>) {
        self.0.push(paragraph.into());
    }

    /// A section in Troupe's or the operator's words.
    pub fn add(&mut self, title: &str, body: &str) {
        if !body.is_empty() {
            self.0.push(format!("## {title}\n{body}"));
        }
    }

    /// A section in a model's or a person's words.
    pub fn quote(&mut self, title: &str, text: &str) {
        self.add(title, &as_data(text, &[]));
    }

    pub fn add_lines(&mut self, title: &str, lines: impl IntoIterator<Item = String>) {
        // A line of its own that starts as an entry does could pass for someone else's.
        let items = lines.into_iter().map(|line| format!("- {}", as_data(&line, &["-"])));
        self.add(title, &items.collect::<Vec<_>>().join("\n"));
    }

    pub fn finish(self) -> String {
        self.0.join("\n\n")
    }
}

/// A block of code in Markdown, which the text cannot close.
pub(super) fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

/// At most `most` characters of a text, and where the rest is.
pub(super) fn bounded(text: &str, most: usize, source: &str) -> String {
    match is_longer_than(text, most) {
        true => format!("{}\n(Cut short. {source} has it all.)", clip(text, most)),
        false => text.to_owned(),
    }
}

/// The most that each text may have, so that all fit in `room`. Short ones leave their share to the long.
pub(super) fn fair_share(lengths: impl Iterator<Item = usize>, mut room: usize) -> usize {
    let mut lengths: Vec<_> = lengths.collect();
    lengths.sort_unstable();
    for (index, length) in lengths.iter().enumerate() {
        let share = room / (lengths.len() - index);
        if *length > share {
            return share;
        }
        room -= length;
    }
    usize::MAX
}
