//! Makes up a value of a shape. It leans towards what the conditions ask about, so that each goes both ways.

use serde_json::{Map, Value, json};
use troupe_core::rehearsal::Clues;

use super::shape::{Hint, Shape};
use crate::rehearse::dice::Dice;

/// Below this depth only what is required is made, which ends a schema that refers to itself.
const OPTIONAL_DEPTH: usize = 6;
const MOST_DEPTH: usize = 32;
const MOST_VALUES: usize = 5000;
const MOST_CHARS: usize = 10_000;
/// The longest list that is made only because a condition asks for one.
const LONGEST_ASKED: usize = 100;
const FORMATS: [(&str, &str); 12] = [
    ("date", "2026-01-01"),
    ("date-time", "2026-01-01T00:00:00Z"),
    ("time", "00:00:00Z"),
    ("duration", "P1D"),
    ("email", "someone@example.org"),
    ("idn-email", "someone@example.org"),
    ("hostname", "example.org"),
    ("uri", "https://example.org/"),
    ("iri", "https://example.org/"),
    ("ipv4", "192.0.2.1"),
    ("ipv6", "2001:db8::1"),
    ("uuid", "00000000-0000-4000-8000-000000000000"),
];

/// It may break a schema that asks for more than types, choices and bounds.
pub(super) fn invent(shape: &Shape, dice: &mut Dice<'_>) -> Value {
    Inventor { shape, dice, path: Vec::new(), made: 0 }.value(&shape.schema, 0)
}

struct Inventor<'i, 'a> {
    shape: &'i Shape,
    dice: &'i mut Dice<'a>,
    /// The keys that lead to the value at hand.
    path: Vec<String>,
    made: usize,
}

