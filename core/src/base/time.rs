//! Two clocks: the wall clock for what people read, and uptime for deadlines.
//!
//! Whatever the engine waits for, or recognises for a while, is in [`Uptime`]: a timeout, a retry, the window
//! for another copy of a message. A [`Timestamp`] says when something happened, and so gives its age, which
//! grows while the engine is down too: that of a remark, of a room's silence, of a value with a `ttl`.

use serde::{Deserialize, Serialize};

/// Wall-clock time, in milliseconds since the Unix epoch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Timestamp(pub u64);

impl Timestamp {
    /// The time `ms` milliseconds later.
    #[must_use]
    pub fn plus(self, ms: u64) -> Self {
        Self(self.0.saturating_add(ms))
    }

    /// Milliseconds from `earlier` to this time, or 0 if it is not earlier.
    pub fn since(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }

    pub(super) fn exact(self) -> jiff::Timestamp {
        let time = i64::try_from(self.0).ok().and_then(|ms| jiff::Timestamp::from_millisecond(ms).ok());
        time.unwrap_or(jiff::Timestamp::MAX)
    }

    pub(crate) fn iso(self) -> String {
        format!("{:.3}", self.exact())
    }

    /// For people: the day and the minute, in UTC.
    pub(crate) fn minute(self) -> String {
        let iso = self.iso();
        format!("{} {} UTC", &iso[..10], &iso[11..16])
    }

    /// Reads an ISO date or time. One without an offset is UTC.
    pub(crate) fn from_iso(text: &str) -> Option<Self> {
        let in_utc = || jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok();
        let time = text.parse::<jiff::Timestamp>().ok().or_else(in_utc)?;
        Some(Self(u64::try_from(time.as_millisecond()).unwrap_or(0)))
    }
}

/// Milliseconds that the engine has been running, over all its starts. Deadlines are kept in
/// uptime, so they survive a restart and downtime never counts against them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Uptime(u64);

impl Uptime {
    pub fn plus(self, ms: u64) -> Self {
        Self(self.0.saturating_add(ms))
    }

    pub fn since(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }
}

pub(crate) fn seconds_to_ms(seconds: u64) -> u64 {
    seconds.saturating_mul(1000)
}

/// The wait after the nth failure: 10 s, doubling up to 5 minutes.
pub(crate) fn back_off_ms(failures: u32) -> u64 {
    (10_000 << failures.saturating_sub(1).min(5)).min(300_000)
}
