//! What to run, and within which limits.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use super::{Cancel, Finished, Output, Process, StartError, StartErrorKind};

const KEPT_BYTES: usize = 1024 * 1024;
const GRACE: Duration = Duration::from_secs(3);

/// A program to run. By default it has no variables, no input and no timeout, and the last MiB of its stdout
/// and of its stderr is kept.
#[must_use]
pub struct Command {
    pub(super) launch: Launch,
    pub(super) stdin: Input,
    pub(super) stdout: Output,
    /// None if it goes where stdout does.
    pub(super) stderr: Option<Output>,
    pub(super) timeout: Duration,
    pub(super) grace: Duration,
    pub(super) cancel: Cancel,
}

/// What a program reads.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub enum Input {
    /// Nothing.
    #[default]
    Nothing,
    /// These bytes. The program need not read them.
    Bytes(Vec<u8>),
    /// What you write to [`Process::take_input`].
    Stream,
}

/// The part of a command that the system needs.
pub(super) struct Launch {
    program: OsString,
    args: Vec<OsString>,
    folder: PathBuf,
    env: Vec<(OsString, OsString)>,
}

impl Command {
    /// A bare name is looked for on the `PATH` that the command is given. A relative path starts from `folder`.
    pub fn new(program: impl Into<OsString>, folder: impl Into<PathBuf>) -> Self {
        Self {
            launch: Launch {
                program: program.into(),
                args: Vec::new(),
                folder: folder.into(),
                env: Vec::new(),
            },
            stdin: Input::Nothing,
            stdout: Output::tail(KEPT_BYTES),
            stderr: Some(Output::tail(KEPT_BYTES)),
            timeout: Duration::MAX,
            grace: GRACE,
            cancel: Cancel::default(),
        }
    }

    /// Adds arguments. No shell reads them.
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.launch.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Adds variables, such as those of [`inherited_environment`](super::inherited_environment). Of two with
    /// one name, the later counts.
    pub fn envs(mut self, env: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>) -> Self {
        self.launch.env.extend(env.into_iter().map(|(name, value)| (name.into(), value.into())));
        self
    }

    /// Sets what it reads.
    pub fn stdin(self, stdin: Input) -> Self {
        Self { stdin, ..self }
    }

    /// Sets what becomes of its stdout.
    pub fn stdout(self, stdout: Output) -> Self {
        Self { stdout, ..self }
    }

    /// Sets what becomes of its stderr.
    pub fn stderr(self, stderr: Output) -> Self {
        Self { stderr: Some(stderr), ..self }
    }

    /// Makes its stderr part of its stdout, in the order of writing.
    pub fn stderr_to_stdout(self) -> Self {
        Self { stderr: None, ..self }
    }

    /// Sets how long it may run.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets the time from SIGTERM to SIGKILL, which is 3 seconds by default.
    pub fn grace(self, grace: Duration) -> Self {
        Self { grace, ..self }
    }

    /// Lets `cancel` stop it.
    pub fn canceled_by(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Runs it to its end.
    pub fn run(self) -> Finished {
        self.start().map_or_else(Finished::from, Process::wait)
    }

    /// Starts it, and does not wait.
    ///
    /// # Errors
    /// It could not be started, or has already been canceled.
    pub fn start(self) -> Result<Process, StartError> {
        Process::start(self)
    }
}

impl Launch {
    /// The system would report a missing folder as a missing program.
    pub fn checked(&self) -> Result<std::process::Command, StartError> {
        if !self.folder.is_dir() {
            let message = format!("there is no folder {}", self.folder.display());
            return Err(StartError { kind: StartErrorKind::NoFolder, message });
        }
        if self.program.is_empty() {
            let message = "the program's name is empty".to_owned();
            return Err(StartError { kind: StartErrorKind::Invalid, message });
        }
        let mut command = std::process::Command::new(self.program_path());
        command.args(&self.args).current_dir(&self.folder).env_clear().envs(self.env.iter().cloned());
        Ok(command)
    }

    /// Windows would start a relative path from this process's folder.
    fn program_path(&self) -> PathBuf {
        let path = PathBuf::from(&self.program);
        if cfg!(windows) && path.components().count() > 1 { self.folder.join(path) } else { path }
    }

    pub fn failure(&self, error: &std::io::Error) -> StartError {
        use std::io::ErrorKind;
        let (kind, cause) = match error.kind() {
            ErrorKind::NotFound => (StartErrorKind::NoProgram, "ENOENT".to_owned()),
            ErrorKind::PermissionDenied => (StartErrorKind::NotPermitted, "EACCES".to_owned()),
            ErrorKind::InvalidInput => (StartErrorKind::Invalid, error.to_string()),
            _ => (StartErrorKind::System, error.to_string()),
        };
        StartError { kind, message: format!("spawn {} {cause}", self.program.display()) }
    }
}
