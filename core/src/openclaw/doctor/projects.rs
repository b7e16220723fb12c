//! The repositories that teams work in, and the members who must reach them.

use super::facts::ProjectFinding;
use super::{Case, Finding, error, warning};
use crate::openclaw::setup::sandboxed_in_projects;

pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let of_repository = |ProjectFinding { path, is_error, message }: &ProjectFinding| {
        let message = format!("{path}: {message}");
        let fix = format!("Check the repository, and plugins.entries.troupe.config.{path}.");
        if *is_error { error(message, fix) } else { warning(message, fix) }
    };
    let sandboxed = sandboxed_in_projects(case.config, case.host).map(|snag| error(snag.cause, snag.fix));
    case.facts.projects.iter().map(of_repository).chain(sandboxed).collect()
}
