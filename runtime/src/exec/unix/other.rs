//! Without Linux's `/proc`, a program's descendants are known only by their group.

use rustix::process::{Pid, Signal, test_kill_process_group};

#[derive(Clone, Copy)]
pub struct Mark;

impl Mark {
    pub fn new() -> Option<Self> {
        None
    }

    pub fn put_on_this_process(self) {}

    pub fn pattern(self) -> String {
        String::new()
    }

    pub fn is_running_outside(self, _group: Option<Pid>) -> bool {
        false
    }

    pub fn signal_outside(self, _group: Option<Pid>, _signal: Signal) {}
}

pub fn unmark(_process: Pid) {}

/// macOS refuses a signal to a group that has only the dead in it.
pub fn is_running(group: Pid) -> bool {
    test_kill_process_group(group).is_ok()
}
