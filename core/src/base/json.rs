//! Reads JSON and JSON5 within Troupe's limits.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::{Map, Value};

use crate::base::digits::{LARGEST_EXACT, has_altered_number, keep_in_request};
use crate::base::limits::{CONFIG_BYTES, JSON_DEPTH, JSON_VALUES, REQUEST_BYTES};
use crate::base::refusal::{Refusal, refusal, refuse};
use crate::base::text::{clip, quoted};

/// Parses a config file: JSON or JSON5, with or without a byte-order mark.
///
/// # Errors
/// The text is malformed, too large, nested too deeply, or sets one key twice.
pub fn parse_document(text: &str) -> Result<Value, Refusal> {
    if text.len() > CONFIG_BYTES {
        refuse!(Limit, "The config is larger than 4 MiB. Move long roles into files with role_file.");
    }
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        refuse!(Invalid, "The config is empty.");
    }
    let document = json5::from_str::<Document>(text);
    document.map(|document| document.0).map_err(|error| refusal!(Invalid, "Not valid JSON or JSON5: {error}"))
}

/// Parses the JSON of a request, or of anything else that a program hands to Troupe.
///
/// # Errors
/// The text is malformed, too large or nested too deeply. The words are a cause, not a sentence.
pub fn parse_request<T: DeserializeOwned>(text: &str) -> Result<T, Refusal> {
    check_size(text)?;
    serde_json::from_str(&keep_in_request(text)).map_err(|error| match is_recursion(&error) {
        true => refusal!(Limit, "{}", too_deep()),
        false => refusal!(Invalid, "{}", clip(&error.to_string(), 500)),
    })
}

/// The list or object that a model has sent as text, in JSON or JSON5, or None if the text is plain words.
///
/// # Errors
/// It begins as JSON does and is broken, or it is past a limit.
pub(crate) fn parse_embedded(text: &str) -> Result<Option<Value>, Refusal> {
    let text = unfenced(text);
    if !text.starts_with(['[', '{']) {
        return Ok(None);
    }
    check_size(text)?;
    match serde_json::from_str(text) {
        Ok(value) if !is_too_deep(&value) => Ok(Some(value)),
        Err(error) if !is_recursion(&error) && begins_as_json(text) => {
            match json5::from_str::<Document>(text) {
                Ok(document) => Ok(Some(document.0)),
                Err(_) => refuse!(Invalid, "it is broken ({error})"),
            }
        }
        Err(error) if !is_recursion(&error) => Ok(None),
        _ => Err(refusal!(Limit, "{}", too_deep())),
    }
}

/// What is inside a Markdown code fence that opens the text, closed or not, or else the text.
pub(crate) fn unfenced(text: &str) -> &str {
    let text = text.trim();
    let inner = text.strip_prefix("```").map(|rest| rest.strip_suffix("```").unwrap_or(rest));
    inner.map_or(text, |inner| inner.trim_start_matches(|c: char| c.is_ascii_alphabetic()).trim())
}

/// A key that holds a comment, as JSON has no other place for one.
pub(crate) fn is_comment(key: &str) -> bool {
    key.starts_with(['_', '$']) || key.starts_with("//")
}

/// "[urgent] Call them" and "{name} is a blank" are words.
fn begins_as_json(text: &str) -> bool {
    let rest = text[1..].trim_start();
    let after_key = rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').trim_start();
    rest.starts_with(['"', '\'', '{', '“']) || (text.starts_with('{') && after_key.starts_with(':'))
}

/// serde_json stops at twice Troupe's depth, and says so only in words.
fn is_recursion(error: &serde_json::Error) -> bool {
    error.is_syntax() && error.to_string().starts_with("recursion limit")
}

fn too_deep() -> String {
    format!("it is nested more than {JSON_DEPTH} levels deep")
}

fn too_many() -> String {
    format!("it has more than {JSON_VALUES} values")
}

/// Counts the values before any is built. Only a long text can have too many.
fn check_size(text: &str) -> Result<(), Refusal> {
    if text.len() > REQUEST_BYTES {
        refuse!(Limit, "it is larger than 100 MiB");
    }
    if text.len() > 2 * JSON_VALUES {
        let seen = Cell::new(0);
        // The parse that follows reports any other fault.
        Counter(&seen).deserialize(&mut serde_json::Deserializer::from_str(text)).ok();
        if seen.get() > JSON_VALUES {
            return Err(refusal!(Limit, "{}", too_many()));
        }
    }
    Ok(())
}

