//! A gate's `verify` command, from its words to its verdict.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use troupe_core::{CheckOutcome, tail};

use super::{Cancel, Command, Finished, Input, Outcome, Output, StartError};

const KEPT_CHARS: usize = 8_000;
/// Short, since a member may be waiting for the workspace, and the engine waits only 5 seconds past the timeout.
const GRACE: Duration = Duration::from_secs(1);

/// A `verify` command, for a host that decides itself where and how it runs. Others use
/// [`Service::carry_out_check`](crate::Service::carry_out_check).
#[must_use]
pub struct Check {
    command: Command,
    timeout: Duration,
}

/// What [`check_ended`](troupe_core::calls::check_ended) needs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether it passed.
    pub outcome: CheckOutcome,
    /// The end of what it printed and how it ended, or why it could not start.
    pub output: String,
}

impl Check {
    /// `words` are the program and its arguments, and `env` all of its variables.
    pub fn new(
        words: &[String],
        folder: impl Into<PathBuf>,
        env: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
        timeout: Duration,
    ) -> Self {
        let command = Command::new(words.first().map_or("", String::as_str), folder)
            .args(words.iter().skip(1))
            .envs(env)
            .stdout(Output::tail(KEPT_CHARS * size_of::<char>()))
            .stderr_to_stdout()
            .timeout(timeout)
            .grace(GRACE);
        Self { command, timeout }
    }

    /// Runs it to its end.
    pub fn run(self, cancel: &Cancel) -> Verdict {
        verdict(&self.command.canceled_by(cancel).run(), self.timeout)
    }

    /// [`run`](Self::run), for a client such as `ssh` that runs the real command out of the supervisor's reach.
    /// Its stdin gets one empty line and then stays open, so that the far side can take the end of it for the
    /// end of this process.
    pub fn run_with_lifeline(self, cancel: &Cancel) -> Verdict {
        let finished = match self.command.stdin(Input::Stream).canceled_by(cancel).start() {
            Ok(mut process) => {
                let mut lifeline = process.take_input();
                lifeline.as_mut().map(|line| line.write_all(b"\n"));
                process.wait()
            }
            Err(error) => error.into(),
        };
        verdict(&finished, self.timeout)
    }
}

fn verdict(Finished { outcome, stdout, .. }: &Finished, timeout: Duration) -> Verdict {
    let not_started = |cause: &str| Verdict { outcome: CheckOutcome::NotStarted, output: cause.to_owned() };
    let ending = match outcome {
        Outcome::Exited(code) => format!("exit code {code}"),
        Outcome::Signaled(signal) => format!("killed by {signal}"),
        Outcome::TimedOut => format!("timed out after {} s", timeout.as_millis() as f64 / 1000.0),
        Outcome::Canceled => "stopped".to_owned(),
        Outcome::NotStarted(StartError { message, .. }) => return not_started(message),
        // No revision would mend this either.
        Outcome::Lost => return not_started("its exit code was lost. The host must not ignore SIGCHLD"),
    };
    Verdict {
        outcome: if *outcome == Outcome::Exited(0) { CheckOutcome::Passed } else { CheckOutcome::Failed },
        output: format!("{}\n({ending})", tail(&stdout.text(), KEPT_CHARS).trim_end()),
    }
}
