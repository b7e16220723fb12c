//! One call of `git`, with Troupe's settings and only the variables that it needs.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::fault::{Fault, Result, fail};
use crate::exec::{Cancel, Captured, Command, Input, Outcome, Output, StartErrorKind, is_inherited};

const TIMEOUT: Duration = Duration::from_secs(600);
const OUTPUT_BYTES: usize = 256 << 20;

/// Worktrees share the owner's config, so nothing is ever written there.
const SETTINGS: [&str; 23] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.askPass=",
    "core.quotePath=false",
    "core.safecrlf=false",
    // A new worktree would otherwise have only the folders that the owner's checkout has.
    "core.sparseCheckout=false",
    // The database must never name a commit that a power cut has taken.
    "core.fsync=committed",
    "core.fsyncMethod=batch",
    // One for each core.
    "checkout.workers=0",
    "gc.auto=0",
    "maintenance.auto=false",
    "commit.gpgSign=false",
    "push.gpgSign=false",
    "log.showSignature=false",
    "merge.verifySignatures=false",
    "merge.autoStash=false",
    "merge.ff=true",
    "rerere.enabled=false",
    "submodule.recurse=false",
    "worktree.useRelativePaths=false",
    "color.ui=false",
    "color.grep=false",
    // Otherwise git makes an address up from the machine's name.
    "user.useConfigOnly=true",
];

