//! What all tools share: how one is declared, and how a model's arguments are read.
//!
//! Members have `team_run`, `team_task`, `team_memory`, `team_send` and `team_inbox`. A requester, which is an
//! agent that may start a run, has the first three. Each caller is offered only the actions and arguments that
//! it has a use for, and a member with `tools: "none"` gets no tool.
//!
//! A refusal is `{"error": "…"}`. It says what to do instead, and changes nothing. When a member hands in,
//! fails, asks, gives a verdict or closes the run, the reply has `"ends_turn": true`. The model is then not
//! asked again, unless the turn has other work in hand.

use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::base::digits::{ENVELOPES, keep_in_arguments};
use crate::base::json::{is_too_deep, parse_embedded, unfenced};
use crate::base::limits::{JSON_DEPTH, TEXT_BYTES};
use crate::base::reading::{LastWords, is_silence};
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::shape::{Fitter, Writer, with_keywords};
use crate::base::text::{clip, quoted, suggest};
use crate::protocol::{ToolDefinition, tool_names};

/// A tool, as its feature declares it.
pub(crate) struct Tool {
    pub name: &'static str,
    pub schema: fn() -> Value,
    /// Calls that would work, the most common first. A refusal shows one.
    pub examples: &'static [&'static str],
    /// Rewrites what models are known to send in place of the schema's own fields. It gets the tool's name.
    pub repair: fn(&str, &mut Value),
    /// Where a text that is too long for an argument can go.
    pub room_for_long_texts: &'static str,
}

impl Tool {
    /// A sentence with a call that would work: of this action, or else the most common.
    pub fn example(&self, action: &str) -> String {
        let start = format!(r#"{{"action":"{action}""#);
        let call = self.examples.iter().find(|call| call.starts_with(&start)).or(self.examples.first());
        call.map(|call| format!("A call looks like this: {call}")).unwrap_or_default()
    }
}

/// Tools, with their schemas once those are needed. In a static, they would look like a leak to valgrind.
pub(crate) struct Tools(Vec<(&'static Tool, OnceLock<Value>)>);

impl Tools {
    pub fn new(tools: impl IntoIterator<Item = &'static Tool>) -> Self {
        Self(tools.into_iter().map(|tool| (tool, OnceLock::new())).collect())
    }

    fn find(&self, name: &str) -> Option<(&Tool, &Value)> {
        let (tool, schema) = self.0.iter().find(|(tool, _)| tool.name == name)?;
        Some((tool, schema.get_or_init(tool.schema)))
    }

    pub fn define(&self, name: &str, description: String) -> ToolDefinition {
        let (_, schema) = self.find(name).expect("it is one of Troupe's tools");
        let parameters =
            with_keywords(schema, &["type", "description", "properties", "required", "items", "enum"]);
        ToolDefinition { name: name.to_owned(), description, parameters }
    }

    /// A call is read if it can mean only one thing. Otherwise the refusal names the cause, and shows a call
    /// that would work.
    ///
    /// | A model sends | It is read as |
    /// |---|---|
    /// | `taskId`, `assignee`, `output`, `content` | The field that is meant, if the tool has one |
    /// | `"done"`, `"in progress"`, `"Cancelled"` | The status that is meant |
    /// | `"action": "complete"` or `"submit"` to `team_task` | A hand-in. From an approver it is refused, since it is no verdict. |
    /// | A `status` or a `result` with no action | An update |
    /// | `null` or `""`, or `"none"` or `"N/A"` where an id or a choice belongs | An omitted field |
    /// | One value, or `"a, b"`, for a list of skills, tasks or statuses | That list |
    /// | JSON as text, in a code fence, with single quotes or with trailing commas | That JSON |
    /// | The arguments inside `{"name": …, "arguments": …}` | Those arguments |
    pub fn normalize(&self, name: &str, args: Value) -> Result<Value> {
        let unknown =
            || refusal!(NotFound, "There is no tool {}. {}", quoted(name), suggest(name, tool_names()));
        let (tool, schema) = self.find(name).ok_or_else(unknown)?;
        if is_too_deep(&args) {
            refuse!(Limit, "The arguments are nested more than {JSON_DEPTH} levels deep. Flatten them.");
        }
        let mut problems = Vec::new();
        let mut fitter = Fitter { writer: Writer::Model, problems: &mut problems };
        let mut args = unwrapped(name, args);
        (tool.repair)(name, &mut args);
        let mut fitted = fitter.fit(args, schema, "").unwrap_or_else(|| json!({}));
        if !problems.is_empty() {
            let causes = problems.iter().take(8).map(ToString::to_string).collect::<Vec<_>>().join(" ");
            refuse!(
                Invalid,
                "{} {}",
                clip(&causes, 1600),
                tool.example(fitted["action"].as_str().unwrap_or_default())
            );
        }
        if let Some(fields) = fitted.as_object_mut() {
            fields.retain(|key, value| key != "result" || !value.as_str().is_some_and(is_silence));
        }
        // The stores set their own limits for "value".
        let mut fields = fitted.as_object().into_iter().flatten().filter(|(name, _)| *name != "value");
        if let Some((name, _)) = fields.find(|(_, value)| has_oversize_text(value)) {
            refuse!(
                Limit,
                "A text in \"{name}\" is over 256 KiB. Store it {}, and refer to that.",
                tool.room_for_long_texts
            );
        }
        Ok(fitted)
    }
}

/// The arguments themselves, where a model has sent them as text or inside the envelope of a call.
fn unwrapped(tool: &str, args: Value) -> Value {
    let parse = |text: &str| parse_embedded(&keep_in_arguments(tool, unfenced(text))).ok()?;
    let parsed = |value: Value| value.as_str().and_then(parse).unwrap_or(value);
    let mut args = if args.is_null() || args == "" { json!({}) } else { parsed(args) };
    let is_envelope =
        args.as_object().is_some_and(|fields| fields.len() == 1 + usize::from(args["name"] == tool));
    let inner = ENVELOPES.into_iter().find(|key| is_envelope && !args[key].is_null());
    inner.map(|key| parsed(args[key].take())).unwrap_or(args)
}

pub(crate) fn read_last_words(text: &str, has_tools: bool) -> LastWords {
    LastWords::read(text, &Vec::from_iter(tool_names()), has_tools)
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
    serde_json::from_value(args)
        .map_err(|error| refusal!(Invalid, "The arguments do not fit the tool: {error}"))
}

/// An argument that this action cannot do without.
pub(crate) fn required<'v>(value: Option<&'v String>, name: &str, what: &str) -> Result<&'v str> {
    value.map(String::as_str).ok_or_else(|| refusal!(Invalid, "\"{name}\" is required: {what}."))
}
