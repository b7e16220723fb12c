//! Ends a program if this process dies, which a process that was killed cannot do itself.
//!
//! The guard is a shell that runs `guard.sh`, and never sees the program's words. A library has no executable
//! of its own to start, and a fork would keep a copy of the host's memory.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use rustix::process::Pid;

use super::lineage::{self, Mark};

/// Dropping it dismisses it.
pub struct Guard {
    shell: Child,
    orders: Arc<PipeWriter>,
    /// While a reader is left, no write raises SIGPIPE.
    _reader: PipeReader,
}

/// The program names itself to the guard before it runs, so there is no moment at which it is unguarded.
pub struct Introduction(Arc<PipeWriter>);

impl Guard {
    /// None on a system with no shell.
    pub fn start(mark: Option<Mark>, grace: Duration) -> io::Result<Option<Self>> {
        let (reader, orders) = io::pipe()?;
        let tenths = grace.as_millis().div_ceil(100).min(i32::MAX as u128);
        let path = std::env::var("PATH").unwrap_or_default();
        let shell = Command::new("/bin/sh")
            .args(["-c", include_str!("guard.sh"), "troupe-guard", &tenths.to_string()])
            .args(mark.map(Mark::pattern))
            .env_clear()
            .env("PATH", format!("/usr/bin:/bin:{path}"))
            // Whoever kills the host's whole group must not get the guard too.
            .process_group(0)
            .stdin(reader.try_clone()?)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        match shell {
            Ok(shell) => {
                // This process may itself be supervised, and the guard has to outlive it.
                lineage::unmark(Pid::from_child(&shell));
                Ok(Some(Self { shell, orders: Arc::new(orders), _reader: reader }))
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn introduction(&self) -> Introduction {
        Introduction(self.orders.clone())
    }
}

impl Introduction {
    pub fn make(&self, leader: Pid) -> io::Result<()> {
        let mut line = io::Cursor::new([0; 16]);
        writeln!(line, "{}", leader.as_raw_pid())?;
        (&*self.0).write_all(&line.get_ref()[..line.position() as usize])
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // Two lines, in case no program came to write the first.
        if (&*self.orders).write_all(b"\n\n").is_ok() {
            self.shell.wait().ok();
        }
    }
}
