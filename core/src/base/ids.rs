//! Ids that more than one layer needs.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A chain of hand-offs: `h0007`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct ChainId(pub u64);

impl fmt::Display for ChainId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "h{:04}", self.0)
    }
}
