//! Reads the wall clock, and tells when it has jumped or the process has stood still.

use std::time::{Duration, Instant, SystemTime};

use troupe_core::Timestamp;

/// While a deadline is pending, the clock is read at least this often.
pub(crate) const HEARTBEAT: Duration = Duration::from_secs(10);
/// A longer gap between two such readings means that nothing could run, as in a paused container.
const LONGEST_GAP: Duration = Duration::from_secs(20);
/// The two clocks are not read at the same moment.
const TOLERANCE_MS: u64 = 250;

pub(crate) struct Clock {
    wall: Timestamp,
    steady: Instant,
}

/// The wall clock went from one time to the other, forward or back, with no time to work in between.
#[derive(Debug, PartialEq)]
pub(crate) struct Jump {
    pub from: Timestamp,
    pub to: Timestamp,
}

impl Clock {
    pub fn new(wall: Timestamp) -> Self {
        Self { wall, steady: Instant::now() }
    }

    /// `is_beating` says that this reading was due within a [`HEARTBEAT`] of the last.
    pub fn read(&mut self, is_beating: bool) -> (Timestamp, Option<Jump>) {
        let last = std::mem::replace(self, Self::new(wall_time()));
        (self.wall, jump(last.wall, self.wall, self.steady - last.steady, is_beating))
    }
}

pub(crate) fn wall_time() -> Timestamp {
    Timestamp(milliseconds(SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()))
}

fn jump(last: Timestamp, now: Timestamp, passed: Duration, is_beating: bool) -> Option<Jump> {
    let worked = if is_beating { passed.min(LONGEST_GAP) } else { passed };
    let expected = last.plus(milliseconds(worked));
    (expected.0.abs_diff(now.0) > TOLERANCE_MS).then_some(Jump { from: expected, to: now })
}

fn milliseconds(time: Duration) -> u64 {
    u64::try_from(time.as_millis()).unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    #[test]
    fn a_process_that_stood_still_has_not_worked_though_both_clocks_went_on() {
        let (last, now) = (Timestamp(1000), Timestamp(1000 + milliseconds(HOUR)));
        assert_eq!(jump(last, now, HOUR, true), Some(Jump { from: Timestamp(21_000), to: now }));
        assert_eq!(jump(last, now, HOUR, false), None, "with no deadline, it only slept");
        assert_eq!(jump(last, Timestamp(11_003), HEARTBEAT, true), None);
    }
}
