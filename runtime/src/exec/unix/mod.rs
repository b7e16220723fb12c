//! A program and its descendants on Unix.
//!
//! The program leads a session and a process group. When it exits it is left uncollected until the rest has
//! ended, so that its id, which is also the group's, cannot pass to a stranger whom a signal would then hit.

mod guard;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod lineage;
mod pipes;
mod spawn;

use std::io;
use std::process::Command;
use std::time::Duration;

use rustix::io::{Errno, retry_on_intr};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, WaitIdStatus, kill_process_group, waitid};

use super::Outcome;
use super::patience::{KILL_PATIENCE, wait_until};
use guard::Guard;
use lineage::Mark;
pub(super) use pipes::{Pipes, Writer};

/// How long a daemon that the program leaves behind has to close the program's output.
const DETACH_PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Family {
    leader: Pid,
    mark: Option<Mark>,
    grace: Duration,
    guard: Option<Guard>,
}

impl Family {
    pub fn start(command: Command, grace: Duration) -> io::Result<Self> {
        let mark = Mark::new();
        let guard = Guard::start(mark, grace)?;
        let leader = spawn::in_own_session(command, mark, guard.as_ref())?;
        Ok(Self { leader, mark, grace, guard })
    }

    pub fn id(&self) -> u32 {
        self.leader.as_raw_pid().unsigned_abs()
    }

    pub fn wait_for_exit(&self) -> Outcome {
        let Ok(Some(status)) = self.status(WaitIdOptions::NOWAIT) else { return Outcome::Lost };
        let signaled = || status.terminating_signal().map(|signal| Outcome::Signaled(super::Signal(signal)));
        status.exit_status().map(Outcome::Exited).or_else(signaled).unwrap_or(Outcome::Lost)
    }

    /// Ends all that can be found.
    pub fn stop(&self) {
        self.end(self.mark);
    }

    /// After the program's own exit: ends its group, and the rest only if some of it holds the output open.
    pub fn end_leftovers(&self, pipes: &Pipes) {
        if self.group().is_none() {
            return self.stop();
        }
        self.end(None);
        if self.mark.is_some() && !pipes.are_let_go_within(DETACH_PATIENCE) {
            self.stop();
        }
    }

    /// Ends the group, and the processes outside it that have `mark`.
    fn end(&self, mark: Option<Mark>) {
        let signal_all = |signal| {
            let group = self.group();
            group.inspect(|&group| kill_process_group(group, signal).unwrap_or_default());
            mark.inspect(|mark| mark.signal_outside(group, signal));
        };
        let is_gone = || {
            let group = self.group();
            !group.is_some_and(lineage::is_running)
                && !mark.is_some_and(|mark| mark.is_running_outside(group))
        };
        signal_all(Signal::TERM);
        let has_ended = wait_until(self.grace, is_gone);
        // Even then, since a look can miss a process that is born during it.
        signal_all(Signal::KILL);
        if !has_ended {
            wait_until(KILL_PATIENCE, || {
                signal_all(Signal::KILL);
                is_gone()
            });
        }
    }

    /// None if another part of this process has collected the leader, after which its id may be anyone's.
    fn group(&self) -> Option<Pid> {
        self.status(WaitIdOptions::NOWAIT | WaitIdOptions::NOHANG).ok().map(|_| self.leader)
    }

    fn status(&self, options: WaitIdOptions) -> Result<Option<WaitIdStatus>, Errno> {
        retry_on_intr(|| waitid(WaitId::Pid(self.leader), WaitIdOptions::EXITED | options))
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        // The guard knows the leader's id, so it goes first.
        self.guard.take();
        self.status(WaitIdOptions::NOHANG).ok();
    }
}

pub(super) fn signal_name(number: i32) -> Option<&'static str> {
    nix::sys::signal::Signal::try_from(number).ok().map(|signal| signal.as_str())
}
