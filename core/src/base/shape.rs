//! Fits loosely written input to the schema of a Rust type. Config and tool arguments both come
//! through here, so they forgive the same things and report every mistake at once, with its path.

use std::collections::BTreeSet;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value};

use crate::base::json::{has_inexact_number, is_comment, parse_embedded};
use crate::base::limits::{LIST_ENTRIES, MISTAKES};
use crate::base::problem::Problem;
use crate::base::reading::{entries_in, meant_choice, meant_key, stands_for_nothing};
use crate::base::text::{clip, fold, quoted, suggest};

/// Schema keyword: a bare string stands for an object with just this property.
const SHORTHAND: &str = "x-shorthand";
/// Schema keyword: an empty string is a real value here, even from a model.
const KEEP_EMPTY: &str = "x-keep-empty";
/// Schema keyword: null is a mistake here, and does not stand for an absent key.
const NOT_NULL: &str = "x-not-null";

/// Schema keyword: true stands for an empty object, and false for an absent one.
const SWITCH: &str = "x-switch";
/// Schema keyword: this word may stand in place of the object, and is kept as it is.
const OR_WORD: &str = "x-or-word";
/// Schema keyword: any other value stands for its own JSON, as text.
const OR_JSON: &str = "x-or-json";
/// Schema keyword: a text with commas, in place of this list, is several entries.
const COMMAS: &str = "x-commas";
/// Schema keyword: each entry of this list is one word, so one with commas or spaces is several.
const WORDS: &str = "x-words";

/// The flat schema of `T`: no references, unions or nulls, which some model providers reject.
pub(crate) fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    edit_schemas(&mut schema, &|node| {
        if let Some(Value::Array(types)) = node.get("type") {
            let only = types[0].clone();
            node.insert("type".into(), only);
        }
        if let Some(Value::Array(choices)) = node.get_mut("enum") {
            choices.retain(|choice| !choice.is_null());
        }
        if let Some(Value::String(description)) = node.get_mut("description") {
            *description = description.replace('\n', " ");
        }
        node.retain(|keyword, _| !matches!(keyword.as_str(), "$schema" | "title" | "format" | "default"));
    });
    schema
}

/// A copy of the schema with only these keywords, at every level.
pub(crate) fn with_keywords(schema: &Value, keywords: &[&str]) -> Value {
    let mut schema = schema.clone();
    edit_schemas(&mut schema, &|node| node.retain(|keyword, _| keywords.contains(&keyword.as_str())));
    schema
}

fn edit_schemas(schema: &mut Value, edit: &impl Fn(&mut Map<String, Value>)) {
    let mut each = |schema: &mut Schema| schema.as_object_mut().into_iter().for_each(edit);
    if let Ok(schema) = <&mut Schema>::try_from(schema) {
        use schemars::transform::{RecursiveTransform, Transform};
        RecursiveTransform(&mut each).transform(schema);
    }
}

