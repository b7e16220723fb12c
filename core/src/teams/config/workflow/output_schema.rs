//! The JSON Schema of a stage's output, and how JSON is found in what a member hands in.

use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use crate::base::json::{is_too_deep, parse_embedded, unfenced};
use crate::base::text::{list, one_line, quoted};

const FAULTS_SHOWN: usize = 5;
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
    pub(super) fn new(written: Value) -> Result<Self, String> {
        const EXAMPLE: &str =
            r#"{"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}"#;
        let says_something = |keys: &serde_json::Map<_, _>| {
            keys.is_empty() || KEYWORDS.iter().any(|it| keys.contains_key(*it))
        };
        if !written.as_object().is_some_and(says_something) {
            return Err(format!("Give a JSON Schema, such as {EXAMPLE}."));
        }
        let validator = jsonschema::options().offline().should_validate_formats(true).build(&written);
        let invalid = |error: ValidationError<'_>| {
            format!(
                "It is not a valid JSON Schema: at {}, {}.",
                path_of(&error),
                one_line(&error.to_string(), 300)
            )
        };
        Ok(Self { validator: validator.map_err(invalid)?, written })
    }

    /// # Errors
    /// Each place where it breaks the schema, with the cause.
    pub fn read(&self, text: &str) -> Result<Output, String> {
        let whole = |json| Output { json, remark: String::new() };
        let fits = |output: &Output| self.validator.is_valid(&output.json);
        let found = json_in(unfenced(text)).map(whole).or_else(|cause| amid_words(text).ok_or(cause));
        // A schema may ask for a text, which nobody puts in quotes.
        let as_text = Some(whole(text.trim().into())).filter(fits);
        match (found, as_text) {
            (Ok(output), None) if fits(&output) => Ok(output),
            (Ok(output), Some(_)) if fits(&output) && output.remark.is_empty() => Ok(output),
            (_, Some(output)) => Ok(output),
            (Ok(output), None) => Err(self.faults_of(&output.json)),
            (Err(_), None) if self.written["type"] == "string" || !self.written["enum"].is_null() => {
                Err(self.faults_of(&text.trim().into()))
            }
            (Err(cause), None) => Err(cause),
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

/// The one block of code in a text, or else its one object. With two, either could be meant.
fn amid_words(text: &str) -> Option<Output> {
    let span = match Vec::from_iter(text.match_indices("```").map(|(at, _)| at))[..] {
        [open, close] => open..close + 3,
        [] => text.find(['{', '['])?..text.rfind(['}', ']'])? + 1,
        _ => return None,
    };
    let (before, after) = (text[..span.start].trim(), text[span.end..].trim());
    let inner = text.get(span)?;
    // "See [1]" is words.
    if inner.starts_with('[') && !before.is_empty() && !before.ends_with(':') {
        return None;
    }
    let json = json_in(unfenced(inner)).ok()?;
    // "Here is the JSON:" says nothing.
    let before = if before.ends_with(':') && !before.contains(['.', '\n']) { "" } else { before };
    Some(Output { json, remark: format!("{before}\n{after}").trim().to_owned() })
}