pub(crate) fn is_too_deep(value: &Value) -> bool {
    fn exceeds(value: &Value, room: usize) -> bool {
        match value {
            Value::Array(items) => room == 0 || items.iter().any(|item| exceeds(item, room - 1)),
            Value::Object(map) => room == 0 || map.values().any(|item| exceeds(item, room - 1)),
            _ => false,
        }
    }
    exceeds(value, JSON_DEPTH)
}

pub(crate) fn has_inexact_number(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.as_f64().is_none_or(|number| number.abs() > LARGEST_EXACT),
        Value::Array(items) => items.iter().any(has_inexact_number),
        Value::Object(map) => map.values().any(has_inexact_number),
        _ => false,
    }
}

/// The text as JSON, unless parsing would alter it, as it would the version `1.10` or a long id.
pub(crate) fn parse_losslessly(text: &str) -> Option<Value> {
    let value: Value = serde_json::from_str(text).ok()?;
    let respelled = value.as_number().is_some_and(|number| number.to_string() != text.trim());
    (!respelled && !is_too_deep(&value) && !has_inexact_number(&value)).then_some(value)
}

/// A stored text as JSON, unless that would alter a number anywhere in it. Else it is given as text.
pub(crate) fn read_stored(text: &str) -> Value {
    parse_losslessly(text).filter(|_| !has_altered_number(text)).unwrap_or_else(|| text.into())
}

struct Document(Value);

impl<'de> serde::Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Nested { depth: 0, seen: &Cell::new(0) }.deserialize(source).map(Self)
    }
}

/// Builds a `Value`, stopping the parser before deep nesting can overflow the stack.
#[derive(Clone, Copy)]
struct Nested<'a> {
    depth: usize,
    seen: &'a Cell<usize>,
}

fn count_value<E: Error>(seen: &Cell<usize>) -> Result<(), E> {
    seen.set(seen.get() + 1);
    if seen.get() > JSON_VALUES { Err(E::custom(too_many())) } else { Ok(()) }
}

impl Nested<'_> {
    fn deeper<E: Error>(self) -> Result<Self, E> {
        if self.depth == JSON_DEPTH {
            return Err(E::custom(too_deep()));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Nested<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Value, D::Error> {
        count_value(self.seen)?;
        source.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty => $convert:expr),*) => {
        $(fn $method<E>(self, value: $type) -> Result<Self::Value, E> { Ok($convert(value)) })*
    };
}

impl<'de> Visitor<'de> for Nested<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    scalars!(
        visit_bool: bool => Value::from,
        visit_i64: i64 => Value::from,
        visit_u64: u64 => Value::from,
        visit_i128: i128 => |huge| Value::from(huge as f64),
        visit_u128: u128 => |huge| Value::from(huge as f64),
        visit_str: &str => Value::from
    );

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        number.is_finite().then(|| number.into()).ok_or_else(|| E::custom("a number must be finite"))
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        let mut items = Vec::new();
        while let Some(item) = source.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        let mut map = Map::new();
        while let Some(key) = source.next_key::<String>()? {
            if map.contains_key(&key) && !is_comment(&key) {
                return Err(A::Error::custom(format!("the key {} is set twice", quoted(&key))));
            }
            map.insert(key, source.next_value_seed(inner)?);
        }
        Ok(map.into())
    }
}

/// Counts values, and keeps none.
#[derive(Clone, Copy)]
struct Counter<'a>(&'a Cell<usize>);

impl<'de> DeserializeSeed<'de> for Counter<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        count_value(self.0)?;
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Counter<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    scalars!(
        visit_bool: bool => |_| (),
        visit_i64: i64 => |_| (),
        visit_u64: u64 => |_| (),
        visit_f64: f64 => |_| (),
        visit_str: &str => |_| ()
    );

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<(), A::Error> {
        while source.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<(), A::Error> {
        while source.next_entry_seed(PhantomData::<IgnoredAny>, self)?.is_some() {}
        Ok(())
    }
}
