//! The error for a request that was understood and turned down.

use serde::{Deserialize, Serialize};

/// Why a request was turned down, and what to do instead. A refused request changes nothing.
///
/// Its words are for a person or a model, and may change. A program looks at its [`kind`](Self::kind).
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{words}")]
pub struct Refusal {
    kind: RefusalKind,
    words: String,
}

/// What sort of thing stood in a request's way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RefusalKind {
    /// The request is malformed, incomplete or ambiguous.
    Invalid,
    /// What it names does not exist, or is hidden from the caller.
    NotFound,
    /// The caller may not do this.
    Forbidden,
    /// It does not fit the present state, such as a change to a run that has ended.
    Conflict,
    /// It would exceed a limit on size or number.
    Limit,
    /// The config has an error, or has turned off what the request needs.
    Config,
    /// What is stored cannot be read, or a file cannot be saved.
    Storage,
    /// An attachment cannot be read or copied, or would exceed a limit on them.
    Attachment,
}

impl Refusal {
    pub(crate) fn new(kind: RefusalKind, words: String) -> Self {
        Self { kind, words }
    }

    /// What sort of thing stood in the way.
    pub fn kind(&self) -> RefusalKind {
        self.kind
    }

    /// The same refusal in other words, such as with its place or cut short.
    pub(crate) fn reworded(self, reword: impl FnOnce(&str) -> String) -> Self {
        Self { words: reword(&self.words), ..self }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Refusal>;

/// `refusal!(NotFound, "There is no run {id}.")`
macro_rules! refusal {
    ($kind:ident, $($words:tt)*) => {
        $crate::Refusal::new($crate::RefusalKind::$kind, format!($($words)*))
    };
}

/// Returns a [`refusal!`].
macro_rules! refuse {
    ($kind:ident, $($words:tt)*) => {
        return Err($crate::Refusal::new($crate::RefusalKind::$kind, format!($($words)*)))
    };
}

pub(crate) use {refusal, refuse};
