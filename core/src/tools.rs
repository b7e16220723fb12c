//! What all tools share: their names, and how a model's arguments are read.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::json::is_too_deep;
use crate::limits::{JSON_DEPTH, TEXT_BYTES};
use crate::protocol::ToolDefinition;
use crate::refusal::{Refusal, Result, refusal, refuse};
use crate::shape::{Fitter, Writer, with_keywords};
use crate::text::{quoted, suggest};
use crate::{handoff, teams};

fn schemas() -> impl Iterator<Item = (&'static str, &'static Value)> {
    teams::tool_schemas().chain([(handoff::TOOL, &*handoff::SCHEMA)])
}

pub(crate) fn tool_names() -> impl Iterator<Item = &'static str> {
    schemas().map(|(name, _)| name)
}

/// Puts a model's arguments in the form that the tool's schema asks for: a status in any letter
/// case, null or "" for an omitted field, one string for a list, JSON sent as text.
///
/// # Errors
/// The tool is unknown, or the arguments cannot be made to fit.
pub fn normalize_arguments(tool: &str, args: Value) -> std::result::Result<Value, Refusal> {
    let unknown = || refusal!("There is no tool {}. {}", quoted(tool), suggest(tool, tool_names()));
    let (_, schema) = schemas().find(|(name, _)| *name == tool).ok_or_else(unknown)?;
    if is_too_deep(&args) {
        refuse!("The arguments are nested more than {JSON_DEPTH} levels deep. Flatten them.");
    }
    let mut problems = Vec::new();
    let mut fitter = Fitter { writer: Writer::Model, problems: &mut problems };
    let mut args = if args.is_null() || args == "" { json!({}) } else { args };
    teams::from_planck(tool, &mut args);
    let fitted = fitter.fit(args, schema, "").unwrap_or_else(|| json!({}));
    if !problems.is_empty() {
        refuse!("{}", problems.iter().take(8).map(ToString::to_string).collect::<Vec<_>>().join(" "));
    }
    // The stores set their own limits for "value".
    let mut fields = fitted.as_object().into_iter().flatten().filter(|(name, _)| *name != "value");
    if let Some((name, _)) = fields.find(|(_, value)| has_oversize_text(value)) {
        let store = if tool == handoff::TOOL { "" } else { "with team_memory (store \"docs\") or " };
        refuse!("A text in \"{name}\" is over 256 KiB. Store it {store}in a file, and refer to that.");
    }
    Ok(fitted)
}

fn has_oversize_text(value: &Value) -> bool {
    match value {
        Value::String(text) => text.len() > TEXT_BYTES,
        Value::Array(items) => items.iter().any(has_oversize_text),
        Value::Object(fields) => fields.values().any(has_oversize_text),
        _ => false,
    }
}

pub(crate) fn typed<T: DeserializeOwned>(args: Value) -> Result<T> {
    serde_json::from_value(args).map_err(|error| refusal!("The arguments do not fit the tool: {error}"))
}

/// An argument that this action cannot do without.
pub(crate) fn required<'v>(value: Option<&'v String>, name: &str, what: &str) -> Result<&'v str> {
    value.map(String::as_str).ok_or_else(|| refusal!("\"{name}\" is required: {what}."))
}

pub(crate) fn define(name: &str, description: String, schema: &Value) -> ToolDefinition {
    let parameters =
        with_keywords(schema, &["type", "description", "properties", "required", "items", "enum"]);
    ToolDefinition { name: name.to_owned(), description, parameters }
}
