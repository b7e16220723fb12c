//! A team's shared memory.

use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use super::{Call, Done};
use crate::protocol::Origin;

/// Where a team keeps something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Store {
    /// Small values, which may expire.
    Kv,
    /// Long documents.
    Docs,
}

/// The reply of [`remember`].
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Remembered {
    /// The key that it is under. A document's is made safe for a file name.
    pub key: String,
}

/// The reply of [`recall`].
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Recalled {
    /// The text, or a piece of a long one. None if there is no such key. A value that is JSON comes
    /// without its spacing, and a JSON string without its quotes.
    #[serde(default, rename = "value", alias = "content", deserialize_with = "as_text")]
    pub text: Option<String>,
    /// Where the next piece starts, if there is one.
    pub cursor: Option<String>,
}

/// The reply of [`list_memory`].
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct MemoryPage {
    /// In the order of their keys.
    pub entries: Vec<MemoryEntry>,
    /// Where the next page starts, if there is one.
    pub cursor: Option<String>,
}

/// A key in a [`MemoryPage`].
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct MemoryEntry {
    /// The key.
    pub key: String,
    /// Who last wrote it, as in [`Activity::agent`](crate::store::storage::Activity::agent).
    pub written_by: String,
}

fn as_text<'de, D: Deserializer<'de>>(source: D) -> Result<Option<String>, D::Error> {
    Ok(Some(match Value::deserialize(source)? {
        Value::String(text) => text,
        other => other.to_string(),
    }))
}

fn memory<R>(caller: &Origin, team: &str, store: Store, action: &str) -> Call<R> {
    Call::tool(caller, "team_memory", json!({ "action": action, "team": team, "store": store }))
}

/// Stores a text.
pub fn remember(caller: &Origin, team: &str, store: Store, key: &str, text: &str) -> Call<Remembered> {
    memory(caller, team, store, "set").with("key", key).with("value", text)
}

impl Call<Remembered> {
    /// How long a value in [`Store::Kv`] lasts.
    pub fn ttl(self, ttl: Duration) -> Self {
        self.with("ttl", ttl.as_secs_f64())
    }

    /// A document's type. The default is `text/plain`.
    pub fn content_type(self, content_type: &str) -> Self {
        self.with("content_type", content_type)
    }
}

/// Reads a text.
pub fn recall(caller: &Origin, team: &str, store: Store, key: &str) -> Call<Recalled> {
    memory(caller, team, store, "get").with("key", key)
}

impl Call<Recalled> {
    /// Goes on from the last reply's cursor.
    pub fn cursor(self, cursor: &str) -> Self {
        self.with("cursor", cursor)
    }
}

/// Deletes a text, if it is there.
pub fn forget(caller: &Origin, team: &str, store: Store, key: &str) -> Call<Done> {
    memory(caller, team, store, "delete").with("key", key)
}

/// Lists the keys in a store.
pub fn list_memory(caller: &Origin, team: &str, store: Store) -> Call<MemoryPage> {
    memory(caller, team, store, "list")
}

impl Call<MemoryPage> {
    /// Goes on from the last reply's cursor.
    pub fn cursor(self, cursor: &str) -> Self {
        self.with("cursor", cursor)
    }
}
