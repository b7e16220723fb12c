//! Holds effects until JavaScript asks for them. One queue keeps their order, which promises that
//! are settled from another thread would not.

use parking_lot::Mutex;
use troupe_core::Effect;

/// Gets the next effects, or None once the engine is closed.
type Waiter = Box<dyn FnOnce(Option<Vec<Effect>>) + Send>;

#[derive(Default)]
pub(crate) struct EffectQueue(Mutex<State>);

#[derive(Default)]
struct State {
    effects: Vec<Effect>,
    waiters: Vec<Waiter>,
    closed: bool,
}

impl EffectQueue {
    pub fn push(&self, effects: Vec<Effect>) {
        self.change(|state| state.effects.extend(effects));
    }

    pub fn wait(&self, waiter: Waiter) {
        self.change(|state| state.waiters.push(waiter));
    }

    /// What is still queued is dropped: the next owner's recovery brings it about again.
    pub fn close(&self) {
        self.change(|state| state.closed = true);
    }

    fn change(&self, edit: impl FnOnce(&mut State)) {
        let state = &mut *self.0.lock();
        edit(state);
        if state.closed {
            state.waiters.drain(..).for_each(|waiter| waiter(None));
        } else if !state.effects.is_empty() && !state.waiters.is_empty() {
            state.waiters.remove(0)(Some(std::mem::take(&mut state.effects)));
        }
    }
}
