//! The host, its config, its other plugins and its gateway.

use serde_json::Value;

use super::facts::{Gateway, Health};
use super::{Case, Finding, error, strings, warning};
use crate::base::problem::{Problem, Severity};
use crate::base::text::list;
use crate::chat::host::PLUGIN_ID;
use crate::openclaw::setup::obstacle;

const OLDEST_HOST: &str = "2026.9.5";
const TESTED_HOST: &str = "2026.9.6";
const RESTART: &str = "`openclaw gateway restart`";

/// It is an error if OpenClaw is older than 2026.9.5. It is a warning if it is another release than the one that
/// Troupe is tested with, or if the gateway runs another version than the command.
pub(super) fn host_version(case: &Case<'_>) -> Vec<Finding> {
    let installed = &case.facts.host_version;
    let tested = format!("If Troupe misbehaves, update it, or install openclaw@{TESTED_HOST}.");
    let mut found = Vec::from_iter(match release(installed) {
        None => Some(warning(format!("OpenClaw gives its version as \"{installed}\"."), tested)),
        own if own < release(OLDEST_HOST) => Some(error(
            format!("OpenClaw {installed} is older than {OLDEST_HOST}, the oldest that Troupe runs on."),
            "Run `openclaw update`.",
        )),
        own if own == release(TESTED_HOST) => None,
        own => {
            let age = if own < release(TESTED_HOST) { "older" } else { "newer" };
            let message = format!(
                "OpenClaw {installed} is {age} than {TESTED_HOST}, the one that Troupe is tested with."
            );
            Some(warning(message, tested))
        }
    });
    if let Some(running) =
        case.facts.health().map(|health| &health.host_version).filter(|own| *own != installed)
    {
        let message = format!("The gateway runs OpenClaw {running}, but this command is from {installed}.");
        found.push(warning(message, format!("Run {RESTART}.")));
    }
    found
}

/// The numbers in `2026.9.6` or `2026.9.6-beta.1`.
fn release(version: &str) -> Option<[u32; 3]> {
    let mut numbers = version.split(['.', '-', '+']).map(|part| part.parse().ok());
    Some([numbers.next()??, numbers.next()??, numbers.next()??])
}

/// It is an error if the native addon does not load on this platform. No other check is then made.
pub(super) fn addon(_: &Case<'_>) -> Vec<Finding> {
    // The command reports that itself, since no rule here could run without the addon.
    Vec::new()
}

/// It gives the errors and warnings of Troupe's config and of the teams' folders, and warns if the config is
/// empty. If `openclaw.json` breaks the host's own schema, the host stops before this runs, so use
/// `openclaw doctor` for that.
pub(super) fn config(case: &Case<'_>) -> Vec<Finding> {
    let fix = "Correct openclaw.json. `openclaw config validate` checks it.";
    let mut found: Vec<_> = case.facts.config_faults.iter().map(|fault| error(fault, fix)).collect();
    // The check of agent-to-agent policy says more than the section's own warning.
    let is_repeated = |problem: &&Problem| problem.path == "handoff" && problem.severity == Severity::Warning;
    found.extend(case.config.problems().iter().filter(|problem| !is_repeated(problem)).map(config_problem));
    if found.is_empty() && !case.config.has_work() {
        found.push(warning("Nothing is configured, so Troupe does nothing.", "Run `openclaw troupe init`."));
    }
    found
}

fn config_problem(problem: &Problem) -> Finding {
    let message = problem.without_value().to_string();
    let section = problem.path.split(['.', '[']).next().unwrap_or_default();
    let is_in_folder = section != "teams" && problem.path.contains(['/', '\\']);
    let place = if is_in_folder { "that file" } else { "plugins.entries.troupe.config in openclaw.json" };
    match problem.severity {
        Severity::Error => {
            error(message, format!("Correct it in {place}. Until then, that team or section is off."))
        }
        Severity::Warning => warning(message, format!("Unless you meant it, change it in {place}.")),
    }
}

