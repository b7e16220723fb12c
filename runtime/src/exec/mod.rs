//! The one supervisor of child processes. It runs a program with no shell, and ends what the program started.
//!
//! ```
//! # #[cfg(unix)] {
//! use std::time::Duration;
//! use troupe_runtime::exec::{Command, Input, Outcome, inherited_environment};
//!
//! let finished = Command::new("sort", ".")
//!     .envs(inherited_environment())
//!     .stdin(Input::Bytes("pear\napple\n".into()))
//!     .timeout(Duration::from_secs(60))
//!     .run();
//! assert_eq!(finished.outcome, Outcome::Exited(0));
//! assert_eq!(finished.stdout.text(), "apple\npear\n");
//! # }
//! ```
//!
//! For a gate's `verify` or a stage's `run`, [`Service::carry_out_check`](crate::Service::carry_out_check) does it all.
//!
//! # What ends with the program
//!
//! On Unix the program leads a process group of its own, with no terminal. Ending a process means SIGTERM,
//! and SIGKILL after the [grace](Command::grace). The result comes once the processes are gone.
//!
//! | When | What is ended |
//! |---|---|
//! | It exits | Its group. A daemon that has left the group and closed the program's output stays, as Gradle's does. On Linux, if the output is still held a second later, all that it started is ended. |
//! | It times out or is canceled, or its [`Process`] is dropped | Its group, and on Linux all that it started, in any group. |
//! | This process dies, even by SIGKILL | The same, by a `/bin/sh` that waits for that. Without a `/bin/sh`, the program runs on. |
//!
//! On Windows the program is in a job object, and all that it started is ended at once in each of these cases.
//!
//! # What it asks of your program
//!
//! It installs no signal handler and raises no SIGPIPE. A program that ignores SIGCHLD, or collects children
//! that are not its own with `wait`, takes the exit status away, and gets [`Outcome::Lost`].
//!
//! # What has been tested
//!
//! Only Linux. The code for macOS and Windows compiles, and has never been run.
//!
//! On Linux, a program's descendants are known by a random value in their soft limit on file locks, which the
//! kernel does not enforce. One that resets that limit, or any on a system that has a hard limit there, is
//! known only by its group.

mod cancel;
mod check;
mod checks;
mod command;
mod environment;
mod given;
mod outcome;
mod output;
mod patience;
#[doc(hidden)]
pub mod polled;
mod process;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod verdict;

pub use cancel::Cancel;
pub use check::Check;
pub(crate) use checks::{Checks, Reported};
pub use command::{Command, Input};
pub use environment::{inherited_environment, is_inherited};
pub(crate) use given::clear_given_files;
pub use outcome::{Finished, Outcome, Signal, StartError, StartErrorKind};
pub use output::{Captured, Output};
pub use process::{InputStream, Process};
pub use verdict::Verdict;
