//! Ids that are short, of even width, and easy for a model to repeat: `r0007`, `t0042`.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($name:ident, $letter:literal) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(try_from = "String", into = "String")]
        pub(crate) struct $name(pub u64);

        impl $name {
            /// Takes only the exact id, so a near miss never lands on something else.
            pub fn parse(text: &str) -> Option<Self> {
                let text = text.trim();
                let id = Self(text.get(1..)?.parse().ok()?);
                id.to_string().eq_ignore_ascii_case(text).then_some(id)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{:04}", $letter, self.0)
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> Self {
                id.to_string()
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                Self::parse(&text).ok_or_else(|| format!("\"{text}\" is not an id"))
            }
        }
    };
}

id!(RunId, 'r');
id!(TaskId, 't');
id!(AttemptId, 'a');

/// A chain of hand-offs: `h0007`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct ChainId(pub u64);

impl fmt::Display for ChainId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "h{:04}", self.0)
    }
}
