//! The `troupe` command: what can be done without a gateway.

use std::error::Error;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use troupe_core::{Config, Severity};
use troupe_runtime::{Simulation, load_config};

/// Checks and dry-runs a Troupe config. CONFIG is the plugin's config object, a whole openclaw.json,
/// or a folder with a TEAM.json.
#[derive(Parser)]
#[command(name = "troupe", version)]
enum Command {
    /// Report every mistake in a config. Exits 1 if any is an error.
    Check { config: PathBuf },
    /// Run the engine on a virtual clock, with no model: one JSON line out for each line in.
    Simulate {
        config: PathBuf,
        /// Keep the state in this folder, and resume from it.
        #[arg(long, value_name = "DIR")]
        state: Option<PathBuf>,
    },
    /// Offer the team tools to a command-line member, as an MCP server. The gateway starts it.
    #[cfg(unix)]
    Mcp,
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Check { config } => check(&config),
        Command::Simulate { config, state } => simulate(&config, state.as_deref()),
        #[cfg(unix)]
        Command::Mcp => troupe_runtime::relay_mcp().map_err(Into::into),
    };
    result.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Prints the config's problems, and says whether any is an error.
fn report(config: &Config) -> bool {
    for problem in config.problems() {
        eprintln!("{}: {problem}", if problem.severity == Severity::Error { "error" } else { "warning" });
    }
    config.problems().iter().any(|problem| problem.severity == Severity::Error)
}

fn check(path: &Path) -> Result<(), Box<dyn Error>> {
    let config = load_config(path)?;
    if report(&config) {
        return Err(format!("{} is not valid.", path.display()).into());
    }
    writeln!(io::stdout(), "Valid. {}", config.summary())?;
    Ok(())
}

fn simulate(path: &Path, state: Option<&Path>) -> Result<(), Box<dyn Error>> {
    let config = load_config(path)?;
    report(&config);
    let mut simulation = Simulation::open_unchecked(config, state)?;
    for line in io::stdin().lock().split(b'\n') {
        match String::from_utf8(line?) {
            Ok(blank) if blank.trim().is_empty() => {}
            Ok(line) => writeln!(io::stdout(), "{}", simulation.play(&line))?,
            Err(_) => {
                writeln!(io::stdout(), r#"{{"reply":{{"error":"The line is not UTF-8."}},"effects":[]}}"#)?
            }
        }
    }
    Ok(())
}
