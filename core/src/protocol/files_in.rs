//! Files that come with a request.

use serde::{Deserialize, Serialize};

/// A file that a person gave with a request. Its path must come from the host, and never from a model.
///
/// The runtime copies it. An `Engine` with a store of your own refuses attachments.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Attachment {
    /// Where it is. It is copied before the request is answered, and may then be deleted.
    pub path: String,
    /// What the person calls it, if not the last part of its path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

impl Attachment {
    /// The file at this path.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), name: None }
    }

    /// The same file, under another name.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }
}

/// Troupe's copies of the attachments of a run, or of a chain of hand-offs.
///
/// A file that comes during a turn is named in the same form in a tool's reply, as `unread[].attached`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Attached {
    /// Their folder. For a member that cannot read it, copy them, and replace this text in what it is told.
    pub folder: String,
    /// Their names in it.
    pub files: Vec<String>,
}
