//! Sees processes start and end, with no timing: each holds a named pipe open for as long as it lives.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use nix::sys::stat::Mode;
use nix::unistd::{Pid, mkfifo};
use tempfile::TempDir;
use troupe_runtime::exec::{Command, inherited_environment};

/// Only keeps a test that has failed from hanging.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// `sh linger NAME` runs until it is ended. `sh stubborn NAME` writes a line for each SIGTERM, and goes on.
/// Each then makes the file `NAME.up`, which `sh await NAME` waits for.
const SCRIPTS: [(&str, &str); 3] = [
    ("linger", "exec 9> $1; echo $$ >&9; : > $1.up; exec sleep 600"),
    (
        "stubborn",
        "exec 9> $1; trap 'echo TERM >&9' TERM; echo $$ >&9; : > $1.up; n=600; \
         while [ $((n -= 1)) -gt 0 ]; do sleep 1 9>&- & wait $!; done",
    ),
    ("await", "until [ -e $1.up ]; do sleep 0.01; done"),
];

pub struct Folder(TempDir);

pub struct Witness {
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    pid: Pid,
    lines: BufReader<File>,
}

impl Folder {
    /// Has a named pipe for each of `names`.
    pub fn new(names: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        SCRIPTS.iter().for_each(|(name, script)| fs::write(folder.path().join(name), script).unwrap());
        names.iter().for_each(|name| mkfifo(&folder.path().join(name), Mode::S_IRWXU).unwrap());
        Self(folder)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    pub fn sh(&self, script: &str) -> Command {
        sh_in(self.path(), script)
    }

    pub fn born(&self, name: &str) -> Witness {
        let path = self.join(name);
        soon(move || {
            let (mut lines, mut pid) = (BufReader::new(File::open(path).unwrap()), String::new());
            lines.read_line(&mut pid).unwrap();
            Witness { pid: Pid::from_raw(pid.trim().parse().unwrap()), lines }
        })
    }
}

impl Witness {
    /// Waits for its death, and gives the lines that it wrote.
    pub fn last_words(self) -> Vec<String> {
        soon(move || self.lines.lines().map(Result::unwrap).collect())
    }

    #[cfg(target_os = "linux")]
    pub fn after_a_line(mut self) -> Self {
        soon(move || self.lines.read_line(&mut String::new()).map(|_| self).unwrap())
    }

    pub fn is_alive(&self) -> bool {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};
        let mut pipe = [PollFd::new(self.lines.get_ref(), PollFlags::IN)];
        poll(&mut pipe, Some(&Timespec::default())).unwrap();
        !pipe[0].revents().contains(PollFlags::HUP)
    }

    #[cfg(target_os = "linux")]
    pub fn kill(self) {
        nix::sys::signal::kill(self.pid, nix::sys::signal::SIGKILL).unwrap();
    }
}

pub fn sh_in(folder: &Path, script: &str) -> Command {
    Command::new("sh", folder).args(["-c", script]).envs(inherited_environment())
}

pub fn soon<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, result) = mpsc::channel();
    std::thread::spawn(move || sender.send(work()).ok());
    result.recv_timeout(PATIENCE).expect("it never happened")
}
