//! The page of limits, from the constants that enforce them.

use super::markdown::{Page, with_commas};
use super::source::{Source, docs};

/// Files, each with the names of some of its constants.
type Constants = &'static [(&'static str, &'static [&'static str])];

/// The limits that people meet, and that stand beside their rule and not in `base/limits.rs`.
#[rustfmt::skip]
const ELSEWHERE: [(&str, Constants); 5] = [
    ("Workflows and projects", &[
        ("core/src/teams/config/workflow/stages.rs", &["MAX_STAGES"]),
        ("core/src/teams/config/workflow/jinja.rs", &["FUEL"]),
        ("core/src/teams/workflow/stages/given.rs", &["VARIABLE_BYTES", "VARIABLES_BYTES"]),
        ("core/src/teams/workflow/gates/verify.rs", &["OUTPUT_TAIL_CHARS"]),
        ("core/src/teams/config/projects.rs", &["MOST_COPIED"]),
        ("runtime/src/git/diff.rs", &["PATCH_BYTES"]),
    ]),
    ("What a member is shown", &[
        ("core/src/teams/prompts/briefing.rs", &["INPUT_CHARS"]),
        ("core/src/teams/prompts/results.rs", &["RESULTS_CHARS", "RESULTS_SHOWN", "JOINED_CHARS"]),
        ("core/src/teams/prompts/bare.rs", &["RESULTS_CHARS"]),
        ("core/src/teams/prompts/attachments.rs", &["CONTENTS_CHARS"]),
        ("core/src/teams/prompts/news.rs", &["LEARNINGS_SHOWN"]),
        ("core/src/handoff/prose.rs", &["INLINE_CHARS"]),
        ("core/src/rooms/talk.rs", &["REPLY_CHARS", "EXCERPT_CHARS"]),
    ]),
    ("What is kept", &[
        ("core/src/teams/recording/writing.rs", &["CALLS_AT_EACH_END", "DETAIL_CHARS", "LAST_WORDS_CHARS"]),
        ("core/src/teams/tasks/edits.rs", &["VERDICTS_KEPT"]),
        ("core/src/teams/terms/said.rs", &["KEPT"]),
        ("core/src/teams/memory/learning.rs", &["STATED_CHARS"]),
        ("core/src/teams/memory/mail.rs", &["ENDED_RUNS_KEPT"]),
        ("core/src/base/file_name.rs", &["STEM_BYTES"]),
        ("runtime/src/store/broadcast.rs", &["ROTATE_BYTES", "ROTATED_FILES_KEPT"]),
    ]),
    ("Chats", &[
        ("core/src/chat/phrases.rs", &["SEARCHED_CHARS"]),
        ("core/src/teams/prompts/pages.rs", &["PAGE_CHARS"]),
        ("core/src/teams/prompts/notices.rs", &["PAGES_POSTED", "RESULTS_CHARS"]),
        ("core/src/teams/outgoing/parcel.rs", &["POSTS_PER_TEXT"]),
        ("core/src/store/outbox/post.rs", &["NOTICE_CHARS"]),
        ("core/src/store/outbox/tries.rs", &["MAX_FAILURES", "KEPT_MS", "REPORT_WITHIN_MS"]),
        ("core/src/store/outbox/cards.rs", &["GAP_MS"]),
        ("core/src/rooms/chatter.rs", &["MOST_IN_A_ROW", "PAUSE_MS"]),
        ("core/src/handoff/access/sending.rs", &["CHAINS_PER_ROOM"]),
        ("core/src/handoff/files.rs", &["UNSAVED_CHARS"]),
    ]),
    ("Waits", &[
        ("core/src/teams/scheduling/outages.rs", &["FIRST_WAIT_MS", "LONGEST_WAIT_MS", "PROBE_PASSES_MS", "FORGOTTEN_MS"]),
        ("core/src/teams/scheduling/run_clock.rs", &["IDLE_SECONDS"]),
        ("core/src/teams/scheduling/duties.rs", &["DRAIN_MS"]),
        ("core/src/teams/lifecycle/reporting.rs", &["COST_AWAITED_MS"]),
    ]),
];

pub fn page() -> String {
    let mut page = Page::new("Limits", "the constants in `core/src/base/limits.rs` and beside their rules");
    let main = Source::core("base/limits");
    let shared = main.constants().filter(|it| !matches!(it.vis, syn::Visibility::Inherited));
    page.prose(&main.docs()).table(["Limit", "What"], shared.map(|it| row(&main, it)));
    for (title, files) in ELSEWHERE {
        let rows = files.iter().flat_map(|(path, names)| {
            let source = Source::read(path);
            names.iter().map(move |name| row(&source, source.constant(name)))
        });
        page.heading(2, title).table(["Limit", "What"], rows);
    }
    page.text()
}

/// A constant's name gives its unit.
fn row(source: &Source, constant: &syn::ItemConst) -> [String; 2] {
    const BYTES: &[(u64, &str)] = &[(1 << 20, "MiB"), (1_000_000, "MB"), (1 << 10, "KiB"), (1, "bytes")];
    const TIMES: &[(u64, &str)] = &[(86_400_000, "days"), (3_600_000, "h"), (60_000, "min"), (1000, "s")];
    let (name, number) = (constant.ident.to_string(), source.number(&constant.expr));
    let has = |unit: &str| name.split('_').any(|word| word == unit);
    let (number, units) = match () {
        () if has("BYTES") => (number, BYTES),
        () if has("MS") => (number, TIMES),
        () if has("SECONDS") => (number * 1000, TIMES),
        () if has("CHARS") => (number, &[(1, "characters")][..]),
        () => (number, &[(1, "")][..]),
    };
    let (size, unit) = units.iter().find(|(size, _)| number % size == 0).expect("a unit fits");
    [format!("{} {unit}", with_commas(number / size)).trim().to_owned(), docs(&constant.attrs)]
}
