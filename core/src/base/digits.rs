//! Numbers in JSON text that parsing would alter, such as the price `3.10` or an id of 23 digits.
//!
//! serde_json has two features for this, but each would change every program that links the core:
//! `arbitrary_precision` breaks flattened and tagged types, and `raw_value` gives one key a meaning.

use std::borrow::Cow;
use std::iter::from_fn;
use std::ops::Range;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Deserializer, Number, Value};

/// Past this, JavaScript no longer holds every integer exactly.
pub(super) const LARGEST_EXACT: f64 = 9_007_199_254_740_991.0;
/// The keys under which a model may wrap a call's arguments.
pub(crate) const ENVELOPES: [&str; 3] = ["arguments", "parameters", "args"];
/// The tools that store what they are given as text, and that take any of their arguments as text.
const STORING_TOOLS: [&str; 2] = ["team_memory", "team_send"];

/// Whether a number in this JSON would be spelled otherwise once it has been parsed.
pub(super) fn has_altered_number(json: &str) -> bool {
    numbers(json).any(is_altered)
}

/// [`keep_in_arguments`], for a request that has a `tool` and its `args`.
pub(super) fn keep_in_request(request: &str) -> Cow<'_, str> {
    if !has_altered_number(request) {
        return request.into();
    }
    let field = |wanted| fields(request).find(|(name, _)| name == wanted).map(|(_, span)| span);
    let tool = field("tool").and_then(|span| serde_json::from_str::<String>(&request[span]).ok());
    let Some((tool, args)) = tool.zip(field("args")) else { return request.into() };
    let kept = keep_in_arguments(&tool, &request[args.clone()]);
    [&request[..args.start], &kept, &request[args.end..]].concat().into()
}

/// The JSON of a call to a tool that stores, with each argument in quotes that parsing would alter.
pub(crate) fn keep_in_arguments<'j>(tool: &str, json: &'j str) -> Cow<'j, str> {
    match STORING_TOOLS.iter().any(|name| name.eq_ignore_ascii_case(tool.trim())) {
        true => with_quotes(json, 1).into(),
        false => json.into(),
    }
}

/// It looks inside this many envelopes.
fn with_quotes(json: &str, envelopes: usize) -> String {
    let (mut kept, mut copied) = (String::new(), 0);
    for (name, span) in fields(json) {
        let value = &json[span.clone()];
        kept += &json[copied..span.start];
        match envelopes.checked_sub(1).filter(|_| ENVELOPES.contains(&name.as_str())) {
            Some(left) => kept += &with_quotes(value, left),
            None if is_worth_keeping(value) => kept += &Value::from(value).to_string(),
            None => kept += value,
        }
        copied = span.end;
    }
    kept + &json[copied..]
}

/// A number that may have been rounded on its way here is not, so that it is refused as too large.
fn is_worth_keeping(json: &str) -> bool {
    let may_be_rounded = |spelled: &str| {
        spelled
            .parse()
            .is_ok_and(|number: f64| number.abs() > LARGEST_EXACT && as_javascript(number) == spelled)
    };
    has_altered_number(json) && !numbers(json).any(may_be_rounded)
}

fn is_altered(spelled: &str) -> bool {
    let Ok(parsed) = spelled.parse::<Number>() else { return true };
    parsed.as_f64().is_none_or(|number| {
        number.abs() > LARGEST_EXACT || (parsed.to_string() != spelled && as_javascript(number) != spelled)
    })
}

fn as_javascript(number: f64) -> String {
    match number.abs() {
        0.0 => "0".to_owned(),
        ..1e-6 => format!("{number:e}"),
        ..1e21 => number.to_string(),
        _ => format!("{number:e}").replace('e', "e+"),
    }
}

/// The keys of an object, and where their values are. It ends at the first thing that is not JSON.
fn fields(json: &str) -> impl Iterator<Item = (String, Range<usize>)> {
    let (mut at, mut opener) = (0, '{');
    from_fn(move || {
        let (name, key) = value_after::<String>(json, at, opener)?;
        let (IgnoredAny, value) = value_after(json, key.end, ':')?;
        (at, opener) = (value.end, ',');
        Some((name, value))
    })
}

fn value_after<T: DeserializeOwned>(json: &str, at: usize, mark: char) -> Option<(T, Range<usize>)> {
    let rest = json[at..].trim_ascii_start().strip_prefix(mark)?.trim_ascii_start();
    let (start, mut values) = (json.len() - rest.len(), Deserializer::from_str(rest).into_iter());
    let value = values.next()?.ok()?;
    Some((value, start..start + values.byte_offset()))
}

/// The numbers in a JSON text, as they are spelled.
fn numbers(json: &str) -> impl Iterator<Item = &str> {
    let mut at = 0;
    from_fn(move || {
        loop {
            at += json[at..].bytes().position(|byte| matches!(byte, b'"' | b'-' | b'0'..=b'9'))?;
            let rest = &json[at..];
            if !rest.starts_with('"') {
                let is_part = |byte: &u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
                let length = rest.bytes().take_while(is_part).count();
                at += length;
                return Some(&rest[..length]);
            }
            let mut texts = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
            texts.next()?.ok()?;
            at += texts.byte_offset();
        }
    })
}
