//! What the command says on stderr.

use troupe_core::{Config, Severity, without_controls};

/// The words may quote a file that someone else wrote.
pub fn complain(severity: &str, words: &impl ToString) {
    eprintln!("{severity}: {}", without_controls(&words.to_string()));
}

/// Prints the config's problems, and says whether any is an error.
pub fn report(config: &Config) -> bool {
    for problem in config.problems() {
        complain(if problem.severity == Severity::Error { "error" } else { "warning" }, problem);
    }
    config.problems().iter().any(|problem| problem.severity == Severity::Error)
}