pub(crate) fn join(path: &str, key: &str) -> String {
    let key = clip(key, 100);
    match path {
        _ if key.contains(['.', '[']) => format!("{path}[\"{key}\"]"),
        "" => key.into_owned(),
        _ => format!("{path}.{key}"),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Writer {
    Person,
    /// Models also pad unused fields, spell keys their own way, and send JSON as text or text as JSON.
    Model,
}

pub(crate) struct Fitter<'a> {
    pub writer: Writer,
    pub problems: &'a mut Vec<Problem>,
}

impl Fitter<'_> {
    /// The value in the schema's own terms, without the parts that are absent or were reported.
    pub fn fit(&mut self, value: Value, schema: &Value, path: &str) -> Option<Value> {
        if self.has_given_up() {
            return None;
        }
        if let Some(is_on) = value.as_bool().filter(|_| schema[SWITCH] == true) {
            return is_on.then(|| Map::new().into());
        }
        if let Some((word, text)) = schema[OR_WORD].as_str().zip(value.as_str()) {
            if fold(text) != word {
                let choices = format!("\"{word}\", or an object, written {{…}}");
                self.problems.push(expected(&choices, &value).at(path));
            }
            return (fold(text) == word).then(|| word.into());
        }
        let blank = value.as_str().is_some_and(|text| text.trim().is_empty());
        if value.is_null() && schema[NOT_NULL] == true {
            self.problems
                .push(Problem::error(path, "It cannot be null. Write [] for nobody, or remove the key."));
        }
        if value.is_null() || (blank && self.writer == Writer::Model && schema[KEEP_EMPTY] != true) {
            return None;
        }
        let fitted = match schema["type"].as_str() {
            Some("object") => self.object(value, schema, path),
            Some("array") => self.array(value, schema, path),
            Some("string") => self.string(value, schema),
            Some("boolean") => boolean(&value),
            Some("integer") => whole_number(&value, schema),
            Some("number") => number(&value).map(Value::from),
            _ => Ok(value),
        };
        fitted.map_err(|misfit| self.problems.push(misfit.at(path))).ok()
    }

    /// Whether it has stopped reading, so that what it gave back lacks more than was reported.
    pub fn has_given_up(&self) -> bool {
        self.problems.len() >= MISTAKES
    }

    fn unwrap_json(&self, value: Value) -> Result<Value, Misfit> {
        let Some(text) = value.as_str().filter(|_| self.writer == Writer::Model) else { return Ok(value) };
        let parsed =
            parse_embedded(text).map_err(|cause| format!("The JSON in this text is refused: {cause}."));
        Ok(parsed?.unwrap_or(value))
    }

    fn object(&mut self, value: Value, schema: &Value, path: &str) -> Result<Value, Misfit> {
        let given = match (self.unwrap_json(value)?, schema[SHORTHAND].as_str()) {
            (Value::Object(given), _) => given,
            (text @ Value::String(_), Some(key)) => Map::from_iter([(key.to_owned(), text)]),
            (other, _) => return Err(expected("an object, written {…}", &other)),
        };
        check_length(given.len())?;
        let mut fitted = Map::new();
        for (written, value) in given {
            if self.has_given_up() {
                return Ok(fitted.into());
            }
            // The writer of such a map chose each key, so none is a comment or padding.
            let is_field = schema["additionalProperties"][KEEP_EMPTY] != true;
            if is_field && is_comment(&written) {
                continue;
            }
            let (path, key) = (join(path, &written), self.key_for(&written, schema));
            let property = match &schema["properties"][key] {
                Value::Null => &schema["additionalProperties"],
                property => property,
            };
            if self.writer == Writer::Model && is_field && stands_for_nothing(key, &value, property) {
                continue;
            } else if property.is_object() {
                let Some(value) = self.fit(value, property, &path) else { continue };
                if fitted.get(key).is_some_and(|earlier| *earlier != value) {
                    self.problems.push(Problem::error(&path, format!("\"{key}\" is given twice. Keep one.")));
                }
                fitted.insert(key.to_owned(), value);
            } else if !value.is_null() {
                self.problems.push(Problem::error(&path, unknown_key(key, schema)));
            }
        }
        for key in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            let path = join(path, key);
            if !fitted.contains_key(key) && !self.problems.iter().rev().take(100).any(|p| p.path == path) {
                let choices = choices(&schema["properties"][key]).collect::<Vec<_>>().join(", ");
                let hint = if choices.is_empty() { choices } else { format!(" Use one of: {choices}.") };
                self.problems.push(Problem::error(&path, format!("Required.{hint}")));
            }
        }
        Ok(fitted.into())
    }

    fn key_for<'k>(&self, written: &'k str, schema: &'k Value) -> &'k str {
        let known = schema["properties"].as_object().filter(|known| !known.contains_key(written));
        let known = known.filter(|_| self.writer == Writer::Model);
        known.and_then(|known| meant_key(written, known.keys().map(String::as_str))).unwrap_or(written)
    }

    fn array(&mut self, value: Value, schema: &Value, path: &str) -> Result<Value, Misfit> {
        let (mut items, is_list) = match self.unwrap_json(value)? {
            Value::Array(items) => (items, true),
            single => (vec![single], false),
        };
        check_length(items.len())?;
        let has_words = schema[WORDS] == true;
        if has_words || (schema[COMMAS] == true && (!is_list || self.writer == Writer::Model)) {
            items = items
                .into_iter()
                .flat_map(|item| split_entry(item, has_words))
                .take(LIST_ENTRIES + 1)
                .collect();
            check_length(items.len())?;
        }
        let fit = |(index, item): (usize, Value)| {
            let path = format!("{path}[{index}]");
            if self.writer == Writer::Model {
                return if is_padding(&item, &schema["items"]) {
                    None
                } else {
                    self.fit(item, &schema["items"], &path)
                };
            }
            // Left out, it could empty a list of who is allowed, and an empty list allows all.
            if item.is_null() && !self.has_given_up() {
                self.problems.push(Problem::error(&path, "A list cannot hold null. Remove it."));
            }
            // A stand-in keeps the later items at the places that their own errors will name.
            let stand_in = || (schema["items"]["type"] == "object").then(|| Map::new().into());
            self.fit(item, &schema["items"], &path).or_else(stand_in)
        };
        let mut fitted: Vec<_> = items.into_iter().enumerate().filter_map(fit).collect();
        if !schema["items"]["enum"].is_null() {
            let mut seen = BTreeSet::new();
            fitted.retain(|choice| seen.insert(choice.to_string()));
        }
        Ok(fitted.into())
    }

    fn string(&self, value: Value, schema: &Value) -> Result<Value, Misfit> {
        let text = match value {
            Value::String(text) => text,
            Value::Number(_) if has_inexact_number(&value) => {
                return Err("This number is too large to be kept exactly. Put it in quotes.".into());
            }
            _ if has_inexact_number(&value) => {
                return Err("A number in it is too large to be kept exactly. Put that in quotes.".into());
            }
            Value::Number(number) => number.to_string(),
            other if self.writer == Writer::Model || schema[OR_JSON] == true => other.to_string(),
            other => return Err(expected("text, in quotes", &other)),
        };
        if schema["enum"].is_null() {
            return Ok(text.into());
        }
        let choice = meant_choice(&text, choices(schema));
        let unknown =
            || format!("{} is not a choice here. {}", quoted(&text), suggest(&text, choices(schema)));
        Ok(choice.map(Value::from).ok_or_else(unknown)?)
    }
}

