//! The repositories that teams work in, and the members who must reach them.

use super::facts::ProjectFinding;
use super::{Case, Finding, error, warning};
use crate::openclaw::setup::sandboxed_in_projects;
use crate::teams::Member;

/// It is an error if a project's repository, base, git identity or program is missing, or if a member of its
/// team is in a sandbox. It is a warning if it has no `verify`, if a file to copy is missing or tracked, if its
/// worktrees would share a build folder or a Python package, or if a command-line member lacks `edit`.
pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let of_repository = |ProjectFinding { path, is_error, message }: &ProjectFinding| {
        let message = format!("{path}: {message}");
        let fix = format!("Check the repository, and plugins.entries.troupe.config.{path}.");
        if *is_error { error(message, fix) } else { warning(message, fix) }
    };
    let sandboxed = sandboxed_in_projects(case.config, case.host).map(|snag| error(snag.cause, snag.fix));
    case.facts.projects.iter().map(of_repository).chain(sandboxed).chain(unable_to_edit(case)).collect()
}

/// Whoever plans or approves need only read.
fn unable_to_edit(case: &Case<'_>) -> Vec<Finding> {
    let mut found = Vec::new();
    for team in case.config.teams.valid.iter().filter(|team| !team.projects.is_empty()) {
        for Member { name, .. } in team.members.iter().filter(|it| it.cli().is_some_and(|cli| !cli.edit)) {
            if !team.is_led_by(name) && !team.workflow.is_judged_by(name) {
                found.push(warning(
                    format!(
                        "{}/{name} may not change files, so its tasks in a project change nothing.",
                        team.name
                    ),
                    "Set its cli_options.edit, unless it is only to read.",
                ));
            }
        }
    }
    found
}
