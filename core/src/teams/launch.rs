//! How a turn is run, where the member is not simply one of the host's agents.

use serde::{Deserialize, Serialize};

/// What the host needs for a turn, besides its agent and its session.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Launch {}
