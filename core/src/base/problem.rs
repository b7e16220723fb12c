//! A mistake in a config or in a tool's arguments, and the path of the value that has it.

use std::fmt;

use serde::Serialize;

/// A mistake in a config.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Problem {
    /// How much it matters.
    pub severity: Severity,
    /// Where it is, such as `teams.dev.members.alice.role`.
    pub path: String,
    /// What is wrong, and how to fix it.
    pub message: String,
    /// The message without the value that was found, if it quotes that.
    #[serde(skip)]
    pub(crate) discreet: Option<String>,
}

/// How much a [`Problem`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// The team or section that holds it is disabled.
    Error,
    /// It runs, but may not do what was meant.
    Warning,
}

impl Problem {
    pub(crate) fn error(path: &str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, path: path.to_owned(), message: message.into(), discreet: None }
    }

    /// A value in the wrong place may be a secret, and its path is enough to find it.
    pub(crate) fn without_value(&self) -> Self {
        Self { message: self.discreet.as_ref().unwrap_or(&self.message).clone(), ..self.clone() }
    }

    pub(crate) fn warning(path: &str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(path, message) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

pub(crate) fn is_within(path: &str, parent: &str) -> bool {
    path.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// The first few errors at or below a path.
pub(crate) fn errors_within(problems: &[Problem], path: &str) -> Option<String> {
    let errors = problems.iter().filter(|p| p.severity == Severity::Error && is_within(&p.path, path));
    Some(errors.take(5).map(Problem::to_string).collect::<Vec<_>>().join(" ")).filter(|all| !all.is_empty())
}
