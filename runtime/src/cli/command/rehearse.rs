//! `troupe rehearse`.

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use serde_json::json;
use troupe_core::without_controls;

use super::complaints::report;
use crate::load_config;
use crate::rehearse::{Assumptions, Rehearsal};

const MOST_PLAYS: u64 = 100_000;

#[derive(Args)]
pub struct Rehearse {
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

/// Unlike `check`, it does not look at the projects' repositories.
pub fn rehearse(asked: Rehearse) -> Result<u8, Box<dyn Error>> {
    let config = load_config(&asked.config)?;
    if report(&config) {
        return Err(format!("{} is not valid.", asked.config.display()).into());
    }
    let rehearsal = Rehearsal::new(config, asked.team.as_deref(), asked.assumptions)?;
    let (text, code) = match asked.seed {
        Some(seed) => (shown(&rehearsal.replay(seed)?, asked.json), 0),
        None => {
            let report = rehearsal.report(asked.plays)?;
            (shown(&report, asked.json), u8::from(report.has_findings()))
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
