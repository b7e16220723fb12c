//! What a gate has said of a task's work.

use serde::{Deserialize, Serialize};

use crate::base::text::Text;
use crate::base::time::Timestamp;
use crate::protocol::view::GateKind;
use crate::teams::terms::Author;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Verdict {
    pub gate: GateKind,
    pub by: Author,
    pub passed: bool,
    pub words: Text,
    pub at: Timestamp,
    /// How many turns its run had begun by then.
    pub after_turn: u64,
}
