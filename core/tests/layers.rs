//! Keeps the core's structure: the order of its layers, no cycles, small types, and no I/O.
//!
//! `cargo test -p troupe-core --test layers largest -- --nocapture` prints the largest types.

mod layers {
    pub mod checks;
    pub mod names;
    mod samples;
    pub mod source;
}

use std::path::Path;
use std::sync::LazyLock;

use layers::checks::{self, Fault, Order};
use layers::source::Source;

/// A module may import from the rows above its own. Those in one row may not import each other.
const LAYERS: Order = &[
    &["base"],
    &["protocol"],
    &["store"],
    &["chat"],
    &["feature"],
    &["teams", "switching", "rooms", "handoff"],
    &["engine"],
    &["api"],
    &["openclaw"],
];

/// The same, for the modules inside `teams/`.
const TEAMS: Order = &[
    &["config", "terms"],
    &["tasks", "members"],
    &["runs", "turns", "branches", "costs", "schedules"],
    &["memory"],
    &["context"],
    &["callers", "staffing", "remembering", "recording", "importing", "tools", "accounting"],
    &["workflow"],
    &["prompts"],
    &["projects", "outgoing"],
    &["notifying", "lifecycle", "views"],
    &["recurring"],
    &["scheduling"],
    &["recovery"],
    &["step"],
    &["commands"],
    &["slash"],
];

const MOST_LOOSE_FILES: usize = 4;
const MOST_METHODS: usize = 100;

fn src() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src"))
}

static CORE: LazyLock<Source> =
    LazyLock::new(|| Source::read(&|file| std::fs::read_to_string(src().join(file)).ok()));

#[track_caller]
fn assert_none(faults: Vec<Fault>) {
    let lines = Vec::from_iter(faults.iter().map(Fault::to_string));
    assert!(lines.is_empty(), "\n{}\n", lines.join("\n"));
}

#[test]
fn a_layer_imports_only_from_those_before_it() {
    assert_none(checks::order(&CORE, &[], LAYERS));
}

#[test]
fn a_folder_of_teams_imports_only_from_those_before_it() {
    assert_none(checks::order(&CORE, &["teams"], TEAMS));
}

#[test]
fn a_layer_calls_no_method_that_a_later_one_adds_to_its_types() {
    assert_none(checks::added_methods(&CORE, LAYERS));
}

#[test]
fn sibling_modules_form_no_cycle() {
    assert_none(checks::cycles(&CORE));
}

#[test]
fn few_files_lie_outside_the_folders() {
    let entries = std::fs::read_dir(src()).unwrap().map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().is_file());
    let names = Vec::from_iter(files.map(|entry| entry.file_name().to_string_lossy().into_owned()));
    assert_none(checks::loose_files(&names, MOST_LOOSE_FILES));
}

#[test]
fn even_the_largest_types_have_few_methods() {
    for (name, methods) in checks::method_counts(&CORE).iter().take(12) {
        println!("{methods:4} {name}");
    }
    assert_none(checks::large_types(&CORE, MOST_METHODS));
}

#[test]
fn the_core_uses_no_files_processes_network_or_clock() {
    assert_none(checks::impurities(&CORE));
}
