//! The JSON Schema of a stage's output, and how JSON is found in what a member hands in.

use std::ops::Range;

use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use crate::base::json::{is_too_deep, parse_embedded, unfenced};
use crate::base::text::{list, one_line, quoted};

const FAULTS_SHOWN: usize = 5;
const TYPES: &str = "object, array, string, number, integer, boolean and null";
/// A schema with none of these lets nearly anything through.
const KEYWORDS: [&str; 9] =
    ["type", "properties", "items", "enum", "const", "$ref", "anyOf", "oneOf", "allOf"];

pub(crate) struct OutputSchema {
    pub written: Value,
    validator: Validator,
}

/// An output that fits its schema.
pub(crate) struct Output {
    pub json: Value,
    /// The words that stood around it.
    pub remark: String,
}

impl OutputSchema {
    pub(super) fn new(mut written: Value) -> Result<Self, String> {
        const EXAMPLE: &str =
            r#"{"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}"#;
        let says_something = |keys: &serde_json::Map<_, _>| {
            keys.is_empty() || KEYWORDS.iter().any(|it| keys.contains_key(*it))
        };
        if !written.as_object().is_some_and(says_something) {
            return Err(format!("Give a JSON Schema, such as {EXAMPLE}."));
        }
        // Without a type, these would say nothing about a value of any other.
        for (keyword, kind) in [("properties", "object"), ("items", "array")] {
            if written["type"].is_null() && !written[keyword].is_null() {
                written["type"] = kind.into();
            }
        }
        let validator = jsonschema::options().offline().should_validate_formats(true).build(&written);
        let invalid = |error: ValidationError<'_>| {
            let (path, cause) = (path_of(&error), one_line(&error.to_string(), 300));
            let cause = if path.ends_with(".type") {
                format!("{} is not one of {TYPES}", error.instance())
            } else {
                cause
            };
            format!("It is not a valid JSON Schema: at {path}, {cause}.")
        };
        Ok(Self { validator: validator.map_err(invalid)?, written })
    }

    /// # Errors
    /// Each place where it breaks the schema, with the cause.
    pub fn read(&self, text: &str) -> Result<Output, String> {
        let whole = |json| Output { json, remark: String::new() };
        let fits = |output: &Output| self.validator.is_valid(&output.json);
        let as_json = json_in(unfenced(text));
        let unquoted = as_json.as_ref().ok().and_then(|json| json_in(json.as_str()?).ok());
        let exact = Vec::from_iter(as_json.clone().into_iter().chain(unquoted).map(whole));
        let amid = if exact.is_empty() { amid_words(text) } else { Vec::new() };
        // A schema may ask for a text, which nobody puts in quotes.
        let as_text = whole(text.trim().into());
        let is_for_text = self.written["type"] == "string" || !self.written["enum"].is_null();
        let nearest =
            exact.last().or(amid.first().filter(|_| !is_for_text)).or(is_for_text.then_some(&as_text));
        let nearest = nearest.map(|output| output.json.clone());
        let refusal =
            || nearest.map_or_else(|| as_json.err().unwrap_or_default(), |json| self.faults_of(&json));
        let output = exact.into_iter().chain([as_text]).chain(amid).find(fits).ok_or_else(refusal)?;
        let too_long =
            text.split(|c: char| !c.is_ascii_digit()).find(|it| it.len() > 19 && it.parse::<u64>().is_err());
        match too_long.filter(|_| has_rounded_number(&output.json)) {
            Some(digits) => Err(format!(
                "output: {} is too large to be kept exactly. Put it in quotes",
                one_line(digits, 60)
            )),
            None => Ok(output),
        }
    }

    fn faults_of(&self, json: &Value) -> String {
        let fault = |error: ValidationError<'_>| {
            let value = one_line(&error.instance().to_string(), 60);
            format!("{}: {}", path_of(&error), one_line(&error.masked_with(value).to_string(), 300))
        };
        list(self.validator.iter_errors(json).take(FAULTS_SHOWN).map(fault))
    }
}

/// A whole number past 64 bits is read as the nearest float.
fn has_rounded_number(json: &Value) -> bool {
    match json {
        Value::Number(number) => number.is_f64() && number.as_f64().is_some_and(|it| it.abs() >= 1e19),
        Value::Array(items) => items.iter().any(has_rounded_number),
        Value::Object(fields) => fields.values().any(has_rounded_number),
        _ => false,
    }
}

/// Such as `output.vendors[2].name`.
fn path_of(error: &ValidationError<'_>) -> String {
    let step = |step: jsonschema::paths::LocationSegment<'_>| match step {
        jsonschema::paths::LocationSegment::Index(index) => format!("[{index}]"),
        key => format!(".{}", one_line(&key.to_string(), 60)),
    };
    format!("output{}", error.instance_path().into_iter().map(step).collect::<String>())
}

fn json_in(text: &str) -> Result<Value, String> {
    match serde_json::from_str(text).ok().filter(|json| !is_too_deep(json)) {
        Some(json) => Ok(json),
        None => match parse_embedded(text) {
            Ok(Some(json)) => Ok(json),
            Ok(None) => Err(format!("output: {} is not JSON", quoted(text))),
            Err(cause) => Err(format!("output: the JSON is refused, as {cause}")),
        },
    }
}

/// The one block of code in a text, or else its one object or list. With two, either could be meant.
fn amid_words(text: &str) -> Vec<Output> {
    let between = |open: char, close: char| Some(text.find(open)?..text.rfind(close)? + 1);
    let spans = match Vec::from_iter(text.match_indices("```").map(|(at, _)| at))[..] {
        [open, close] => [Some(open..close + 3), None],
        [] => [between('[', ']'), between('{', '}')],
        _ => [None, None],
    };
    spans.into_iter().flatten().filter_map(|span| output_at(text, span)).collect()
}

fn output_at(text: &str, span: Range<usize>) -> Option<Output> {
    let (before, after, inner) = (text[..span.start].trim(), text[span.end..].trim(), text.get(span)?);
    // "See [1]" is words, and a list inside an object is only a part.
    if inner.starts_with('[') && !before.is_empty() && (!before.ends_with(':') || before.contains('{')) {
        return None;
    }
    let json = json_in(unfenced(inner)).ok()?;
    // "Here is the JSON:" says nothing.
    let before = if before.ends_with(':') && !before.contains(['.', '\n']) { "" } else { before };
    Some(Output { json, remark: format!("{before}\n{after}").trim().to_owned() })
}
