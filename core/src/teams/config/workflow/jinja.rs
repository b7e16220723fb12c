//! MiniJinja, set up so that nothing that is missing passes for false, null or an empty text.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};

use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, State, UndefinedBehavior, Value, filters};
use serde_json::Value as Json;

use crate::base::limits::RENDERED_BYTES;
use crate::base::text::{one_line, quoted};

/// The steps of one template or expression, which is a thousand for each item of the longest list. This does
/// not stop one that is written to fill the memory, so read a config before you run it.
const FUEL: u64 = 1_000_000;
pub(super) const TOO_LONG: &str = "with its values put in, it is longer than 1 MiB";

/// These would say no to what is missing. Only `defined` and `undefined` may be asked of that.
const TESTS: &str = "none true false boolean number integer int float string sequence iterable mapping odd even \
    divisibleby sameas eq equalto == ne != lt lessthan < le <= gt greaterthan > ge >= in";

type Selector = fn(
    &mut State,
    Value,
    Cow<'_, str>,
    Option<Cow<'_, str>>,
    Rest<ValueOrKwargs>,
) -> Result<Vec<Value>, Error>;

/// A value in a text: a text as it is, and anything else as JSON.
pub(crate) fn shown(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub(super) fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_fuel(Some(FUEL));
    // It makes an error name what is undefined.
    environment.set_debug(true);
    // With it a loop could double a text each time round.
    environment.remove_global("namespace");
    for (name, filter) in
        [("selectattr", filters::selectattr as Selector), ("rejectattr", filters::rejectattr)]
    {
        environment.add_filter(
            name,
            move |state: &mut State,
                  list: Value,
                  field: String,
                  test: Option<String>,
                  rest: Rest<ValueOrKwargs>| {
                require_field(&list, &field, test.as_deref())?;
                filter(state, list, field.into(), test.map(Into::into), rest)
            },
        );
    }
    environment.add_filter("map", |state: &mut State, list: Value, rest: Rest<ValueOrKwargs>| {
        let field = rest.last().and_then(|named| named.get_attr("attribute").ok()).unwrap_or_default();
        let mapped = filters::map(state, list, rest)?;
        match mapped.iter().position(Value::is_undefined) {
            Some(at) => Err(Error::new(
                ErrorKind::InvalidOperation,
                format!("{field} is missing in entry {} of the list", at + 1),
            )),
            None => Ok(mapped),
        }
    });
    for name in TESTS.split(' ') {
        environment.add_test(name, move |args: Rest<Value>| match args.iter().any(Value::is_undefined) {
            true => Err(Error::from(ErrorKind::UndefinedError)),
            false => Environment::new().empty_state().perform_test(name, &args),
        });
    }
    let written = AtomicUsize::new(0);
    environment.set_formatter(move |out, _, value| {
        let text = match value.kind() {
            // Only an `if` with no `else` gets this far.
            ValueKind::Undefined => String::new(),
            _ => shown(&as_json(value)?),
        };
        if written.fetch_add(text.len(), Ordering::Relaxed) > RENDERED_BYTES {
            return Err(Error::new(ErrorKind::InvalidOperation, TOO_LONG));
        }
        Ok(out.write_str(&text)?)
    });
    environment
}

pub(super) fn as_json(value: &Value) -> Result<Json, Error> {
    if has_undefined(value) {
        return Err(ErrorKind::UndefinedError.into());
    }
    serde_json::to_value(value).map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))
}

pub(super) fn cause_of(error: &Error) -> String {
    let line = error.line().filter(|line| *line > 1).map(|line| format!(" (line {line})"));
    let cause = match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => "it takes too many steps".to_owned(),
        (_, Some(detail)) => one_line(detail, 300),
        (kind, None) => kind.to_string(),
    };
    cause + &line.unwrap_or_default()
}

/// For `selectattr` and `rejectattr`, which would take a missing field for a false one.
fn require_field(list: &Value, field: &str, test: Option<&str>) -> Result<(), Error> {
    let step = |value: Value, key: &str| {
        value.get_item(&key.parse::<u64>().map_or_else(|_| key.into(), Value::from)).ok()
    };
    let lacks =
        |item: &Value| field.split('.').try_fold(item.clone(), step).is_none_or(|value| value.is_undefined());
    match list.try_iter()?.find(lacks).filter(|_| !matches!(test, Some("defined" | "undefined"))) {
        Some(item) => Err(Error::new(
            ErrorKind::InvalidOperation,
            format!("{field} is missing in {}", quoted(&item.to_string())),
        )),
        None => Ok(()),
    }
}

fn has_undefined(value: &Value) -> bool {
    let mut inner = value.try_iter().into_iter().flatten();
    match value.kind() {
        ValueKind::Seq | ValueKind::Iterable => inner.any(|item| has_undefined(&item)),
        ValueKind::Map => inner.any(|key| value.get_item(&key).is_ok_and(|item| has_undefined(&item))),
        kind => kind == ValueKind::Undefined,
    }
}

/// The cause of a syntax error, and `advice`, unless a character that came with pasted text is to blame.
pub(super) fn syntax_problem(error: &Error, source: &str, advice: &str) -> String {
    let at = error.range().and_then(|range| source.get(range.start..)?.chars().next());
    let is_pasted =
        |c: &char| !c.is_ascii() && !c.is_alphanumeric() && error.detail() == Some("unexpected character");
    match at.filter(is_pasted) {
        Some(c) => format!(
            "{}: U+{:04X}. Use plain spaces and straight quotes in it.",
            cause_of(error),
            u32::from(c)
        ),
        None => format!("{}. {advice}", cause_of(error)),
    }
}
