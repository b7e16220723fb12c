//! Who did something.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::name::Name;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Author {
    Member(Name),
    Requester,
    /// Someone who wrote `/team`.
    Person,
    Engine,
}

impl Author {
    pub fn in_words(&self) -> &str {
        match self {
            Self::Member(name) => name.as_str(),
            Self::Requester | Self::Person => "the requester",
            Self::Engine => "Troupe",
        }
    }
}

impl fmt::Display for Author {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Member(name) => name.as_str(),
            Self::Requester => "__leader__",
            Self::Person => "__command__",
            Self::Engine => "__system__",
        })
    }
}
