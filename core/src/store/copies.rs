//! The contract with whatever keeps the copies of attachments.
//!
//! The engine only looks at files. It asks for copies with an archived record, which the store must act on before
//! it commits. So a refused request copies nothing, and no run begins without its files.

use serde::{Deserialize, Serialize};

pub use super::given_files::Files;
use super::storage::{Change, Record};
use crate::base::refusal::{Refusal, refusal};

/// The archive's kind for a folder of copies. Its key is the folder's.
pub const KIND: &str = "attachments";

/// One file to copy.
#[derive(Clone, Serialize, Deserialize)]
pub struct Wanted {
    /// Where it is.
    pub source: String,
    /// Its name in the folder.
    pub name: String,
    /// The size that it was admitted with.
    pub bytes: u64,
}

impl Wanted {
    /// The reply to a request whose file could not be copied.
    pub fn refusal(&self, cause: &str) -> Refusal {
        unusable(&self.name, cause)
    }
}

/// What a change asks of the folder with a key.
pub enum Job<'c> {
    /// Copy these before the commit. If that fails, drop the outcome and the engine.
    Add(&'c str, Vec<Wanted>),
    /// Delete it after the commit.
    Delete(&'c str),
}

impl<'c> Job<'c> {
    /// None for a change that is not about copies.
    pub fn of(change: &'c Change) -> Option<Self> {
        match change {
            Change::Archive(Record { kind, key, body }) if kind == KIND => {
                Some(Self::Add(key, serde_json::from_str(body).ok()?))
            }
            Change::Discard { kind, key } if kind == KIND => Some(Self::Delete(key)),
            _ => None,
        }
    }
}

pub(crate) fn unusable(name: &str, cause: &str) -> Refusal {
    refusal!(Attachment, "The attachment {name} cannot be used: {cause}. Nothing was passed on.")
}
