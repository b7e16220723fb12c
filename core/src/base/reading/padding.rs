//! What a model writes into a field that it has no use for.

use serde_json::Value;

use crate::base::text::is_longer_than;

const NOTHING: [&str; 6] = ["none", "null", "nil", "n/a", "undefined", "(none)"];

/// Fields that refer to something, and are never free text. A member, a team, a skill or a task may be
/// named "none", so whoever looks those up asks [`is_nothing`] only after finding no such name.
const REFERENCES: [&str; 16] = [
    "task_id",
    "run_id",
    "id",
    "cursor",
    "since",
    "topic",
    "data",
    "filter_type",
    "filter_agent",
    "content_type",
    "model_id",
    "type",
    "file",
    "path",
    "url",
    "doc_key",
];
/// Those of them that a zero cannot be.
const NEVER_ZERO: [&str; 5] = ["task_id", "run_id", "id", "cursor", "since"];

pub(crate) fn is_nothing(text: &str) -> bool {
    !is_longer_than(text, 20) && NOTHING.iter().any(|word| text.trim().eq_ignore_ascii_case(word))
}

/// Whether a model meant to leave this field out. `schema` is null for a field that the tool lacks.
pub(crate) fn stands_for_nothing(key: &str, value: &Value, schema: &Value) -> bool {
    let is_free_text = |schema: &Value| schema["type"] == "string" && schema["enum"].is_null();
    match value {
        Value::String(text) if text.trim().is_empty() => schema["x-keep-empty"] != true,
        Value::String(text) if is_nothing(text) => {
            REFERENCES.contains(&key) || !(is_free_text(schema) || is_free_text(&schema["items"]))
        }
        Value::String(text) => text == "0" && NEVER_ZERO.contains(&key),
        Value::Number(number) => number.as_u64() == Some(0) && NEVER_ZERO.contains(&key),
        Value::Array(items) => items.is_empty() && (schema.is_null() || REFERENCES.contains(&key)),
        Value::Object(fields) => fields.is_empty() && (schema.is_null() || REFERENCES.contains(&key)),
        Value::Null => true,
        Value::Bool(_) => false,
    }
}
