//! Stopping programs from another thread.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// Stops each program that was given it or a clone of it, and keeps later ones from starting. So one can
/// cover a whole series of commands.
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    is_canceled: Mutex<bool>,
    changed: Condvar,
}

impl Cancel {
    /// Does not wait for the programs to end.
    pub fn cancel(&self) {
        *self.0.is_canceled.lock() = true;
        self.0.changed.notify_all();
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_canceled(&self) -> bool {
        *self.0.is_canceled.lock()
    }

    /// Waits for `look` to find something, which it tries again after each [`wake`](Self::wake). None if this
    /// is canceled or the time is up first.
    pub(super) fn wait_for<T>(&self, patience: Duration, look: impl Fn() -> Option<T>) -> Option<T> {
        let mut found = None;
        let goes_on = |is_canceled: &mut bool| {
            found = look();
            found.is_none() && !*is_canceled
        };
        self.0.changed.wait_while_for(&mut self.0.is_canceled.lock(), goes_on, patience);
        found.or_else(look)
    }

    pub(super) fn wake(&self) {
        // Without the lock, this could fall between a waiter's look and its sleep.
        let _lock = self.0.is_canceled.lock();
        self.0.changed.notify_all();
    }
}
