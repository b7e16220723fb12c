//! Names of teams, members, stages and skills.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::text::{Text, fold};

/// A name that keeps its spelling and compares without regard to case or Unicode form.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "String", into = "Text")]
pub(crate) struct Name {
    spelling: Text,
    folded: Text,
}

impl Name {
    pub fn new(spelling: &str) -> Self {
        Self { spelling: spelling.trim().into(), folded: fold(spelling).into() }
    }

    pub fn as_str(&self) -> &str {
        &self.spelling
    }

    pub fn folded(&self) -> &str {
        &self.folded
    }
}

impl From<String> for Name {
    fn from(spelling: String) -> Self {
        Self::new(&spelling)
    }
}

impl From<Name> for Text {
    fn from(name: Name) -> Self {
        name.spelling
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelling)
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.folded == other.folded
    }
}

impl Eq for Name {}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.folded.cmp(&other.folded)
    }
}