/// It is an error if `agent-teams` is enabled, or `agent-switcher` beside `switching`, or `response-framework`
/// beside `turns`. One of the last two by itself is a warning.
pub(super) fn older_plugins(case: &Case<'_>) -> Vec<Finding> {
    let config = case.config;
    let older = [
        ("agent-teams", true, "registers the same tools and /team command"),
        ("agent-switcher", !config.switching.is_absent(), "also decides which agent answers a chat"),
        ("response-framework", !config.turns.is_absent(), "also tells bots when to speak"),
    ];
    let is_loaded =
        |id: &str| case.facts.health().is_some_and(|health| health.plugins.iter().any(|own| own == id));
    let active = older.into_iter().filter(|(id, ..)| is_enabled(case.host, id) || is_loaded(id));
    let report = |(id, clashes, overlap): (&str, bool, &str)| {
        let fix = format!(
            "Bring its config over with `openclaw troupe import`, then run `openclaw plugins disable {id}`."
        );
        match clashes {
            true => error(format!("The plugin {id} is still enabled, and {overlap}."), fix),
            false => warning(format!("The plugin {id} is still enabled, though Troupe replaces it."), fix),
        }
    };
    active.map(report).collect()
}

fn is_enabled(host: &Value, id: &str) -> bool {
    host["plugins"]["entries"][id].is_object() && switch_against(host, id).is_none()
}

/// How to undo the setting that keeps a plugin from loading.
fn switch_against(host: &Value, id: &str) -> Option<String> {
    let plugins = &host["plugins"];
    let lists = |key: &str| strings(&plugins[key]).any(|entry| entry == id);
    if plugins["enabled"] == false {
        Some("Remove plugins.enabled.".to_owned())
    } else if lists("deny") {
        Some(format!("Take {id} off plugins.deny."))
    } else if strings(&plugins["allow"]).next().is_some() && !lists("allow") {
        Some(format!("Add {id} to plugins.allow."))
    } else {
        (plugins["entries"][id]["enabled"] == false).then(|| format!("Run `openclaw plugins enable {id}`."))
    }
}

/// It is an error if the gateway turns the call down, has not loaded Troupe, cannot run it, lacks the code with
/// which Troupe reads and posts in chats, or uses another state folder. It is a warning if the gateway is not
/// running, or has not taken in a team that is ready in the config.
pub(super) fn gateway(case: &Case<'_>) -> Vec<Finding> {
    let facts = case.facts;
    Vec::from_iter(match &facts.gateway {
        Gateway::Absent => Some(warning(
            "The gateway is not running, so no team works and no chat is answered.",
            "Run `openclaw gateway start`, or `openclaw gateway run` in the foreground.",
        )),
        Gateway::Unreachable { cause } => Some(error(
            format!("The gateway could not be asked: {cause}"),
            "`openclaw gateway status` checks its address and credentials.",
        )),
        Gateway::WithoutTroupe => Some(error(
            "The gateway is running, but has not loaded Troupe.",
            switch_against(case.host, PLUGIN_ID).unwrap_or_else(|| {
                format!("Run {RESTART}. If that does not help, `openclaw plugins inspect troupe` says why.")
            }),
        )),
        Gateway::Answering(health) if health.folder != facts.folder => Some(error(
            format!(
                "The gateway keeps its state in {}, but this command looks in {}.",
                health.folder, facts.folder
            ),
            "Run the command on the gateway's machine, as its user and with its OPENCLAW_STATE_DIR or --profile.",
        )),
        Gateway::Answering(Health { failure: Some(failure), .. }) => Some(error(
            format!("The gateway has loaded Troupe, but cannot run it. {failure}"),
            format!("Remove the cause, then run {RESTART}."),
        )),
        Gateway::Answering(health) => stale_teams(case, health),
    })
}

/// The host does not retry a reload that a model call got in the way of, and it watches no team's folder.
fn stale_teams(case: &Case<'_>, health: &Health) -> Option<Finding> {
    let ready = case.config.teams.valid.iter().filter(|team| obstacle(team, case.host).is_none());
    let mut stale: Vec<_> = ready.map(|team| team.name.to_string()).collect();
    stale.retain(|name| !health.ready_teams.contains(name));
    (!stale.is_empty()).then(|| {
        warning(
            format!(
                "The gateway has not taken in the latest config, so these teams cannot start yet: {}.",
                list(stale)
            ),
            format!("If that has not changed in a minute, run {RESTART}."),
        )
    })
}
