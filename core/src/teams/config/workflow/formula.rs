//! The operator's templates and expressions. Only their own text is ever parsed, and never a value.
//!
//! A stage's `instructions` is a [MiniJinja](https://docs.rs/minijinja/3.1.0/minijinja/syntax/) template, such
//! as `Price {{ inputs.part }} at {{ item }}`. `for_each`, `when` and `fail_if` are expressions in the same
//! language, without the braces. Macros, includes and `namespace` are not available.
//!
//! | Value | Is |
//! |---|---|
//! | `goal` | The run's goal |
//! | `inputs.part` | The input `part` |
//! | `item` | This task's item, in a stage with `for_each` |
//! | `stages.pick.output` | The output of the stage `pick`, which this one must depend on, directly or through others |
//! | `stages.pick.skipped` | Whether that stage was skipped |
//! | `stages.pick.items` | If it has `for_each`, its completed items, each as `{item, output}` |
//! | `stages.pick.failed` | Its failed items, each as `{item, cause}` |
//! | `output` | The stage's own output, in `fail_if` |
//!
//! A value is put in as it is, even if it holds `{{ 7*7 }}`, and a list or an object is put in as JSON. A name
//! with a hyphen or a space needs brackets, as in `stages["pick-vendor"].output`. A missing value fails the
//! stage, and so does the output of a skipped stage. To go on without it, add a default:
//! `stages.pick.output | default("none")`.
//!
//! As a condition, `false`, `0`, `null`, an empty list, and the texts `""`, `"false"` and `"no"` are false.
//! Inside `and` or `or`, the only false text is the empty one, so compare a text there:
//! `inputs.mode == "fast"`.

use std::collections::BTreeMap;

use minijinja::value::{Serde, ValueKind};
use minijinja::{Error, ErrorKind, Value};
use serde_json::Value as Json;

use super::jinja::{TOO_LONG, as_json, cause_of, environment, shown, syntax_problem};
use super::reads::{Read, VALUES, reads_of};
use crate::base::json::parse_embedded;
use crate::base::limits::RENDERED_BYTES;
use crate::base::text::{fold, quoted};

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

impl Formula {
    pub(super) fn template(source: &str) -> Result<Self, String> {
        let environment = environment();
        let template = environment.template_from_str(source).map_err(|error| {
            let advice = "For braces as text, use {% raw %}…{% endraw %}.";
            format!("It is not a valid template: {}", syntax_problem(&error, source, advice))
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
            let advice = "One looks like this: inputs.size > 3 and not inputs.draft";
            format!("It is not a valid expression: {}", syntax_problem(&error, source, advice))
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

    /// The path of the value that it is, if it is no more than that.
    pub(super) fn only_read(&self) -> Option<&[String]> {
        self.is_just_a_read(&self.source).then(|| &self.reads[0].path[..])
    }

    fn is_just_a_read(&self, text: &str) -> bool {
        matches!(&self.reads[..], [only] if only.to_string() == text.trim().replace('\'', "\""))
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
        // So that a condition and its opposite are never both false.
        if let Some(rest) = self.source.strip_prefix("not ").filter(|rest| self.is_just_a_read(rest)) {
            return Ok(!self.is_true(rest, scope)?);
        }
        self.is_true(&self.source, scope)
    }

    fn is_true(&self, source: &str, scope: &Scope) -> Result<bool, String> {
        let value = self.evaluate(source, scope)?;
        // Any text is true in Jinja, but nobody means that of these.
        let says_no = value
            .as_str()
            .is_some_and(|text| ["", "false", "no"].contains(&fold(text).trim_end_matches('.')));
        Ok(value.is_true() && !says_no)
    }

    pub fn list(&self, scope: &Scope) -> Result<Vec<Json>, String> {
        let value =
            as_json(&self.evaluate(&self.source, scope)?).map_err(|error| self.explain(&error, scope))?;
        let written = value.as_str().and_then(|text| parse_embedded(text).ok()?);
        match written.unwrap_or(value) {
            Json::Array(items) => Ok(items),
            other => Err(format!("it gives {}, which is not a list", quoted(&shown(&other)))),
        }
    }

    fn evaluate(&self, source: &str, scope: &Scope) -> Result<Value, String> {
        let environment = environment();
        let value = environment.compile_expression(source).and_then(|it| it.eval(scope.0.clone()));
        let value = value
            .and_then(|it| if it.is_undefined() { Err(ErrorKind::UndefinedError.into()) } else { Ok(it) });
        value.map_err(|error| self.explain(&error, scope))
    }

    fn explain(&self, error: &Error, scope: &Scope) -> String {
        let missing = Vec::from_iter(self.reads.iter().filter(|read| scope.lacks(read)));
        // Some of what is missing may have a default.
        let named =
            missing.iter().find(|read| error.detail().is_some_and(|it| it.contains(&read.to_string())));
        let may_be_cause =
            |_: &&&Read| error.kind() == ErrorKind::UndefinedError || !self.source.contains("default");
        let Some(read) = named.or(missing.first()).filter(may_be_cause) else {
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
