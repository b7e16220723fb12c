//! `troupe check`.

use std::error::Error;
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use troupe_core::{Config, Severity, Timestamp, without_controls};

use super::complaints::{complain, report};
use crate::git::{Finding, Git};
use crate::load_config;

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

pub fn check(path: &Path) -> Result<(), Box<dyn Error>> {
    let config = load_valid(path)?;
    let now = Timestamp(SystemTime::UNIX_EPOCH.elapsed()?.as_millis().try_into()?);
    let lines = [verdict(&config)]
        .into_iter()
        .chain(config.next_times(now).map(|line| without_controls(&line).to_string()));
    Ok(writeln!(io::stdout(), "{}", Vec::from_iter(lines).join("\n"))?)
}

/// Mermaid reads one diagram from a file, so this never prints two.
pub fn draw(path: &Path, team: Option<&str>) -> Result<(), Box<dyn Error>> {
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
