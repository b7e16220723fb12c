//! A running program, and the threads that look after it: one for each pipe, one that waits for its exit, and
//! one that decides when it ends. So a stuck pipe cannot hold up a timeout.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::patience::KILL_PATIENCE;
use super::system::{Family, Pipes, Writer};
use super::{Cancel, Captured, Command, Finished, Input, Outcome, Output, StartError, StartErrorKind};

/// A running program. Dropping it cancels it, with all that shares its [`Cancel`].
#[must_use]
pub struct Process {
    id: u32,
    input: Option<InputStream>,
    cancel: Cancel,
    supervisor: Option<JoinHandle<Finished>>,
}

/// A program's stdin, which ends when this is dropped. A write waits for the program to read, and fails once
/// the program has ended.
pub struct InputStream(Writer);

impl Process {
    pub(super) fn start(command: Command) -> Result<Self, StartError> {
        let Command { launch, stdin, stdout, stderr, timeout, grace, cancel } = command;
        if cancel.is_canceled() {
            return Err(StartError { kind: StartErrorKind::Canceled, message: "it was canceled".to_owned() });
        }
        let mut child = launch.checked()?;
        let start = || {
            let mut pipes = Pipes::new()?;
            let input = connect_input(&mut child, &pipes, stdin)?;
            let (stdout, end) = read_in_background(&mut pipes, stdout, &cancel)?;
            let (stderr, error_end) = match stderr {
                Some(output) => {
                    read_in_background(&mut pipes, output, &cancel).map(|(it, end)| (Some(it), end))?
                }
                None => (None, end.try_clone()?),
            };
            child.stdout(end).stderr(error_end);
            let family = Arc::new(Family::start(child, grace)?);
            let watch =
                Watch { family: family.clone(), pipes, stdout, stderr, cancel: cancel.clone(), timeout };
            let supervisor = watch.begin().inspect_err(|_| family.stop())?;
            Ok(Self { id: family.id(), input, cancel, supervisor: Some(supervisor) })
        };
        start().map_err(|error| launch.failure(&error))
    }

    /// Its process id, to show to people. To stop it, use [`cancel`](Self::cancel).
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Its stdin, if the command has [`Input::Stream`] and this is the first call. If nobody takes it, it
    /// stays open until the program ends.
    pub fn take_input(&mut self) -> Option<InputStream> {
        self.input.take()
    }

    /// Stops it, with all that shares its [`Cancel`], and does not wait.
    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// Waits until it has ended, with what it started, and its output has been read.
    pub fn wait(mut self) -> Finished {
        join(self.supervisor.take().expect("only a wait takes the thread"))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.supervisor.is_some() {
            self.cancel();
        }
    }
}

impl Write for InputStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Watch {
    family: Arc<Family>,
    pipes: Pipes,
    stdout: JoinHandle<Captured>,
    stderr: Option<JoinHandle<Captured>>,
    cancel: Cancel,
    timeout: Duration,
}

impl Watch {
    fn begin(self) -> io::Result<JoinHandle<Finished>> {
        let (sender, exits) = mpsc::channel();
        let (family, cancel) = (self.family.clone(), self.cancel.clone());
        in_background(move || {
            let outcome = family.wait_for_exit();
            drop(family);
            sender.send(outcome).ok();
            cancel.wake();
        })?;
        in_background(move || self.see_to_the_end(&exits))
    }

    fn see_to_the_end(self, exits: &Receiver<Outcome>) -> Finished {
        let Self { family, pipes, stdout, stderr, cancel, timeout } = self;
        let outcome = if let Some(outcome) = cancel.wait_for(timeout, || exits.try_recv().ok()) {
            family.end_leftovers(&pipes);
            outcome
        } else {
            let outcome = if cancel.is_canceled() { Outcome::Canceled } else { Outcome::TimedOut };
            family.stop();
            exits.recv_timeout(KILL_PATIENCE).ok();
            outcome
        };
        drop((family, pipes));
        Finished { outcome, stdout: join(stdout), stderr: stderr.map(join).unwrap_or_default() }
    }
}

fn connect_input(
    child: &mut std::process::Command,
    pipes: &Pipes,
    input: Input,
) -> io::Result<Option<InputStream>> {
    if matches!(input, Input::Nothing) {
        child.stdin(Stdio::null());
        return Ok(None);
    }
    let (end, writer) = pipes.input()?;
    child.stdin(end);
    let mut stream = InputStream(writer);
    let Input::Bytes(bytes) = input else { return Ok(Some(stream)) };
    // A program may exit without reading its input, and its outcome then says why.
    in_background(move || stream.write_all(&bytes).ok())?;
    Ok(None)
}

fn read_in_background(
    pipes: &mut Pipes,
    Output(mut sink): Output,
    cancel: &Cancel,
) -> io::Result<(JoinHandle<Captured>, io::PipeWriter)> {
    let ((reader, end), cancel) = (pipes.output()?, cancel.clone());
    let read = move || {
        reader.read_all(|bytes| sink.take(bytes));
        sink.finish()
    };
    let thread = in_background(move || {
        catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|panic| {
            cancel.cancel();
            resume_unwind(panic)
        })
    })?;
    Ok((thread, end))
}

pub(super) fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    thread::Builder::new().name("troupe-exec".into()).spawn(work)
}

fn join<T>(thread: JoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}
