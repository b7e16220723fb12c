//! A section of the config that stands or falls as a whole.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Findings;
use crate::base::problem::{Problem, Severity, errors_within};
use crate::base::text::fold;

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
        let section = fitted.get_mut(name).map(|spec| validate(parse(spec), &mut Findings::new(problems)));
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
