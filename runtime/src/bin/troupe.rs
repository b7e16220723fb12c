//! The `troupe` command: what can be done without a gateway.

use std::error::Error;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;

use clap::{Args, Parser};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Serialize;
use serde_json::json;
use troupe_core::{Config, MAX_REQUEST_BYTES, Severity, Timestamp, without_controls};
use troupe_runtime::git::{Finding, Git};
use troupe_runtime::rehearse::{Assumptions, Rehearsal};
use troupe_runtime::{Simulation, load_config};

const MOST_PLAYS: u64 = 100_000;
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

#[derive(Args)]
struct Rehearse {
    config: PathBuf,
    /// The team to play. Default: each of them.
    team: Option<String>,
    /// How many runs to play, with the seeds from 1 up.
    #[arg(long, value_name = "COUNT", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..=MOST_PLAYS))]
    plays: u64,
    /// Replay the run with this seed as a timeline, and judge nothing.
    #[arg(long)]
    seed: Option<u64>,
    /// Print JSON.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    assumptions: Assumptions,
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Check { config, graph: None } => check(&config),
        Command::Check { config, graph: Some(team) } => draw(&config, team.as_deref()),
        Command::Rehearse(asked) => {
            let code = rehearse(asked).inspect_err(|error| complain("error", error));
            return code.unwrap_or(CANNOT_REHEARSE.into());
        }
        Command::Simulate { config, state } => simulate(&config, state.as_deref()),
        #[cfg(unix)]
        Command::Mcp => troupe_runtime::relay_mcp().map_err(Into::into),
    };
    result.inspect_err(|error| complain("error", error)).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// The words may quote a file that someone else wrote.
fn complain(severity: &str, words: &impl ToString) {
    eprintln!("{severity}: {}", without_controls(&words.to_string()));
}

/// Prints the config's problems, and says whether any is an error.
fn report(config: &Config) -> bool {
    for problem in config.problems() {
        complain(if problem.severity == Severity::Error { "error" } else { "warning" }, problem);
    }
    config.problems().iter().any(|problem| problem.severity == Severity::Error)
}

/// Prints its problems, and fails if any is an error.
fn load_valid(path: &Path) -> Result<Config, Box<dyn Error>> {
    let config = load_config(path)?;
    let findings =
        Vec::from_iter(config.projects().iter().flat_map(|project| Git::new(path).examine(project)));
    let has_errors = report(&config);
    for Finding { path, severity, message, .. } in &findings {
        complain(
            if *severity == Severity::Error { "error" } else { "warning" },
            &format!("{path}: {message}"),
        );
    }
    if has_errors || findings.iter().any(|finding| finding.severity == Severity::Error) {
        return Err(format!("{} is not valid.", path.display()).into());
    }
    Ok(config)
}

fn verdict(config: &Config) -> String {
    format!("Valid. {}", without_controls(&config.summary()))
}

fn check(path: &Path) -> Result<(), Box<dyn Error>> {
    let config = load_valid(path)?;
    let now = Timestamp(SystemTime::UNIX_EPOCH.elapsed()?.as_millis().try_into()?);
    let lines = [verdict(&config)]
        .into_iter()
        .chain(config.next_times(now).map(|line| without_controls(&line).to_string()));
    Ok(writeln!(io::stdout(), "{}", Vec::from_iter(lines).join("\n"))?)
}

/// Mermaid reads one diagram from a file, so this never prints two.
fn draw(path: &Path, team: Option<&str>) -> Result<(), Box<dyn Error>> {
    let config = load_valid(path)?;
    eprintln!("{}", verdict(&config));
    let graphs = Vec::from_iter(config.graphs());
    let names = Vec::from_iter(graphs.iter().map(|(name, _)| *name)).join(", ");
    let (_, graph) = match (team, graphs.as_slice()) {
        (_, []) => return Err("No team has a workflow.template, so there is no graph to print.".into()),
        (None, [only]) => only,
        (None, _) => {
            return Err(format!("Several teams have a workflow. Name one after --graph: {names}.").into());
        }
        (Some(team), _) => graphs
            .iter()
            .find(|(name, _)| name.to_lowercase() == team.to_lowercase())
            .ok_or_else(|| format!("No team called \"{team}\" has a workflow. These have one: {names}."))?,
    };
    Ok(writeln!(io::stdout(), "{graph}")?)
}

/// Unlike `check`, it does not look at the projects' repositories.
fn rehearse(asked: Rehearse) -> Result<ExitCode, Box<dyn Error>> {
    let config = load_config(&asked.config)?;
    if report(&config) {
        return Err(format!("{} is not valid.", asked.config.display()).into());
    }
    let rehearsal = Rehearsal::new(config, asked.team.as_deref(), asked.assumptions)?;
    let (text, code) = match asked.seed {
        Some(seed) => (shown(&rehearsal.replay(seed)?, asked.json), ExitCode::SUCCESS),
        None => {
            let report = rehearsal.report(asked.plays)?;
            (shown(&report, asked.json), u8::from(report.has_findings()).into())
        }
    };
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(code),
    }
}

fn shown(result: &(impl Serialize + ToString), as_json: bool) -> String {
    if !as_json {
        return without_controls(&result.to_string());
    }
    // JSON escapes only some of what a terminal obeys, and a line break in its place would spoil a string.
    let escaped = |c: String| match without_controls(&c) == c {
        true => c,
        false => c.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect(),
    };
    format!("{:#}", json!(result)).chars().map(String::from).map(escaped).collect()
}

fn simulate(path: &Path, state: Option<&Path>) -> Result<(), Box<dyn Error>> {
    let config = load_config(path)?;
    report(&config);
    let mut simulation = Simulation::open_unchecked(config, state)?;
    let mut input = BufReader::new(
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(io::stdin()),
    );
    let refuse =
        |words: &str| writeln!(io::stdout(), "{}", json!({ "reply": { "error": words }, "effects": [] }));
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(MAX_REQUEST_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        line.pop_if(|last| *last == b'\n');
        if line.len() > MAX_REQUEST_BYTES {
            // The answer comes first, since the line may never end.
            refuse("The line is larger than 100 MiB.")?;
            input.skip_until(b'\n')?;
            continue;
        }
        match str::from_utf8(&line) {
            Ok(blank) if blank.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').is_empty() => {}
            Ok(line) if !line.contains('\0') => writeln!(io::stdout(), "{}", simulation.play(line))?,
            _ => refuse("The line is not UTF-8 text. Save the input as UTF-8.")?,
        }
    }
}
