//! Holds effects until a thread asks for one. A channel would let only one thread wait at a time, and so
//! make the others miss their timeouts.

use std::collections::VecDeque;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use troupe_core::Effect;
use troupe_runtime::Error;

#[derive(Default)]
pub(crate) struct EffectQueue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    effects: VecDeque<Effect>,
    closed: bool,
}

impl EffectQueue {
    pub fn push(&self, effect: Effect) {
        self.state.lock().effects.push_back(effect);
        self.changed.notify_all();
    }

    /// What is still queued is dropped: the next owner's recovery brings it about again.
    pub fn close(&self) {
        self.state.lock().closed = true;
        self.changed.notify_all();
    }

    pub fn take(&self, patience: Duration) -> Result<Option<Effect>, Error> {
        let mut state = self.state.lock();
        self.changed.wait_while_for(&mut state, |state| state.effects.is_empty() && !state.closed, patience);
        if state.closed { Err(Error::Closed) } else { Ok(state.effects.pop_front()) }
    }
}
