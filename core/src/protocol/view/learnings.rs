//! What a team has learned.

use serde::{Deserialize, Serialize};

/// A team's learnings, from every chat.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "LearningsView"))]
#[non_exhaustive]
pub struct Learnings {
    /// Newest first.
    pub learnings: Vec<Learning>,
}

/// One thing that later briefings may be told.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "LearningView"))]
#[non_exhaustive]
pub struct Learning {
    /// What `/team learnings TEAM remove` takes.
    pub id: u64,
    /// Such as `failure` or `insight`.
    pub category: String,
    /// What was learned.
    pub content: String,
    /// The task that it came from. None if it was imported.
    pub task: Option<String>,
}
