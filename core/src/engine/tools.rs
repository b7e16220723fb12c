//! What all tools share: their names, and how a model's arguments are read.

use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::base::json::{is_too_deep, parse_embedded};
use crate::base::limits::{JSON_DEPTH, TEXT_BYTES};
use crate::base::reading::{LastWords, is_silence};
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::shape::{Fitter, Writer, with_keywords};
use crate::base::text::{clip, quoted, suggest};
use crate::protocol::ToolDefinition;
use crate::{handoff, teams};

/// The field of a reply that tells the host to end the turn, with no further request to the model.
pub(crate) const ENDS_TURN: &str = "ends_turn";

const EXAMPLES: [(&str, &str); 15] = [
    ("team_task", r#"{"action":"update","status":"COMPLETED","result":"…"}"#),
    (
        "team_task",
        r#"{"action":"create","tasks":[{"name":"a","description":"…"},{"description":"…","depends_on":["a"]}]}"#,
    ),
    ("team_task", r#"{"action":"query"}"#),
    ("team_run", r#"{"action":"status"}"#),
    ("team_run", r#"{"action":"start","goal":"…","tasks":[{"description":"…"}]}"#),
    ("team_run", r#"{"action":"complete","result":"…"}"#),
    ("team_run", r#"{"action":"tell","message":"…"}"#),
    ("team_run", r#"{"action":"cancel","reason":"…"}"#),
    ("team_memory", r#"{"action":"set","key":"…","value":"…"}"#),
    ("team_memory", r#"{"action":"get","key":"…"}"#),
    ("team_send", r#"{"to":"…","message":"…"}"#),
    ("team_inbox", r#"{"source":"inbox"}"#),
    ("team_member", r#"{"action":"spawn_agent","name":"…","system_prompt":"…"}"#),
    ("team_handoff", r#"{"action":"send","to":"…","task":"…"}"#),
    ("team_handoff", r#"{"action":"finish","result":"…"}"#),
];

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
        let unknown =
            || refusal!(NotFound, "There is no tool {}. {}", quoted(tool), suggest(tool, tool_names()));
        let schema = self.schema(tool).ok_or_else(unknown)?;
        if is_too_deep(&args) {
            refuse!(Limit, "The arguments are nested more than {JSON_DEPTH} levels deep. Flatten them.");
        }
        let mut problems = Vec::new();
        let mut fitter = Fitter { writer: Writer::Model, problems: &mut problems };
        let mut args = unwrapped(tool, args);
        teams::from_planck(tool, &mut args);
        args.as_object_mut().into_iter().for_each(|fields| teams::infer_action(tool, fields));
        let mut fitted = fitter.fit(args, schema, "").unwrap_or_else(|| json!({}));
        if !problems.is_empty() {
            let causes = problems.iter().take(8).map(ToString::to_string).collect::<Vec<_>>().join(" ");
            refuse!(
                Invalid,
                "{} {}",
                clip(&causes, 1600),
                example(tool, fitted["action"].as_str().unwrap_or_default())
            );
        }
        if let Some(fields) = fitted.as_object_mut() {
            fields.retain(|key, value| key != "result" || !value.as_str().is_some_and(is_silence));
        }
        // The stores set their own limits for "value".
        let mut fields = fitted.as_object().into_iter().flatten().filter(|(name, _)| *name != "value");
        if let Some((name, _)) = fields.find(|(_, value)| has_oversize_text(value)) {
            let store = if tool == handoff::TOOL { "" } else { "with team_memory (store \"docs\") or " };
            refuse!(
                Limit,
                "A text in \"{name}\" is over 256 KiB. Store it {store}in a file, and refer to that."
            );
        }
        Ok(fitted)
    }
}

/// The arguments themselves, where a model has sent them as text or inside the envelope of a call.
fn unwrapped(tool: &str, args: Value) -> Value {
    let parsed = |value: Value| value.as_str().and_then(|text| parse_embedded(text).ok()?).unwrap_or(value);
    let mut args = if args.is_null() || args == "" { json!({}) } else { parsed(args) };
    let is_envelope =
        args.as_object().is_some_and(|fields| fields.len() == 1 + usize::from(args["name"] == tool));
    let inner =
        ["arguments", "parameters", "args"].into_iter().find(|key| is_envelope && !args[key].is_null());
    inner.map(|key| parsed(args[key].take())).unwrap_or(args)
}

/// A sentence with a call that would work: of this action, or else the tool's most common.
pub(crate) fn example(tool: &str, action: &str) -> String {
    let of_tool = || EXAMPLES.iter().filter(|(own, _)| *own == tool).map(|(_, call)| call);
    let call = of_tool()
        .find(|call| call.starts_with(&format!(r#"{{"action":"{action}""#)))
        .or_else(|| of_tool().next());
    call.map(|call| format!("A call looks like this: {call}")).unwrap_or_default()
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
