//! The `troupe` command, with the engine inside it.

use std::process::ExitCode;

fn main() -> ExitCode {
    troupe_runtime::run_command(std::env::args_os()).into()
}
