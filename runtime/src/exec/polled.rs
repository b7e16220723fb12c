//! The supervisor for Node and C, which cannot be called back: a command is JSON, and its events are asked for.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use serde::{Deserialize, Serialize};

use super::process::in_background;
use super::{
    Cancel, Command, Input, InputStream, Outcome, Output, StartError, StartErrorKind, inherited_environment,
};

const LINE_BYTES: usize = 16 * 1024 * 1024;
/// With this much waiting to be asked for, the program's writes wait.
const QUEUED_BYTES: usize = 1024 * 1024;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    command: Vec<String>,
    cwd: PathBuf,
    env: Option<BTreeMap<String, String>>,
    timeout_ms: Option<u64>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// One line, without its end.
    Stdout {
        text: String,
    },
    StdoutClosed,
    /// As it comes, since a question or a progress bar has no line end.
    Stderr {
        text: String,
    },
    /// Always the last.
    Ended(Ending),
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Ending {
    Exited { code: i32 },
    Signaled { signal: String },
    TimedOut,
    Canceled,
    NotStarted(StartError),
    Lost,
}

/// Threads may share it. Dropping it cancels the program, and waits for its end.
pub struct PolledProcess {
    id: Option<u32>,
    input: Mutex<Option<InputStream>>,
    cancel: Cancel,
    events: Arc<Events>,
}

impl PolledProcess {
    /// If the program cannot start, its `Ended` event says why.
    pub fn start(Spec { command, cwd, env, timeout_ms }: Spec) -> Self {
        let (cancel, events) = (Cancel::default(), Arc::new(Events::default()));
        let (stdout, stderr) = (Stdout(events.clone()), events.clone());
        let mut words = command.into_iter();
        let command = Command::new(words.next().unwrap_or_default(), cwd)
            .args(words)
            .stdin(Input::Stream)
            .stdout(Output::lines(LINE_BYTES, move |line| stdout.pass_on(line)))
            .stderr(Output::text(move |text| stderr.push(Event::Stderr { text: text.to_owned() })))
            .timeout(timeout_ms.map_or(Duration::MAX, Duration::from_millis))
            .canceled_by(&cancel);
        let command = match env {
            Some(env) => command.envs(env),
            None => command.envs(inherited_environment()),
        };
        let started = command.start().and_then(|mut process| {
            let (id, input, events) = (process.id(), process.take_input(), events.clone());
            in_background(move || events.end(process.wait().outcome))
                .map_err(|error| StartError { kind: StartErrorKind::System, message: error.to_string() })?;
            Ok((Some(id), input))
        });
        let (id, input) = started.unwrap_or_else(|error| {
            events.end(Outcome::NotStarted(error));
            (None, None)
        });
        Self { id, input: Mutex::new(input), cancel, events }
    }

    /// None if it could not start.
    pub fn id(&self) -> Option<u32> {
        self.id
    }

    /// Waits until the program has room for it all, or has ended.
    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        self.input.lock().as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(bytes)
    }

    /// Waits for a write that is under way.
    pub fn close_input(&self) {
        self.input.lock().take();
    }

    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// Up to `most` events, or none if the time runs out. Once it has ended, that is the answer each time.
    pub fn poll(&self, most: usize, patience: Duration) -> Vec<Event> {
        let Events { queue, changed } = &*self.events;
        let mut queue = queue.lock();
        changed.wait_while_for(
            &mut queue,
            |queue| queue.events.is_empty() && queue.ending.is_none(),
            patience,
        );
        let count = most.min(queue.events.len());
        let mut events = Vec::from_iter(queue.events.drain(..count));
        queue.bytes -= events.iter().map(Event::bytes).sum::<usize>();
        changed.notify_all();
        events.extend(queue.ending.clone().filter(|_| count < most).map(Event::Ended));
        events
    }
}

impl Drop for PolledProcess {
    fn drop(&mut self) {
        self.cancel();
        while !matches!(self.poll(usize::MAX, Duration::MAX).last(), Some(Event::Ended(_))) {}
    }
}

#[derive(Default)]
struct Events {
    queue: Mutex<Queue>,
    changed: Condvar,
}

#[derive(Default)]
struct Queue {
    events: VecDeque<Event>,
    bytes: usize,
    ending: Option<Ending>,
}

impl Events {
    fn push(&self, event: Event) {
        let mut queue = self.queue.lock();
        self.changed.wait_while(&mut queue, |queue| queue.bytes >= QUEUED_BYTES && queue.ending.is_none());
        if queue.ending.is_none() {
            queue.bytes += event.bytes();
            queue.events.push_back(event);
            self.changed.notify_all();
        }
    }

    fn end(&self, outcome: Outcome) {
        self.queue.lock().ending = Some(match outcome {
            Outcome::Exited(code) => Ending::Exited { code },
            Outcome::Signaled(signal) => Ending::Signaled { signal: signal.to_string() },
            Outcome::TimedOut => Ending::TimedOut,
            Outcome::Canceled => Ending::Canceled,
            Outcome::NotStarted(error) => Ending::NotStarted(error),
            Outcome::Lost => Ending::Lost,
        });
        self.changed.notify_all();
    }
}

impl Event {
    fn bytes(&self) -> usize {
        match self {
            Self::Stdout { text } | Self::Stderr { text } => size_of::<Self>() + text.len(),
            _ => size_of::<Self>(),
        }
    }
}

/// It is dropped when the output ends, which a program may bring about long before it exits.
struct Stdout(Arc<Events>);

impl Stdout {
    fn pass_on(&self, line: &str) {
        self.0.push(Event::Stdout { text: line.to_owned() });
    }
}

impl Drop for Stdout {
    fn drop(&mut self) {
        self.0.push(Event::StdoutClosed);
    }
}
