//! How an effect ended, as the host reports it.

use serde::{Deserialize, Serialize};

/// How a turn ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TurnOutcome {
    /// The model finished.
    Ok,
    /// The host or the model's provider failed.
    Error,
    /// The member's program is missing or not logged in, which no retry can mend.
    NotStarted,
    /// The model stopped at its limit of output tokens, so its last words are only the start of an answer.
    CutOff,
}

/// How a `verify` command or a stage's command ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CheckOutcome {
    /// It exited with 0.
    Passed,
    /// It exited with another code, or ran out of time.
    Failed,
    /// It could not be started, which no revision can mend.
    NotStarted,
    /// For a stage's command: it may have done its work, but has no output to go on with. It ran out of time,
    /// was killed, or printed what cannot be used. For `verify` this is the same as `Failed`.
    Unclear,
}

/// What became of a post.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PostOutcome {
    /// It was posted.
    Sent,
    /// It was certainly not posted, and trying again may help.
    Failed,
    /// This bot cannot post in that chat, so another has to.
    Refused,
    /// Trying again would not help, or might post it twice. It is kept, and shown to the operator.
    Abandoned,
}
