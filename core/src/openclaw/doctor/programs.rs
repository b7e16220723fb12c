//! The programs and folders that command-line members and gates need on the gateway's machine.

use serde::{Deserialize, Serialize};

use super::{Case, Finding, error, warning};
use crate::base::name::Name;
use crate::base::text::quoted;
use crate::chat::host::plugin_config;
use crate::chat::rights::{Policy, Seat};
use crate::engine::config::Config;
use crate::protocol::{CliKind, CliLaunch};
use crate::teams::{Member, Team};

/// Something that must be on the gateway's machine, as the operator wrote it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "name", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Need {
    /// A name on the gateway's PATH, or a path.
    Program(String),
    /// A path.
    Folder(String),
}

pub(super) fn wanted(config: &Config) -> impl Iterator<Item = (Need, Finding)> {
    config.teams.valid.iter().flat_map(|team| wants(team, "", true))
}

/// It is an error if a command-line member's program or folder is missing, or the program of a gate's `verify`
/// or a stage's `run`. It is a warning if the gateway has an API key for a member's program, and the member has
/// no `env` to say whether it gets it. Programs are looked for on the gateway's `PATH`, or on your shell's
/// while the gateway is stopped. They are not started, so their logins are not checked.
pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let path = case.path();
    let all = case
        .config
        .teams
        .valid
        .iter()
        .flat_map(|team| wants(team, path, verified_in_sandbox(case, team).len() < team.members.len()));
    let missing = all.filter(|(need, _)| case.facts.missing.contains(need)).map(|(_, finding)| finding);
    let teams = case.config.teams.valid.iter();
    let keys =
        teams.flat_map(|team| team.members.iter().filter_map(|member| withheld_key(case, team, member)));
    missing.chain(keys).collect()
}

/// Up to 0.1.0 these reached the program unasked. An `env` of any kind shows that the operator has chosen.
fn withheld_key(case: &Case<'_>, team: &Team, member: &Member) -> Option<Finding> {
    let keys: &[&str] = match member.cli()?.kind {
        CliKind::Claude => &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"],
        CliKind::Codex => &["CODEX_API_KEY", "OPENAI_API_KEY"],
        CliKind::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS"],
    };
    let written = &plugin_config(case.host)["teams"][team.name.as_str()]["members"][member.name.as_str()];
    let variables = case.facts.health().map_or(&case.facts.variables, |health| &health.variables);
    let key = keys.iter().find(|key| variables.iter().any(|name| name == *key))?;
    written["cli_options"]["env"].is_null().then(|| {
        warning(
            format!(
                "{}/{} does not get the gateway's {key}, so it needs a login of its own.",
                team.name, member.name
            ),
            format!(
                "Set its cli_options.env to [\"{key}\"] to pass the key on, or to [] if it is logged in."
            ),
        )
    })
}

/// The members in whose sandbox the team's `verify` or `run` commands may run.
pub(super) fn verified_in_sandbox<'t>(case: &Case<'_>, team: &'t Team) -> Vec<&'t Name> {
    let may_be_inside = team.workflow.commands().any(|(.., command)| command.on_host != Some(true));
    let is_inside = |member: &&Member| {
        may_be_inside
            && team.projects.is_empty()
            && member.cli().is_none()
            && Policy::of(case.host, &member.agent).is_sandboxed(Seat::Subagent)
    };
    team.members.iter().filter(is_inside).map(|member| &member.name).collect()
}

/// Each need of a team, with what to say if it is not met.
fn wants(team: &Team, path: &str, is_verified_here: bool) -> Vec<(Need, Finding)> {
    let mut wants = Vec::new();
    for (member, cli) in team.members.iter().filter_map(|member| Some((&member.name, member.cli()?))) {
        let who = format!("{}/{member}", team.name);
        let message = format!("{who} runs {}.", absent(&cli.command, path));
        wants.push((Need::Program(cli.command.clone()), error(message, installation(cli))));
        // In a project it works in a worktree instead.
        wants.extend(cli.cwd.iter().filter(|_| team.projects.is_empty()).map(|cwd| {
            let message = format!("{who} works in {}, which is not a folder.", quoted(cwd));
            (Need::Folder(cwd.clone()), error(message, "Make it, or correct cli_options.cwd."))
        }));
    }
    for (at, key, command) in team.workflow.commands().filter(|_| is_verified_here) {
        // A relative path starts in a workspace, where the task itself may put the program.
        if let Some(program) = command.command.first().filter(|it| it.starts_with('/') || !it.contains('/')) {
            let (does, place) = match key {
                "run" => ("runs", format!("{at}.run")),
                _ => ("verifies work with", "the gate's \"verify\"".to_owned()),
            };
            let message = format!("Team {} {does} {}.", team.name, absent(program, path));
            let fix = format!("Install it, or give its full path in {place}.");
            wants.push((Need::Program(program.clone()), error(message, fix)));
        }
    }
    wants
}

pub(super) fn absent(program: &str, path: &str) -> String {
    match program.contains('/') {
        true => format!("{}, which is not a file that can be run", quoted(program)),
        false => format!("{}, which is not on {path}", quoted(program)),
    }
}

fn installation(cli: &CliLaunch) -> String {
    let package = match cli.kind {
        CliKind::Claude => "@anthropic-ai/claude-code",
        CliKind::Codex => "@openai/codex",
        CliKind::Gemini => "@google/gemini-cli",
    };
    format!("Run `npm install -g {package}`, or give the program's full path in cli_options.command.")
}
