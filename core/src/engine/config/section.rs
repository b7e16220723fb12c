//! A section of the config that stands or falls as a whole.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Problem, Severity};
use crate::base::text::fold;
use crate::chat::Searchable;

pub(super) const PLATFORMS: [&str; 10] =
    ["discord", "feishu", "imessage", "irc", "matrix", "signal", "slack", "telegram", "webchat", "whatsapp"];

#[derive(Default)]
pub(crate) enum Section<T> {
    #[default]
    Absent,
    /// It has these errors.
    Disabled(String),
    Valid(T),
}

impl<T> Section<T> {
    /// `fitted` is the whole config after fitting, and `problems` holds what that found.
    pub fn load<Spec: DeserializeOwned>(
        name: &str,
        fitted: &mut Value,
        problems: &mut Vec<Problem>,
        validate: impl FnOnce(Spec, &mut Findings<'_>) -> T,
    ) -> Self {
        let parse =
            |spec: &mut Value| serde_json::from_value(spec.take()).expect("it was fitted to this type");
        let section = fitted.get_mut(name).map(|spec| validate(parse(spec), &mut Findings(problems)));
        match errors_within(problems, name) {
            Some(errors) => Self::Disabled(errors),
            None => section.map_or(Self::Absent, Self::Valid),
        }
    }

    /// A section whose own name is mistyped has an error, and is not merely absent.
    pub fn or_misspelt(self, name: &str, problems: &[Problem]) -> Self {
        let is_near = |problem: &&Problem| strsim::damerau_levenshtein(&fold(&problem.path), name) <= 2;
        let mut errors = problems.iter().filter(|problem| problem.severity == Severity::Error);
        match errors.find(is_near) {
            Some(error) if self.is_absent() => Self::Disabled(error.to_string()),
            _ => self,
        }
    }

    pub fn valid(&self) -> Option<&T> {
        if let Self::Valid(section) = self { Some(section) } else { None }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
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

/// What validation has found so far.
pub(crate) struct Findings<'a>(&'a mut Vec<Problem>);

impl<'a> Findings<'a> {
    pub fn new(problems: &'a mut Vec<Problem>) -> Self {
        Self(problems)
    }

    /// One mistake is reported once, though it may leave a value missing too.
    pub fn error(&mut self, path: &str, message: impl Into<String>) {
        if !self.has_error_about(path) {
            self.0.push(Problem::error(path, message));
        }
    }

    pub fn warn(&mut self, path: &str, message: impl Into<String>) {
        if !self.has_error_about(path) {
            self.0.push(Problem::warning(path, message));
        }
    }

    pub fn check<T: Default>(&mut self, path: &str, result: Result<T, String>) -> T {
        result.map_err(|message| self.error(path, message)).unwrap_or_default()
    }

    /// A blank entry would match nothing, which is never what was meant.
    pub fn refuse_blanks(&mut self, path: &str, entries: &[String]) {
        if let Some(index) = entries.iter().position(|entry| Searchable::new(entry).as_str().is_empty()) {
            self.error(&format!("{path}[{index}]"), "It is blank. Fill it in or remove it.");
        }
    }

    /// A platform's name among conversations would match none of them.
    pub fn refuse_platforms<'e>(&mut self, path: &str, conversations: impl IntoIterator<Item = &'e String>) {
        let mut names = conversations.into_iter().map(|entry| fold(entry));
        if let Some(name) = names.find(|name| PLATFORMS.contains(&name.as_str())) {
            self.error(path, format!("\"{name}\" is a platform, and these are chats' ids. For all of its chats, write \"{name}:*\"."));
        }
    }

    /// A long list of mistakes is not searched to its start.
    fn has_error_about(&self, path: &str) -> bool {
        let mut latest = self.0.iter().rev().take(1000);
        latest.any(|problem| {
            problem.severity == Severity::Error
                && (is_within(&problem.path, path) || is_within(path, &problem.path))
        })
    }
}
