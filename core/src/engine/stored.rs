//! The stored rows, for the tests of what earlier releases wrote.

use crate::engine::state::State;
use crate::protocol::view::{Diff, TurnRecord};
use crate::store::copies;
use crate::store::ledger::Ledger;
use crate::store::table::rewrite_as;
use crate::teams;

/// Reads a row, and writes it again.
pub fn rewrite(kind: &str, body: &str) -> serde_json::Result<String> {
    match (kind, State::default().table_of(kind)) {
        (_, Some(table)) => table.rewrite(body),
        (Ledger::KIND, _) => rewrite_as::<Ledger>(body),
        ("diff", _) => rewrite_as::<Diff>(body),
        (teams::KEY_KIND, _) => rewrite_as::<teams::KeyUse>(body),
        (copies::KIND, _) => rewrite_as::<Vec<copies::Wanted>>(body),
        ("turn", _) => rewrite_as::<TurnRecord>(body),
        _ => teams::rewrite_record(kind, body)
            .unwrap_or_else(|| Err(serde::de::Error::custom(format!("there are no {kind} rows")))),
    }
}