/// A blank entry stays, for whoever validates the list to report.
fn split_entry(item: Value, at_spaces: bool) -> Vec<Value> {
    let entries = item.as_str().into_iter().flat_map(entries_in);
    let entries =
        entries.flat_map(|entry| entry.split(move |c: char| at_spaces && (c.is_whitespace() || c == ';')));
    Some(Vec::from_iter(entries.filter(|entry| !entry.is_empty()).take(LIST_ENTRIES + 1).map(Value::from)))
        .filter(|entries| !entries.is_empty())
        .unwrap_or_else(|| vec![item])
}

/// An item of a model's list that says nothing: its fields are blank, but for a choice that it had to make.
fn is_padding(item: &Value, schema: &Value) -> bool {
    let Some(fields) = item.as_object().filter(|_| schema["type"] == "object") else {
        return stands_for_nothing("", item, schema);
    };
    let is_blank = |(key, value): (&String, &Value)| {
        stands_for_nothing(key, value, &Value::Null)
            || value
                .as_array()
                .is_some_and(|items| items.iter().all(|item| stands_for_nothing(key, item, &Value::Null)))
    };
    let is_choice = |key: &String| fields.len() > 1 && !schema["properties"][key]["enum"].is_null();
    fields.iter().all(|field| is_blank(field) || is_choice(field.0))
}

fn check_length(entries: usize) -> Result<(), Misfit> {
    if entries > LIST_ENTRIES {
        return Err(format!("It has {entries} entries, and the limit is {LIST_ENTRIES}. Use fewer.").into());
    }
    Ok(())
}

fn choices(schema: &Value) -> impl Iterator<Item = &str> + Clone {
    schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn unknown_key(key: &str, schema: &Value) -> String {
    let known = || schema["properties"].as_object().into_iter().flatten();
    match known().find(|(_, property)| !property["properties"][key].is_null()) {
        Some((parent, _)) => format!("Unknown key here. It belongs inside \"{parent}\"."),
        None => format!("Unknown key. {}", suggest(key, known().map(|(name, _)| name.as_str()))),
    }
}

/// A [`Problem`] whose path is not known yet.
struct Misfit {
    message: String,
    discreet: Option<String>,
}

impl Misfit {
    fn at(self, path: &str) -> Problem {
        Problem { discreet: self.discreet, ..Problem::error(path, self.message) }
    }
}

impl<Words: Into<String>> From<Words> for Misfit {
    fn from(message: Words) -> Self {
        Self { message: message.into(), discreet: None }
    }
}

fn expected(what: &str, found: &Value) -> Misfit {
    let message = format!("Expected {what}, but found {}.", clip(&found.to_string(), 60));
    Misfit { message, discreet: Some(format!("Expected {what}.")) }
}

fn boolean(value: &Value) -> Result<Value, Misfit> {
    let spelled = value.as_str().and_then(|text| fold(text).parse().ok());
    value.as_bool().or(spelled).map(Value::from).ok_or_else(|| expected("true or false", value))
}

fn number(value: &Value) -> Result<f64, Misfit> {
    let spelled = value.as_str().and_then(|text| text.trim().parse().ok());
    value.as_f64().or(spelled).filter(|number| number.is_finite()).ok_or_else(|| expected("a number", value))
}

fn whole_number(value: &Value, schema: &Value) -> Result<Value, Misfit> {
    let least = schema["minimum"].as_f64().unwrap_or(0.0);
    let most = schema["maximum"].as_f64().unwrap_or(f64::from(u32::MAX));
    let whole = number(value).ok().filter(|number| number.fract() == 0.0 && (least..=most).contains(number));
    whole
        .map(|number| Value::from(number as u64))
        .ok_or_else(|| expected(&format!("a whole number from {least} to {most}"), value))
}
