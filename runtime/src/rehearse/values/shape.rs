//! What a value has to look like: its schema, filled in from the ways in which formulas use it.

use serde_json::{Map, Value, json};
use troupe_core::rehearsal::{Clues, Outline};

use super::reads::{Source, index, locate};

/// With one of these, a schema says more than can be added to.
const CLOSED: [&str; 7] = ["$ref", "anyOf", "oneOf", "allOf", "enum", "const", "prefixItems"];

pub(super) struct Shape {
    pub schema: Value,
    pub hints: Vec<Hint>,
}

/// A formula that decides something by a part of the value.
pub(super) struct Hint {
    /// Without the places in lists.
    pub path: Vec<String>,
    pub clues: Clues,
    /// It is a `when` or a `fail_if`, and not a `for_each`.
    pub is_condition: bool,
}

impl Shape {
    /// `schema` is null if the config gives none.
    pub fn of(team: &Outline, source: Source, mut schema: Value) -> Self {
        let (mut hints, mut uses) = (Vec::new(), Vec::new());
        for (place, stage) in team.stages.iter().enumerate() {
            let own = |read: &[String]| locate(team, place, read).filter(|it| it.0 == source).map(|it| it.1);
            let deciding = [(&stage.for_each, false), (&stage.when, true), (&stage.fail_if, true)];
            for (clues, is_condition) in deciding.into_iter().filter_map(|(it, is)| Some((it.as_ref()?, is)))
            {
                for read in &clues.reads {
                    let Some(path) = own(read) else { continue };
                    let keys = path.iter().filter(|key| index(key).is_none()).cloned().collect();
                    hints.push(Hint { path: keys, clues: clues.clone(), is_condition });
                    let is_list = !is_condition && !clues.splits_text && !clues.counts_up;
                    uses.extend(match is_list {
                        true => own(&[read, &["0".to_owned()][..]].concat()).map(|path| (path, text())),
                        false => Some((path, tested_by(clues))),
                    });
                }
            }
            let shown = stage.instructions.iter().flat_map(|clues| &clues.reads);
            uses.extend(shown.filter_map(|read| Some((own(read)?, Value::Null))));
        }
        // A path that goes further says more, and one that is only shown says least.
        uses.sort_by_key(|(path, leaf)| (std::cmp::Reverse(path.len()), leaf.is_null()));
        for (path, leaf) in uses {
            add(&mut schema, &path, if leaf.is_null() { text() } else { leaf });
        }
        Self { schema, hints }
    }
}

fn text() -> Value {
    json!({ "type": "string" })
}

fn tested_by(clues: &Clues) -> Value {
    match clues {
        _ if clues.counts_up => json!({ "type": "integer" }),
        _ if clues.splits_text || !clues.texts.is_empty() => text(),
        _ if !clues.lengths.is_empty() => json!({ "type": "array" }),
        _ if !clues.numbers.is_empty() => json!({ "type": "number" }),
        _ => json!({ "type": "boolean" }),
    }
}

/// Gives the schema this path, wherever it does not already say what is there.
fn add(schema: &mut Value, path: &[String], leaf: Value) {
    if schema.is_null() || *schema == json!({}) {
        *schema = match path.first() {
            None => leaf.clone(),
            Some(key) => index(key).map_or(
                json!({ "type": "object" }),
                |at| json!({ "type": "array", "minItems": if at > 0 { at.saturating_add(1) } else { 0 } }),
            ),
        };
    }
    let Some((key, rest)) = path.split_first() else { return };
    if CLOSED.iter().any(|keyword| schema.get(keyword).is_some()) {
        return;
    }
    let is_open = schema["additionalProperties"].is_null() || schema["properties"].get(key).is_some();
    match (schema["type"].as_str(), index(key)) {
        (Some("array"), Some(_)) => add(&mut schema["items"], rest, leaf),
        (Some("object"), None) if is_open => add(&mut schema["properties"][key], rest, leaf),
        _ => {}
    }
}

/// The schema of values like an input's default.
pub(super) fn schema_like(value: &Value) -> Value {
    match value {
        Value::Bool(_) => json!({ "type": "boolean" }),
        Value::Number(_) => json!({ "type": "number" }),
        Value::Array(items) => json!({ "type": "array", "items": items.first().map(schema_like) }),
        Value::Object(fields) => {
            let fields = Map::from_iter(fields.iter().map(|(key, field)| (key.clone(), schema_like(field))));
            json!({ "type": "object", "properties": fields })
        }
        Value::String(_) | Value::Null => text(),
    }
}