impl<'i> Inventor<'i, '_> {
    fn value(&mut self, schema: &Value, depth: usize) -> Value {
        self.made += 1;
        if depth > MOST_DEPTH || self.made > MOST_VALUES {
            return Value::Null;
        }
        if let Some(joined) = self.joined(schema) {
            return self.value(&joined, depth + 1);
        }
        if let Some(chosen) = schema.get("const").or_else(|| self.one_of(&schema["enum"])) {
            return chosen.clone();
        }
        let kind = self.one_of(&schema["type"]).unwrap_or(&schema["type"]).as_str();
        match kind {
            Some("null") => Value::Null,
            Some("boolean") => self.dice.toss().into(),
            Some("integer" | "number") => self.number(schema, kind == Some("integer")),
            Some("array") => self.list(schema, depth),
            Some("object") => self.object(schema, depth),
            None if !schema["properties"].is_null() => self.object(schema, depth),
            None if !schema["items"].is_null() => self.list(schema, depth),
            _ => self.text(schema).into(),
        }
    }

    fn one_of<'v>(&mut self, choices: &'v Value) -> Option<&'v Value> {
        self.dice.pick(choices.as_array()?)
    }

    /// The schema with the first of its references or branches worked in, if it has any.
    fn joined(&mut self, schema: &Value) -> Option<Value> {
        let keyword = ["$ref", "allOf", "anyOf", "oneOf"].into_iter().find(|it| schema.get(it).is_some())?;
        let follow = |part: &Value| {
            let pointer = part["$ref"].as_str().map(|pointer| pointer.trim_start_matches('#'));
            pointer.and_then(|pointer| self.shape.schema.pointer(pointer)).cloned()
        };
        let parts = match keyword {
            "$ref" => Vec::from_iter(follow(schema)),
            "allOf" => {
                schema[keyword].as_array()?.iter().map(|it| follow(it).unwrap_or(it.clone())).collect()
            }
            _ => Vec::from_iter(self.one_of(&schema[keyword]).cloned()),
        };
        let mut joined = schema.clone();
        joined.as_object_mut()?.shift_remove(keyword);
        parts.into_iter().for_each(|part| merge(&mut joined, part));
        Some(joined)
    }

    fn hints(&self) -> impl Iterator<Item = &'i Hint> {
        self.shape.hints.iter().filter(|hint| self.path.starts_with(&hint.path))
    }

    fn asked<T: Clone + 'i>(&self, of: impl Fn(&'i Clues) -> &'i Vec<T>) -> Vec<T> {
        self.hints().flat_map(|hint| of(&hint.clues)).cloned().collect()
    }

    fn object(&mut self, schema: &Value, depth: usize) -> Value {
        let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let optional = schema["properties"].as_object().filter(|_| depth < OPTIONAL_DEPTH);
        let mut fields = Map::new();
        for key in optional.into_iter().flat_map(Map::keys).map(String::as_str).chain(required) {
            if !fields.contains_key(key) {
                self.path.push(key.to_owned());
                let field = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
                fields.insert(key.to_owned(), self.value(field, depth + 1));
                self.path.pop();
            }
        }
        fields.into()
    }

    fn list(&mut self, schema: &Value, depth: usize) -> Value {
        let own = Vec::from_iter(self.hints().filter(|hint| hint.is_condition && hint.path == self.path));
        let asked = self
            .dice
            .pick(&own)
            .into_iter()
            .flat_map(|hint| &hint.clues.lengths)
            .filter(|it| **it < LONGEST_ASKED);
        let wanted = match self.dice.pick(&Vec::from_iter(asked)) {
            _ if depth >= OPTIONAL_DEPTH => 0,
            Some(length) => self.dice.between(length.saturating_sub(1), **length + 1),
            None => self.dice.between(usize::from(own.is_empty()), self.dice.most_tasks()),
        };
        let first = schema["prefixItems"].as_array().map_or(&[][..], Vec::as_slice);
        let length = bounded(wanted.max(first.len()), schema, "minItems", "maxItems").min(MOST_VALUES);
        (0..length).map(|at| self.value(first.get(at).unwrap_or(&schema["items"]), depth + 1)).collect()
    }

    fn number(&mut self, schema: &Value, is_whole: bool) -> Value {
        let step = schema["multipleOf"].as_f64().or(is_whole.then_some(1.0));
        let bound =
            |key: &str, inward: f64| Some(schema[key].as_f64()? + inward * step.unwrap_or(1.0) / 1024.0);
        let least = bound("exclusiveMinimum", 1.0).or(bound("minimum", 0.0)).unwrap_or(f64::MIN);
        let most = bound("exclusiveMaximum", -1.0).or(bound("maximum", 0.0)).unwrap_or(f64::MAX);
        let asked = self.asked(|clues| &clues.numbers);
        let offset = if is_whole || most - least > 2.0 { 1.0 } else { (most - least) / 16.0 };
        let wanted = match self.dice.pick(&asked) {
            Some(number) => number + offset * (self.dice.between(0, 2) as f64 - 1.0),
            None => {
                let is_tested = self.hints().any(|hint| hint.is_condition);
                self.dice.between(usize::from(!is_tested), self.dice.most_tasks()) as f64
            }
        };
        let number = match step {
            Some(step) => {
                (wanted / step).round().max((least / step).ceil()).min((most / step).floor()) * step
            }
            None => wanted.max(least).min(most),
        };
        if number.fract() == 0.0 && number.abs() < 1e15 { json!(number as i64) } else { json!(number) }
    }

    fn text(&mut self, schema: &Value) -> String {
        let format =
            FORMATS.iter().find(|(format, _)| schema["format"] == *format).map(|(_, sample)| *sample);
        let example = self.one_of(&schema["examples"]).unwrap_or(&schema["default"]).as_str();
        if let Some(sample) = example.filter(|_| !schema["pattern"].is_null()).or(format) {
            return sample.to_owned();
        }
        let mut asked = self.asked(|clues| &clues.texts);
        asked.extend(self.asked(|clues| &clues.lengths).iter().map(|it| "x".repeat(it.min(&MOST_CHARS) + 1)));
        if asked.len() > 1 {
            asked.push(asked.join(" "));
        } else if asked.is_empty() && self.hints().any(|hint| hint.is_condition) {
            asked.push(String::new());
        }
        // As a whole result, an empty text would be silence.
        let chosen = self.dice.pick(&asked).filter(|it| !it.trim().is_empty() || !self.path.is_empty());
        let text = match chosen.filter(|_| self.dice.between(0, 2) > 0) {
            Some(text) => text.clone(),
            None => format!("Text {}", self.made),
        };
        let length = bounded(text.chars().count(), schema, "minLength", "maxLength").min(MOST_CHARS);
        text.chars().chain(std::iter::repeat('x')).take(length).collect()
    }
}

fn bounded(wanted: usize, schema: &Value, least: &str, most: &str) -> usize {
    let bound = |key: &str| schema[key].as_u64().map(|bound| usize::try_from(bound).unwrap_or(usize::MAX));
    wanted.min(bound(most).unwrap_or(usize::MAX)).max(bound(least).unwrap_or(0))
}

fn merge(into: &mut Value, part: Value) {
    let (Value::Object(into), Value::Object(part)) = (into, part) else { return };
    for (key, value) in part {
        match (into.get_mut(&key), value) {
            (Some(old @ Value::Object(_)), value) => merge(old, value),
            (Some(Value::Array(old)), Value::Array(more)) if key == "required" => old.extend(more),
            (_, value) => drop(into.insert(key, value)),
        }
    }
}
