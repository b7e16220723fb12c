//! One value from one thread to another. Waiting on a channel of the standard library would give a C
//! program's main thread a Rust handle that is never freed, which leak checkers report.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

struct Shared<T> {
    /// The value, and whether the sender is gone.
    state: Mutex<(Option<T>, bool)>,
    gone: Condvar,
}

pub(crate) struct Sender<T>(Arc<Shared<T>>);
pub(crate) struct Receiver<T>(Arc<Shared<T>>);

pub(crate) fn one_shot<T>() -> (Sender<T>, Receiver<T>) {
    let shared = Arc::new(Shared { state: Mutex::new((None, false)), gone: Condvar::new() });
    (Sender(shared.clone()), Receiver(shared))
}

impl<T> Sender<T> {
    pub fn send(self, value: T) {
        self.0.state.lock().0 = Some(value);
    }
}

impl<T> Drop for Sender<T> {
    fn drop(&mut self) {
        self.0.state.lock().1 = true;
        self.0.gone.notify_one();
    }
}

impl<T> Receiver<T> {
    /// None if the sender was dropped with nothing sent.
    pub fn wait(self) -> Option<T> {
        let mut state = self.0.state.lock();
        self.0.gone.wait_while(&mut state, |(_, is_gone)| !*is_gone);
        state.0.take()
    }
}
