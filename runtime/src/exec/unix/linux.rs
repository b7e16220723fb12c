//! Finds a program's descendants through `/proc`, wherever they have gone.
//!
//! A descendant can leave its group, its session and its parent, and clear its environment. But it keeps its
//! limits. Linux has ignored the limit on file locks since 2.4.25, so a random value there marks a family.

use std::fs::{self, File};
use std::io::{self, Read};

use rustix::fs::{Mode, OFlags, openat};
use rustix::io::Errno;
use rustix::process::{
    Pid, Resource, Rlimit, Signal, getrlimit, kill_process, pidfd_send_signal, prlimit, setrlimit,
};

const LIMIT_NAME: &str = "Max file locks";

#[derive(Clone, Copy)]
pub struct Mark(u64);

impl Mark {
    /// None if the system has a hard limit there, which leaves only the group to go by.
    pub fn new() -> Option<Self> {
        // It fits the limits of a 32-bit system, and is far above any that a person would set.
        let bits = if cfg!(target_pointer_width = "64") { 62 } else { 30 };
        let (high, low) = uuid::Uuid::new_v4().as_u64_pair();
        let value = 1 << bits | (high ^ low) >> (64 - bits);
        getrlimit(Resource::Locks).maximum.is_none().then_some(Self(value))
    }

    pub fn put_on_this_process(self) {
        setrlimit(Resource::Locks, Rlimit { current: Some(self.0), maximum: None }).ok();
    }

    /// What `grep -E` finds in the `limits` file of a process that has it.
    pub fn pattern(self) -> String {
        format!("^{LIMIT_NAME} +{} ", self.0)
    }

    pub fn is_running_outside(self, group: Option<Pid>) -> bool {
        self.outside(group).next().is_some()
    }

    /// Those in the group are left out because they have had the signal, and a second often means "at once".
    pub fn signal_outside(self, group: Option<Pid>, signal: Signal) {
        self.outside(group).for_each(|process| process.signal(signal));
    }

    fn outside(self, group: Option<Pid>) -> impl Iterator<Item = Entry> {
        let processes = all_ids().into_iter().flatten().filter_map(|id| Entry::open(id).ok());
        processes.filter(move |process| {
            process.mark() == Some(self.0)
                && process.live_group().is_ok_and(|own| own.is_some() && own != group)
        })
    }
}

pub fn unmark(process: Pid) {
    prlimit(Some(process), Resource::Locks, Rlimit { current: None, maximum: None }).ok();
}

/// A signal would also find the dead whom nobody has collected. In doubt, the answer is yes.
pub fn is_running(group: Pid) -> bool {
    let Ok(mut ids) = all_ids() else { return true };
    // One cheap call rules out most.
    let may_be_member = |id: Pid| {
        let own = nix::unistd::getpgid(Some(nix::unistd::Pid::from_raw(id.as_raw_pid())));
        own.is_ok_and(|own| own.as_raw() == group.as_raw_pid())
    };
    let is_live_member = |id| match Entry::open(id).and_then(|process| process.live_group()) {
        Ok(own) => own == Some(group),
        Err(error) => !matches!(Errno::from_io_error(&error), Some(Errno::NOENT | Errno::SRCH)),
    };
    ids.any(|id| may_be_member(id) && is_live_member(id))
}

fn all_ids() -> io::Result<impl Iterator<Item = Pid>> {
    let id = |entry: fs::DirEntry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?);
    Ok(fs::read_dir("/proc")?.flatten().filter_map(id))
}

/// A process's open folder in `/proc`, which stays that process's even if its id passes to another.
struct Entry {
    id: Pid,
    folder: File,
}

impl Entry {
    fn open(id: Pid) -> io::Result<Self> {
        Ok(Self { id, folder: File::open(format!("/proc/{}", id.as_raw_pid()))? })
    }

    fn read(&self, name: &str) -> io::Result<String> {
        let mut bytes = Vec::with_capacity(2048);
        let file = openat(&self.folder, name, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty())?;
        File::from(file).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn mark(&self) -> Option<u64> {
        self.read("limits").ok()?.split_once(LIMIT_NAME)?.1.split_whitespace().next()?.parse().ok()
    }

    /// None if it is dead.
    fn live_group(&self) -> io::Result<Option<Pid>> {
        let stat = self.read("stat")?;
        // The program's name comes first, in brackets, and may hold anything.
        let mut fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        let (state, group) = (fields.next(), fields.nth(1).and_then(|group| group.parse::<i32>().ok()));
        Ok(group.filter(|&group| group > 0 && !matches!(state, Some("Z" | "X"))).and_then(Pid::from_raw))
    }

    fn signal(&self, signal: Signal) {
        // Before Linux 5.1, and in some containers, the best to be had is to see that it is still there.
        let is_unsupported =
            matches!(pidfd_send_signal(&self.folder, signal), Err(Errno::NOSYS | Errno::PERM));
        if is_unsupported && self.read("stat").is_ok() {
            kill_process(self.id, signal).ok();
        }
    }
}
