//! `troupe simulate`.

use std::error::Error;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::json;
use troupe_core::MAX_REQUEST_BYTES;

use super::complaints::report;
use crate::{Simulation, load_config};

pub fn simulate(path: &Path, state: Option<&Path>) -> Result<(), Box<dyn Error>> {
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
