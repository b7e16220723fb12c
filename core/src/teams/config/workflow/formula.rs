//! The operator's templates and expressions. Only their own text is ever parsed, and never a value.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use minijinja::value::{Serde, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior, Value};
use serde_json::Value as Json;

use super::reads::{Read, VALUES, reads_of};
use crate::base::json::parse_embedded;
use crate::base::limits::RENDERED_BYTES;
use crate::base::text::{fold, one_line, quoted};

/// Enough to go through the largest values several times, and used up in about a second.
const FUEL: u64 = 20_000_000;
const TOO_LONG: &str = "with its values put in, it is longer than 1 MiB";

pub(crate) struct Formula {
    pub source: String,
    pub(super) reads: Vec<Read>,
}

/// The values that a formula can read. A copy costs little.
#[derive(Clone, Default)]
pub(crate) struct Scope(BTreeMap<&'static str, Value>);

impl Scope {
    pub fn with(mut self, name: &'static str, value: &impl serde::Serialize) -> Self {
        self.0.insert(name, Value::from(Serde(value)));
        self
    }

    fn lacks(&self, read: &Read) -> bool {
        let Some(root) = self.0.get(read.path[0].as_str()) else { return false };
        let step = |value: Value, key: &String| {
            let index = key.parse::<u64>().ok().filter(|_| value.kind() == ValueKind::Seq);
            value.get_item(&index.map_or_else(|| key.as_str().into(), Value::from)).ok()
        };
        read.path[1..].iter().try_fold(root.clone(), step).is_none_or(|value| value.is_undefined())
    }
}

/// A value in a text: a text as it is, and anything else as JSON.
pub(crate) fn shown(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_fuel(Some(FUEL));
    // It makes an error name what is undefined.
    environment.set_debug(true);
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

fn as_json(value: &Value) -> Result<Json, Error> {
    serde_json::to_value(value).map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))
}

fn cause_of(error: &Error) -> String {
    let line = error.line().filter(|line| *line > 1).map(|line| format!(" (line {line})"));
    let cause = match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => "it takes too many steps".to_owned(),
        (_, Some(detail)) => one_line(detail, 300),
        (kind, None) => kind.to_string(),
    };
    cause + &line.unwrap_or_default()
}

impl Formula {
    pub(super) fn template(source: &str) -> Result<Self, String> {
        let environment = environment();
        let template = environment.template_from_str(source).map_err(|error| {
            let cause = cause_of(&error);
            format!(
                "It is not a valid template: {cause}. For braces as text, use {{% raw %}}…{{% endraw %}}."
            )
        })?;
        let reads = reads_of(&environment, source, false, &template.undeclared_variables(false))?;
        Ok(Self { source: source.to_owned(), reads })
    }

    pub(super) fn expression(source: &str) -> Result<Self, String> {
        let source = source.trim();
        let source =
            source.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")).map_or(source, str::trim);
        let environment = environment();
        let expression = environment.compile_expression(source).map_err(|error| {
            format!(
                "It is not a valid expression: {}. One looks like this: inputs.size > 3 and not inputs.draft",
                cause_of(&error)
            )
        })?;
        let reads = reads_of(&environment, source, true, &expression.undeclared_variables(false))?;
        Ok(Self { source: source.to_owned(), reads })
    }

    pub(super) fn reads_a_value(&self) -> bool {
        VALUES.iter().any(|name| self.reads_any(name))
    }

    /// Whether it reads this value, or a part of it.
    pub fn reads_any(&self, name: &str) -> bool {
        self.reads.iter().any(|read| read.path[0] == name)
    }

    /// What it reads of one of the `stages` or `inputs`: the paths below that. An empty one may be any of it.
    pub fn paths_in(&self, group: &str, wanted: &str) -> impl Iterator<Item = &[String]> {
        self.reads.iter().filter_map(move |read| match &read.path[..] {
            [root] if root == group => Some(&[][..]),
            [root, name, rest @ ..] if root == group && name == wanted => Some(rest),
            _ => None,
        })
    }

    pub fn render(&self, scope: &Scope) -> Result<String, String> {
        let text = environment().render_str(&self.source, scope.0.clone());
        match text.map_err(|error| self.explain(&error, scope))? {
            long if long.len() > RENDERED_BYTES => Err(TOO_LONG.to_owned()),
            text => Ok(text),
        }
    }

    pub fn holds(&self, scope: &Scope) -> Result<bool, String> {
        let value = self.evaluate(scope)?;
        // Any text is true in Jinja, but nobody means that of these.
        let says_no = value
            .as_str()
            .is_some_and(|text| ["", "false", "no"].contains(&fold(text).trim_end_matches('.')));
        Ok(value.is_true() && !says_no)
    }

    pub fn list(&self, scope: &Scope) -> Result<Vec<Json>, String> {
        let value = as_json(&self.evaluate(scope)?).map_err(|error| cause_of(&error))?;
        let written = value.as_str().and_then(|text| parse_embedded(text).ok()?);
        match written.unwrap_or(value) {
            Json::Array(items) => Ok(items),
            other => Err(format!("it gives {}, which is not a list", quoted(&shown(&other)))),
        }
    }

    fn evaluate(&self, scope: &Scope) -> Result<Value, String> {
        let environment = environment();
        let value = environment.compile_expression(&self.source).and_then(|it| it.eval(scope.0.clone()));
        let value = value
            .and_then(|it| if it.is_undefined() { Err(ErrorKind::UndefinedError.into()) } else { Ok(it) });
        value.map_err(|error| self.explain(&error, scope))
    }

    fn explain(&self, error: &Error, scope: &Scope) -> String {
        let missing = Vec::from_iter(self.reads.iter().filter(|read| scope.lacks(read)));
        // Some of what is missing may have a default.
        let named =
            missing.iter().find(|read| error.detail().is_some_and(|it| it.contains(&read.to_string())));
        let Some(read) = named.or(missing.first()).filter(|_| error.kind() == ErrorKind::UndefinedError)
        else {
            return cause_of(error);
        };
        let stage = read.path.get(1).filter(|_| read.path[0] == "stages");
        let was_skipped = |name: &&String| {
            let skipped = scope.0["stages"].get_attr(name).and_then(|stage| stage.get_attr("skipped"));
            skipped.is_ok_and(|skipped| skipped.is_true())
        };
        let why = stage.filter(was_skipped).map(|name| format!(", since stage {name} was skipped"));
        format!(
            "{read} is missing{}. To go on without it, write {read} | default(…)",
            why.unwrap_or_default()
        )
    }
}
