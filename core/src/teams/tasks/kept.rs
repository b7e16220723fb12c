//! What was kept of a deliverable when its task was last handed in.

use serde::{Deserialize, Serialize};

use crate::base::text::Text;
use crate::protocol::kept_files::Flaw;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct KeptFile {
    /// Its path in the deliverable's folder. Empty for the deliverable itself.
    pub within: Text,
    pub kept: Kept,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kept {
    /// The path starts from the state folder.
    Copy {
        path: Text,
        bytes: u64,
    },
    Refused(Flaw),
}
