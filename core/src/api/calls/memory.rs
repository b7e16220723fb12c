//! A team's shared memory.

use std::time::Duration;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Call, Done, given, in_team};
use crate::protocol::Origin;
use crate::protocol::teams::memory::{DeleteMemory, GetMemory, ListMemory, SetMemory};
pub use crate::protocol::teams::memory::{MemoryEntry, Remembered, Store};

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

fn as_text<'de, D: Deserializer<'de>>(source: D) -> Result<Option<String>, D::Error> {
    Ok(Some(match Value::deserialize(source)? {
        Value::String(text) => text,
        other => other.to_string(),
    }))
}

/// Stores a text.
pub fn remember(caller: &Origin, team: &str, store: Store, key: &str, text: &str) -> Call<Remembered> {
    let (key, value) = (key.to_owned(), Some(text.to_owned()));
    Call::of_team(caller, in_team(team), SetMemory { store, key, value, ttl: None, content_type: None })
}

impl Call<Remembered> {
    /// How long a value in [`Store::Kv`] lasts.
    pub fn ttl(self, ttl: Duration) -> Self {
        self.with(|set: &mut SetMemory| set.ttl = Some(ttl.as_secs_f64()))
    }

    /// A document's type. The default is `text/plain`.
    pub fn content_type(self, content_type: &str) -> Self {
        self.with(|set: &mut SetMemory| set.content_type = given(content_type))
    }
}

/// Reads a text.
pub fn recall(caller: &Origin, team: &str, store: Store, key: &str) -> Call<Recalled> {
    Call::of_team(caller, in_team(team), GetMemory { store, key: key.to_owned(), cursor: None })
}

impl Call<Recalled> {
    /// Goes on from the last reply's cursor.
    pub fn cursor(self, cursor: &str) -> Self {
        self.with(|get: &mut GetMemory| get.cursor = given(cursor))
    }
}

/// Deletes a text, if it is there.
pub fn forget(caller: &Origin, team: &str, store: Store, key: &str) -> Call<Done> {
    Call::of_team(caller, in_team(team), DeleteMemory { store, key: key.to_owned() })
}

/// Lists the keys in a store.
pub fn list_memory(caller: &Origin, team: &str, store: Store) -> Call<MemoryPage> {
    Call::of_team(caller, in_team(team), ListMemory { store, cursor: None })
}

impl Call<MemoryPage> {
    /// Goes on from the last reply's cursor.
    pub fn cursor(self, cursor: &str) -> Self {
        self.with(|list: &mut ListMemory| list.cursor = given(cursor))
    }
}
