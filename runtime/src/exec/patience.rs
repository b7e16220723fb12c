//! Waiting for processes to be gone, which nothing announces.

use std::time::{Duration, Instant};

/// A process that is stuck in the kernel, or that belongs to another user, outlasts SIGKILL.
pub const KILL_PATIENCE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

/// False if the time ran out first.
pub fn wait_until(patience: Duration, is_so: impl Fn() -> bool) -> bool {
    let (began, mut pause) = (Instant::now(), Duration::from_millis(1));
    while !is_so() {
        let Some(left) = patience.checked_sub(began.elapsed()) else { return false };
        std::thread::sleep(pause.min(left));
        pause = LONGEST_PAUSE.min(pause * 2);
    }
    true
}