/// `LC_ALL` keeps git's errors in the words that [`Fault`] knows.
const FIXED: [(&str, &str); 6] = [
    ("LC_ALL", "C"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GCM_INTERACTIVE", "never"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("GH_PROMPT_DISABLED", "1"),
    ("GH_NO_UPDATE_NOTIFIER", "1"),
];

/// The starts of the names by which git finds its config, its identity and the network. `GIT_DIR` and its like
/// are not among them, since they would point it at another repository.
const FOR_GIT: [&str; 17] = [
    "DO_NOT_TRACK",
    "XDG_",
    "GIT_AUTHOR_",
    "GIT_COMMITTER_",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_EXEC_PATH",
    "GIT_SSH",
    "GIT_SSL_",
    "SSH_AUTH_SOCK",
    "SSL_CERT_",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "APPDATA",
];
/// Only for shipping.
const CREDENTIALS: [&str; 4] = ["GH_", "GITHUB_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "DBUS_SESSION_BUS_ADDRESS"];

#[derive(Clone)]
pub(super) struct Runner {
    env: Vec<(OsString, OsString)>,
    pub cancel: Cancel,
    has_credentials: bool,
    /// Those that the config declares, such as `hook.lint`.
    hooks: Vec<String>,
}

impl Runner {
    pub fn new(env: Vec<(OsString, OsString)>, cancel: Cancel) -> Self {
        Self { env, cancel, has_credentials: false, hooks: Vec::new() }
    }

    /// Since 2.54 a hook can be declared in the config, and then runs whatever `core.hooksPath` says.
    pub fn without_hooks_of(self, repository: &Path) -> Result<Self> {
        let list =
            self.git(repository, &["config", "-z", "--name-only", "--get-regexp", r"^hook\..*\.event$"]);
        let keys = match list.answer() {
            // The job itself will say what is wrong with the repository.
            Err(Fault::Lasting(_)) => String::new(),
            keys => keys?.unwrap_or_default(),
        };
        let hooks =
            keys.split('\0').filter_map(|key| key.strip_suffix(".event")).map(str::to_owned).collect();
        Ok(Self { hooks, ..self })
    }

    pub fn with_credentials(&self) -> Self {
        Self { has_credentials: true, ..self.clone() }
    }

    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        self.env.iter().rev().find(|(known, _)| known == name).map(|(_, value)| value.as_os_str())
    }

    fn variables(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<(OsString, OsString)> {
        self.env.iter().filter(|(name, _)| name.to_str().is_some_and(&is_wanted)).cloned().collect()
    }

    /// For a command of the project's, which may run what a model wrote.
    pub fn plain_environment(&self) -> Vec<(OsString, OsString)> {
        self.variables(is_inherited)
    }

    /// `git` or `gh`.
    pub fn program(&self, program: &str, folder: &Path) -> Command {
        let credentials = CREDENTIALS.iter().filter(|_| self.has_credentials);
        let is_wanted = |name: &str| {
            let name = name.to_ascii_uppercase();
            is_inherited(&name)
                || FOR_GIT.iter().chain(credentials.clone()).any(|start| name.starts_with(start))
        };
        let command = Command::new(program, folder).envs(self.variables(is_wanted)).envs(FIXED);
        command.timeout(TIMEOUT).canceled_by(&self.cancel)
    }

    pub fn git(&self, folder: &Path, args: &[&str]) -> Call {
        let hooks_off = self.hooks.iter().map(|hook| format!("{hook}.enabled=false"));
        let settings = SETTINGS.map(str::to_owned).into_iter().chain(hooks_off);
        let command =
            self.program("git", folder).args(settings.flat_map(|setting| ["-c".to_owned(), setting]));
        let command = command.args(args).stdout(Output::head(OUTPUT_BYTES));
        Call {
            name: args.first().copied().unwrap_or_default().to_owned(),
            command,
            folder: folder.to_owned(),
        }
    }
}

#[must_use]
pub(super) struct Call {
    name: String,
    folder: PathBuf,
    command: Command,
}

/// How a call ended, if git ended it itself.
pub(super) struct Ran {
    pub code: i32,
    pub stdout: Captured,
    pub stderr: String,
    name: String,
}

impl Call {
    pub fn with(self, change: impl FnOnce(Command) -> Command) -> Self {
        Self { command: change(self.command), ..self }
    }

    pub fn args(self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.with(|command| command.args(args))
    }

    pub fn input(self, bytes: impl Into<Vec<u8>>) -> Self {
        self.with(|command| command.stdin(Input::Bytes(bytes.into())))
    }

    pub fn attempt(self) -> Result<Ran> {
        let Self { name, folder, command } = self;
        let finished = command.run();
        match finished.outcome {
            Outcome::Exited(code) => {
                Ok(Ran { code, stderr: finished.stderr.text().into_owned(), stdout: finished.stdout, name })
            }
            Outcome::NotStarted(error) if error.kind == StartErrorKind::NoProgram => {
                fail!("git is not on the gateway's PATH. Install it")
            }
            Outcome::NotStarted(error) if error.kind == StartErrorKind::System => {
                Err(Fault::Passing(format!("git cannot be started ({error})")))
            }
            Outcome::NotStarted(error) => fail!("git cannot be started: {error}"),
            Outcome::TimedOut => fail!("git {name} took more than ten minutes in {}", folder.display()),
            // As when the whole service is stopped, or memory runs out.
            Outcome::Signaled(signal) => Err(Fault::Passing(format!("git {name} was killed by {signal}"))),
            Outcome::Canceled | Outcome::Lost => fail!("git {name} was stopped"),
        }
    }

    /// All of its output.
    pub fn bytes(self) -> Result<Vec<u8>> {
        let Ran { stdout, name, .. } = self.attempt()?.succeeded()?;
        if stdout.left_out > 0 {
            fail!(
                "git {name} lists more than {} MiB of files. Have git ignore those that it need not see",
                OUTPUT_BYTES >> 20
            );
        }
        Ok(stdout.bytes)
    }

    pub fn run(self) -> Result<()> {
        self.bytes().map(drop)
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end_matches('\n').to_owned())
    }

    /// The entries of an output that `-z` separates.
    pub fn entries(self) -> Result<Vec<String>> {
        Ok(self.text()?.split('\0').filter(|entry| !entry.is_empty()).map(str::to_owned).collect())
    }

    /// None if it exits with 1, which is how git says no.
    pub fn answer(self) -> Result<Option<String>> {
        let ran = self.attempt()?;
        if ran.code == 1 { Ok(None) } else { Ok(Some(ran.succeeded()?.stdout.text().trim_end().to_owned())) }
    }
}

impl Ran {
    pub fn fault(&self) -> Fault {
        Fault::of_git(&self.name, &self.stderr)
    }

    /// Git goes on after the failure of a filter that is not `required`, and leaves the file unfiltered.
    pub fn has_failed_filter(&self) -> bool {
        self.stderr.lines().any(|line| line.starts_with("error:") && line.contains("filter"))
    }

    pub fn succeeded(self) -> Result<Self> {
        if self.code == 0 && !self.has_failed_filter() { Ok(self) } else { Err(self.fault()) }
    }
}
