//! What the engine is told about a command that has ended.

use std::time::Duration;

use serde::Serialize;
use troupe_core::{CheckOutcome, MAX_COMMAND_OUTPUT_BYTES, tail};

use super::{Captured, Finished, Outcome, StartError};

pub(super) const KEPT_CHARS: usize = 8_000;
/// The engine shows the last 3,000 characters of a failure, which must have room for both streams.
const STAGE_FAILURE_CHARS: usize = 2_700;

/// What [`check_ended`](troupe_core::calls::check_ended) needs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether it passed.
    pub outcome: CheckOutcome,
    /// The end of what it printed and how it ended, or why it could not start. For a stage's command that
    /// passed, all of its stdout and nothing else.
    pub output: String,
}

impl Verdict {
    pub(super) fn not_started(cause: impl Into<String>) -> Self {
        Self { outcome: CheckOutcome::NotStarted, output: cause.into() }
    }

    pub(super) fn of_verify(Finished { outcome, stdout, .. }: &Finished, timeout: Duration) -> Self {
        ending(outcome, timeout).map_or_else(Self::not_started, |ending| Self {
            outcome: if *outcome == Outcome::Exited(0) { CheckOutcome::Passed } else { CheckOutcome::Failed },
            output: format!("{}\n({ending})", tail(&stdout.text(), KEPT_CHARS).trim_end()),
        })
    }

    pub(super) fn of_stage(Finished { outcome, stdout, stderr }: &Finished, timeout: Duration) -> Self {
        let has_said_no = matches!(outcome, Outcome::Exited(code) if *code != 0);
        let failed = |printed: &str, ending: String| Self {
            outcome: if has_said_no { CheckOutcome::Failed } else { CheckOutcome::Unclear },
            output: format!("{}\n({ending})", ends_of(printed, &stderr.text())),
        };
        match (ending(outcome, timeout), whole_text(stdout)) {
            (Err(cause), _) if *outcome == Outcome::Lost => failed(&stdout.text(), cause.to_owned()),
            (Err(cause), _) => Self::not_started(cause),
            (Ok(ending), _) if *outcome != Outcome::Exited(0) => failed(&stdout.text(), ending),
            (Ok(ending), Err(fault)) => {
                failed("", format!("{ending}, but {fault}. Have it write a file, and print the path"))
            }
            (Ok(_), Ok(text)) => Self { outcome: CheckOutcome::Passed, output: text.to_owned() },
        }
    }
}

/// How it ended, or why it counts as not started.
fn ending(outcome: &Outcome, timeout: Duration) -> Result<String, &str> {
    match outcome {
        Outcome::Exited(code) => Ok(format!("exit code {code}")),
        Outcome::Signaled(signal) => Ok(format!("killed by {signal}")),
        Outcome::TimedOut => Ok(format!("timed out after {} s", timeout.as_millis() as f64 / 1000.0)),
        Outcome::Canceled => Ok("stopped".to_owned()),
        Outcome::NotStarted(StartError { message, .. }) => Err(message),
        // No revision would mend this either.
        Outcome::Lost => Err("its exit code was lost. The host must not ignore SIGCHLD"),
    }
}

fn whole_text(Captured { bytes, left_out }: &Captured) -> Result<&str, String> {
    if *left_out > 0 {
        let (printed, most) = (bytes.len() as u64 + left_out, MAX_COMMAND_OUTPUT_BYTES / 1024);
        return Err(format!("it printed {printed} bytes, and a stage's output may have at most {most} KiB"));
    }
    str::from_utf8(bytes)
        .map_err(|error| format!("what it printed is not UTF-8 text, from byte {}", error.valid_up_to() + 1))
}

/// Each stream has half of the room, and what the other leaves.
fn ends_of(stdout: &str, stderr: &str) -> String {
    let (stdout, stderr) = (stdout.trim_end(), stderr.trim_end());
    let room_beside = |other: &str| STAGE_FAILURE_CHARS - other.chars().take(STAGE_FAILURE_CHARS / 2).count();
    let (stdout, stderr) = (tail(stdout, room_beside(stderr)), tail(stderr, room_beside(stdout)));
    match stdout.is_empty() || stderr.is_empty() {
        true => format!("{stdout}{stderr}"),
        false => format!("stdout:\n{stdout}\nstderr:\n{stderr}"),
    }
}
