//! What a member is shown of the requester's files.

use super::sections::{Sections, fair_share};
use crate::base::ids::RunId;
use crate::base::quoting::enclosed;
use crate::base::text::is_longer_than;
use crate::teams::context::World;

/// The text of all attachments together, for a member that has no tools to open them with.
const CONTENTS_CHARS: usize = 200_000;

pub(super) fn add_attachments(world: &World<'_>, system: &mut Sections, run: RunId) {
    system.add("Attached files", &world.runs[&run].attachments.listing(world.archive));
}

pub(super) fn add_contents(world: &World<'_>, message: &mut Sections, run: RunId) {
    let attachments = &world.runs[&run].attachments;
    if attachments.is_empty() {
        return;
    }
    let texts =
        attachments.texts(CONTENTS_CHARS + 1, world.archive, |kind, key| world.journal.archived(kind, key));
    let share = fair_share(texts.iter().flatten().map(|text| text.chars().count()), CONTENTS_CHARS);
    for (file, text) in attachments.files.iter().zip(texts) {
        let body = match text {
            Ok(text) if is_longer_than(&text, share) => format!(
                "{}\n(Cut short. Say in your reply that you saw only the start of this file.)",
                enclosed(whole_lines(&text, share))
            ),
            Ok(text) => enclosed(text.strip_suffix('\n').unwrap_or(&text)),
            Err(cause) => format!("(You cannot be shown this file: {cause}.)"),
        };
        message.add(&format!("Attached file {}", file.in_words()), &body);
    }
}

/// Half a row would read as a whole one with other figures.
fn whole_lines(text: &str, most_chars: usize) -> &str {
    let start = &text[..text.char_indices().nth(most_chars).map_or(text.len(), |(at, _)| at)];
    start
        .rsplit_once('\n')
        .filter(|(lines, _)| lines.len() > start.len() / 2)
        .map_or(start, |(lines, _)| lines)
}
