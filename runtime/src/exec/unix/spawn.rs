//! What the child does between `fork` and `exec`. Other threads' locks may be held there for ever, so it makes
//! only system calls, and allocates nothing.

#![expect(unsafe_code, reason = "the standard library has no safe way to start a session")]

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::sys::signal::{SigHandler, SigSet, Signal, signal};
use rustix::process::{Pid, setsid};

use super::guard::Guard;
use super::lineage::Mark;

/// With no terminal, a program that wants to ask for a password fails at once, and does not wait for ever.
pub fn in_own_session(mut command: Command, mark: Option<Mark>, guard: Option<&Guard>) -> io::Result<Pid> {
    let introduction = guard.map(Guard::introduction);
    let prepare = move || {
        let leader = setsid()?;
        if let Some(mark) = mark {
            mark.put_on_this_process();
        }
        if let Some(introduction) = &introduction {
            introduction.make(leader)?;
        }
        // What the host ignores or blocks would outlast `exec`, and SIGTERM might then do nothing.
        for each in Signal::iterator() {
            // SAFETY: the default action is no handler. The call fails for SIGKILL and SIGSTOP, harmlessly.
            unsafe { signal(each, SigHandler::SigDfl) }.ok();
        }
        Ok(SigSet::empty().thread_set_mask()?)
    };
    // SAFETY: `prepare` makes only calls that are safe in a signal handler.
    let child = unsafe { command.pre_exec(prepare) }.spawn()?;
    Ok(Pid::from_child(&child))
}
