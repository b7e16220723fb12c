//! What all tools share: their names, and how a model's arguments are read.

use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::json::is_too_deep;
use crate::limits::{JSON_DEPTH, TEXT_BYTES};
use crate::protocol::ToolDefinition;
use crate::refusal::{Result, refusal, refuse};
use crate::shape::{Fitter, Writer, with_keywords};
use crate::text::{quoted, suggest};
use crate::{handoff, teams};

pub(crate) fn tool_names() -> impl Iterator<Item = &'static str> {
    teams::TOOL_NAMES.into_iter().chain([teams::MEMBER_TOOL, handoff::TOOL])
}

/// The tools' schemas, in the order of their names. In a static, they would look like a leak to valgrind.
#[derive(Default)]
pub(crate) struct Tools(OnceLock<Vec<Value>>);

impl Tools {
    fn schema(&self, tool: &str) -> Option<&Value> {
        let schemas = self
            .0
            .get_or_init(|| teams::tool_schemas().into_iter().chain([handoff::tool_schema()]).collect());
        schemas.get(tool_names().position(|name| name == tool)?)
    }

    pub fn define(&self, name: &str, description: String) -> ToolDefinition {
        let schema = self.schema(name).expect("it is one of Troupe's tools");
        let parameters =
            with_keywords(schema, &["type", "description", "properties", "required", "items", "enum"]);
        ToolDefinition { name: name.to_owned(), description, parameters }
    }

    pub fn normalize(&self, tool: &str, args: Value) -> Result<Value> {
        let unknown = || refusal!("There is no tool {}. {}", quoted(tool), suggest(tool, tool_names()));
        let schema = self.schema(tool).ok_or_else(unknown)?;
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
