//! What is kept of each turn for people to look at later: its briefing, its tool calls and its last words.
//! No rule reads it, and it goes with its run.

mod reading;
mod texts;
mod writing;

pub(crate) use reading::{Viewer, attempts_at, discard_records};
pub(crate) use writing::{record_briefing, record_ending};

use serde::{Deserialize, Serialize};

use crate::chat::rights::Home;
use crate::protocol::ToolCall;
use crate::store::storage::{Change, Record};
use crate::store::table::rewrite_as;
use crate::teams::terms::is_zero;
use texts::{PIECE_KIND, StoredText};

/// The archive's kinds. Both have the key of their turn.
const BRIEFING_KIND: &str = "briefing";
const ENDING_KIND: &str = "turn_ending";

#[derive(Serialize, Deserialize)]
struct StoredBriefing {
    system: StoredText,
    message: StoredText,
    /// The memory that the turn could read.
    homes: Vec<Home>,
}

#[derive(Default, Serialize, Deserialize)]
struct StoredEnding {
    calls: Option<Vec<ToolCall>>,
    #[serde(default, skip_serializing_if = "is_zero")]
    calls_left_out: usize,
    last_words: Option<String>,
}

fn archived(kind: &str, key: String, row: &impl Serialize) -> Change {
    let body = serde_json::to_string(row).expect("a record is plain data");
    Change::Archive(Record { kind: kind.to_owned(), key, body })
}

/// Reads a record and writes it again, if it is of one of these kinds.
pub(crate) fn rewrite_record(kind: &str, body: &str) -> Option<serde_json::Result<String>> {
    match kind {
        BRIEFING_KIND => Some(rewrite_as::<StoredBriefing>(body)),
        ENDING_KIND => Some(rewrite_as::<StoredEnding>(body)),
        PIECE_KIND => Some(rewrite_as::<String>(body)),
        _ => None,
    }
}
