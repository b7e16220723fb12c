//! A team's shared values and documents.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::tasks::LearningCategory;
use crate::base::ids::RunId;
use crate::base::name::Name;

topic! {
    Memory;
    MemoryCommand: SetMemory, GetMemory, DeleteMemory, ListMemory;
    MemoryReply: Remembered, MemoryPiece, Forgotten, MemoryListed
}

/// Where a team keeps something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Store {
    /// Small values, which may expire.
    Kv,
    /// Long documents.
    Docs,
}

/// Stores a value or a document under a key.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SetMemory {
    /// `kv`, the default, holds small values. `docs` holds long documents.
    pub store: Store,
    /// The key. Case counts, but the Unicode form of its accents does not. In a document's key, slashes and
    /// `..` become `_`. A learning is got or deleted by the key `learnings:CATEGORY:TASK`.
    pub key: String,
    /// The text to store, which may be empty. Numbers keep their digits: `{"price": 3.1}` comes back as JSON,
    /// but `{"price": 3.10}` or an id of 20 digits comes back as the text that was sent. OpenClaw parses a call
    /// before Troupe gets it, so send such a value as text. Outside quotes, a number that JavaScript may have
    /// rounded is refused.
    pub value: Option<String>,
    /// The seconds until a value expires, in place of the configured `ttl`. With 0 or less it never does.
    pub ttl: Option<f64>,
    /// A document's type. The default is `text/plain`.
    pub content_type: Option<String>,
}

/// The reply of [`remember`](crate::calls::remember).
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Remembered {
    #[serde(skip_deserializing)]
    pub(crate) ok: bool,
    /// The key that it is under. A document's is made safe for a file name.
    pub key: String,
    #[serde(skip_deserializing)]
    pub(crate) replaced: Option<bool>,
    #[serde(skip_deserializing)]
    pub(crate) content_type: Option<String>,
    #[serde(skip_deserializing)]
    pub(crate) size_bytes: Option<usize>,
    #[serde(skip_deserializing)]
    pub(crate) written_by: String,
    #[serde(skip_deserializing)]
    pub(crate) ttl: Option<u32>,
    #[serde(skip_deserializing)]
    pub(crate) warning: Option<String>,
}

/// Gives what is stored under a key. A value comes back as JSON where that does not alter it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct GetMemory {
    pub store: Store,
    pub key: String,
    pub cursor: Option<String>,
}

/// A [`Lookup`], or as much of it as a reply holds.
#[derive(Serialize)]
pub(crate) struct MemoryPiece(pub Value);

#[derive(Serialize)]
pub(crate) struct Lookup<'a> {
    pub found: bool,
    pub key: &'a str,
    #[serde(flatten)]
    pub kept: Option<Kept<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Kept<'a> {
    Value { value: Value, written_by: String, from_other_run: Option<RunId>, ttl_remaining: Option<u64> },
    Lesson { value: LessonValue<'a> },
    Document { from_other_run: Option<RunId>, content: &'a str, content_type: &'a str, written_by: String },
}

#[derive(Serialize)]
pub(crate) struct LessonValue<'a> {
    pub content: &'a str,
    pub confidence: f64,
    pub category: LearningCategory,
}

/// Deletes what is stored under a key.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct DeleteMemory {
    pub store: Store,
    pub key: String,
}

#[derive(Serialize)]
pub(crate) struct Forgotten {
    pub ok: bool,
    pub key: String,
    pub deleted: bool,
}

/// Lists a store's keys.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ListMemory {
    pub store: Store,
    pub cursor: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct MemoryListed {
    pub store: Store,
    pub team: Name,
    pub count: usize,
    /// A page of [`MemoryEntry`]s.
    pub entries: Vec<Value>,
    pub cursor: Option<String>,
}

/// A key in a [`MemoryPage`](crate::calls::MemoryPage).
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MemoryEntry {
    /// The key.
    pub key: String,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub(crate) content_type: Option<String>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub(crate) size_bytes: Option<usize>,
    /// Who last wrote it, as in [`Activity::agent`](crate::storage::Activity::agent).
    pub written_by: String,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub(crate) size: Option<usize>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub(crate) updated_at: Option<String>,
}
