//! Collects what is wrong with a section while it is validated.

use crate::base::problem::{Problem, Severity, is_within};
use crate::base::text::fold;
use crate::chat::{Platform, Searchable};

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
        if let Some(name) = names.find(|name| Platform::is_known(name)) {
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
