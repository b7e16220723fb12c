//! Memory on its way into the engine, and the engine's answer.

use serde::{Deserialize, Serialize};

use crate::base::text::quoted;
use crate::base::time::Timestamp;

/// Part of a team's memory, from another plugin.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ImportedMemory"))]
#[non_exhaustive]
pub struct Memory {
    pub(crate) team: String,
    /// Memory is stored before the config is written, since writing that reloads the plugin. So the
    /// engine may not know the team yet.
    pub(crate) capacity: Capacity,
    pub(crate) items: Vec<Item>,
}

/// What a team's stores take.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ImportedCapacity"))]
pub(crate) struct Capacity {
    pub max_entries: usize,
    pub pool_bytes: usize,
    pub document_types: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ImportedItem"))]
pub(crate) struct Item {
    pub key: String,
    pub text: String,
    pub written_by: String,
    pub updated_at: Timestamp,
    pub content: Content,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ImportedContent"))]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Content {
    Entry { expires_at: Option<Timestamp> },
    Document { content_type: String },
    Learning { category: String, confidence: f64 },
}

/// What came of one [`Memory`].
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Stored {
    pub tally: Tally,
    pub kept: Vec<Note>,
    pub failed: Vec<Note>,
}

impl Item {
    pub fn kind(&self) -> &'static str {
        match self.content {
            Content::Entry { .. } => "entry",
            Content::Document { .. } => "document",
            Content::Learning { .. } => "learning",
        }
    }

    pub fn note(&self, team: &str, text: impl Into<String>) -> Note {
        Note::new(format!("{} {} of {team}", self.kind(), quoted(&self.key)), text)
    }
}

/// Something to know about a setting, a file or an entry.
#[doc(hidden)]
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ImportNote"))]
#[non_exhaustive]
pub struct Note {
    /// Its path or name.
    pub subject: String,
    /// What happens to it, and what to do.
    pub text: String,
}

/// How much of a team's memory is imported.
#[doc(hidden)]
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ImportTally"))]
#[non_exhaustive]
pub struct Tally {
    /// The team's name.
    pub team: String,
    /// New entries of the key-value store.
    pub entries: usize,
    /// New documents.
    pub documents: usize,
    /// New learnings.
    pub learnings: usize,
    /// How many of all three an earlier import brought.
    pub imported_before: usize,
}

impl Note {
    pub(crate) fn new(subject: impl Into<String>, text: impl Into<String>) -> Self {
        Self { subject: subject.into(), text: text.into() }
    }
}
