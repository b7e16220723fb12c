//! Every kind of record that the engine stores, for the tests of what earlier releases wrote.

use crate::engine::step::State;
use crate::protocol::view::TurnRecord;
use crate::store::ledger::Ledger;
use crate::store::storage::Change;
use crate::store::table::rewrite_as;

/// The archived kinds whose bodies are JSON.
pub const ARCHIVED_ROWS: [&str; 4] = ["chain", "run", "task", "turn"];
/// Those whose bodies are plain text.
pub const ARCHIVED_TEXTS: [&str; 3] = ["document", "handoff_content", "imported"];

/// The live kinds, whose bodies are all JSON.
pub fn live_kinds() -> Vec<&'static str> {
    State::default().tables().flat_map(|table| table.kinds()).copied().chain([Ledger::KIND]).collect()
}

/// Reads a row, and writes it again.
pub fn rewrite(kind: &str, body: &str) -> serde_json::Result<String> {
    match (kind, State::default().table_of(kind)) {
        (_, Some(table)) => table.rewrite(body),
        (Ledger::KIND, _) => rewrite_as::<Ledger>(body),
        ("turn", _) => rewrite_as::<TurnRecord>(body),
        _ => Err(serde::de::Error::custom(format!("there are no {kind} rows"))),
    }
}

pub(crate) fn is_listed(change: &Change) -> bool {
    let Change::Archive(record) = change else { return true };
    ARCHIVED_ROWS.iter().chain(&ARCHIVED_TEXTS).any(|kind| *kind == record.kind)
}
