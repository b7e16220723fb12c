//! The `troupe` command: what can be done without a gateway.

mod check;
mod complaints;
mod rehearse;
mod simulate;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Parser;

use check::{check, draw};
use complaints::complain;
use rehearse::{Rehearse, rehearse};
use simulate::simulate;

/// What `rehearse` exits with if it cannot play. It is clap's code for a wrong argument, and 1 means findings.
const CANNOT_REHEARSE: u8 = 2;

/// Checks, rehearses and dry-runs a Troupe config. CONFIG is the plugin's config object, a whole openclaw.json,
/// or a folder with a TEAM.json.
#[derive(Parser)]
#[command(name = "troupe", version)]
enum Command {
    /// Report every mistake in a config, and each schedule's next three times. Exits 1 if any is an error.
    Check {
        config: PathBuf,
        /// Print a team's workflow as a Mermaid flowchart, and all else on stderr. Name the team if several
        /// have one.
        #[arg(long, value_name = "TEAM")]
        graph: Option<Option<String>>,
    },
    /// Play a team many times under faults, with no model. Exits 1 if it has findings, and 2 if it cannot play.
    ///
    /// This tests the coordination, not the quality of the models' work. It runs none of your commands.
    Rehearse(Rehearse),
    /// Run the engine on a virtual clock, with no model: one JSON line out for each line in.
    Simulate {
        config: PathBuf,
        /// Keep the state in this folder, and resume from it.
        #[arg(long, value_name = "DIR")]
        state: Option<PathBuf>,
    },
    /// Offer the team tools to a command-line member, as an MCP server. The gateway starts it.
    #[cfg(unix)]
    #[command(hide = true)]
    Mcp,
}

/// Runs the command, and gives its exit code. `args` start with the name of the program.
pub fn run_command(args: impl IntoIterator<Item = OsString>) -> u8 {
    let result = match Command::parse_from(args) {
        Command::Check { config, graph: None } => check(&config),
        Command::Check { config, graph: Some(team) } => draw(&config, team.as_deref()),
        Command::Rehearse(asked) => {
            let code = rehearse(asked).inspect_err(|error| complain("error", error));
            return code.unwrap_or(CANNOT_REHEARSE);
        }
        Command::Simulate { config, state } => simulate(&config, state.as_deref()),
        #[cfg(unix)]
        Command::Mcp => super::mcp::relay_mcp().map_err(Into::into),
    };
    result.inspect_err(|error| complain("error", error)).map_or(1, |()| 0)
}
