//! A gate's `verify` or a stage's `run`, from its words to its verdict.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use troupe_core::{Given, MAX_COMMAND_OUTPUT_BYTES};

use super::given::GivenFiles;
use super::verdict::KEPT_CHARS;
use super::{Cancel, Command, Finished, Input, Output, Verdict};

/// Short, since a member may be waiting for the workspace, and the engine waits only 5 seconds past the timeout.
const GRACE: Duration = Duration::from_secs(1);

/// The command of a `check` effect, for a host that decides itself where and how it runs. Others use
/// [`Service::carry_out_check`](crate::Service::carry_out_check).
#[must_use]
pub struct Check {
    command: Command,
    folder: PathBuf,
    timeout: Duration,
    stage: Option<Stage>,
}

struct Stage {
    given: Given,
    workspace: PathBuf,
    state: PathBuf,
}

impl Check {
    /// `words` are the program and its arguments, and `env` all of its variables.
    pub fn new(
        words: &[String],
        folder: impl Into<PathBuf>,
        env: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
        timeout: Duration,
    ) -> Self {
        let folder = folder.into();
        let command = Command::new(words.first().map_or("", String::as_str), &folder)
            .args(words.iter().skip(1))
            .envs(env)
            .timeout(timeout)
            .grace(GRACE);
        Self { command, folder, timeout, stage: None }
    }

    /// Makes it a stage's command, which gets the effect's `given`, and whose stdout is its result.
    ///
    /// It may come before its member's first turn, so `workspace` is made if it is to run there. Its files are
    /// in a private folder under `state` while it runs. The next [`Service`](crate::Service) to open that state
    /// folder removes any that a crash has left.
    pub fn for_stage(self, given: Given, workspace: &Path, state: &Path) -> Self {
        Self { stage: Some(Stage { given, workspace: workspace.into(), state: state.into() }), ..self }
    }

    /// Runs it to its end.
    pub fn run(self, cancel: &Cancel) -> Verdict {
        self.run_by(|command| command.canceled_by(cancel).run())
    }

    /// [`run`](Self::run), for a client such as `ssh` that runs the real command out of the supervisor's reach.
    /// Its stdin gets one empty line and then stays open, so that the far side can take the end of it for the
    /// end of this process.
    pub fn run_with_lifeline(self, cancel: &Cancel) -> Verdict {
        self.run_by(|command| match command.stdin(Input::Stream).canceled_by(cancel).start() {
            Ok(mut process) => {
                let mut lifeline = process.take_input();
                lifeline.as_mut().map(|line| line.write_all(b"\n"));
                process.wait()
            }
            Err(error) => error.into(),
        })
    }

    fn run_by(self, run: impl FnOnce(Command) -> Finished) -> Verdict {
        let Self { command, folder, timeout, stage } = self;
        let its_end = Output::tail(KEPT_CHARS * size_of::<char>());
        let Some(Stage { given, workspace, state }) = stage else {
            return Verdict::of_verify(&run(command.stdout(its_end).stderr_to_stdout()), timeout);
        };
        if folder.starts_with(&workspace)
            && let Err(error) = std::fs::create_dir_all(&workspace)
        {
            return Verdict::not_started(format!("{} cannot be made: {error}", workspace.display()));
        }
        let files = match GivenFiles::write(&state, given.files) {
            Ok(files) => files,
            Err(error) => {
                let state = state.display();
                return Verdict::not_started(format!("its values cannot be written in {state}: {error}"));
            }
        };
        let command = command.envs(given.env).envs(files.paths.iter().cloned());
        Verdict::of_stage(
            &run(command.stdout(Output::tail(MAX_COMMAND_OUTPUT_BYTES)).stderr(its_end)),
            timeout,
        )
    }
}
