//! Files that go to a chat with a notice.

use serde::{Deserialize, Serialize};

/// A file to send with a notice.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct OutFile {
    /// What it is called in the chat.
    pub name: String,
}
