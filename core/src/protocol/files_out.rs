//! Files that go to a chat with a notice.

use serde::{Deserialize, Serialize};

/// A file to send after a notice's text. It has a `path`, or else `instead`. Each try of a notice has the same
/// files in the same order, so each can count as one of its parts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct OutFile {
    /// What it is called in the chat. Its path ends in this too.
    pub name: String,
    /// Its size, which is within the platform's limit, and never 0.
    pub bytes: u64,
    /// Troupe's own copy, which has passed every check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// What to post in its place, since the copy is gone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instead: Option<String>,
}
