//! Memory on its way into the engine, and the engine's answer.

use serde::{Deserialize, Serialize};

use super::{Note, Tally};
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
