//! Finds what keeps Troupe from working on a host, and gives each problem its fix.
//!
//! It is made for `openclaw troupe doctor`, which gathers the [`Facts`].

#![doc(hidden)]

mod audience;
mod exposure;
mod facts;
mod grants;
mod installation;
mod money;
mod notes;
mod posts;
mod programs;
mod projects;
mod rooms;
mod schedules;
mod state;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::problem::Severity;
use crate::chat::host::{Account, accounts};
use crate::chat::rights::strings;
use crate::engine::config::Config;
use crate::openclaw::setup::{Receipt, Snag, mended, plan};
use crate::store::storage::Record;
pub use facts::Facts;
pub use programs::Need;

/// What `openclaw troupe doctor` found. An error keeps something that you configured from working. A warning is
/// something that you may have meant. A note needs no fix.
///
/// A report has the paths of settings, and names and ids. It leaves out a value of the wrong type. `[hidden]`
/// replaces any token, key or password of seven or more characters from the config or the environment, and a
/// password or a token in an address.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "DoctorReport"))]
#[non_exhaustive]
pub struct Report {
    /// How many problems keep something from working.
    pub errors: usize,
    /// How many other problems there are.
    pub warnings: usize,
    /// Every check that was made.
    pub checks: Vec<Check>,
    /// What is worth knowing, and needs no fix.
    pub notes: Vec<String>,
}

/// One subject of an examination.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "DoctorCheck"))]
#[non_exhaustive]
pub struct Check {
    /// Its name for programs.
    pub id: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// Empty if all is well.
    pub problems: Vec<Finding>,
}

/// A problem.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "DoctorFinding"))]
#[non_exhaustive]
pub struct Finding {
    /// Either `error` or `warning`.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub fix: String,
}

/// All that a check may look at.
struct Case<'a> {
    config: &'a Config,
    host: &'a Value,
    /// The host's config as setup would leave it.
    mended: Value,
    /// The same, but with what an earlier setup wrote taken back first.
    redone: Value,
    accounts: Vec<Account<'a>>,
    facts: &'a Facts,
    records: &'a [Record],
}

impl Case<'_> {
    /// Where programs were looked for.
    fn path(&self) -> &'static str {
        if self.facts.health().is_some() { "the gateway's PATH" } else { "this shell's PATH" }
    }
}

type Rule = fn(&Case<'_>) -> Vec<Finding>;

const CHECKS: [(&str, &str, Rule); 21] = [
    ("host", "OpenClaw's version", installation::host_version),
    ("addon", "The addon for this platform", installation::addon),
    ("config", "The config", installation::config),
    ("older_plugins", "Plugins that Troupe replaces", installation::older_plugins),
    ("gateway", "The gateway", installation::gateway),
    ("agents", "Members' agents", grants::agents),
    ("hooks", "Hook grants", grants::hooks),
    ("tools", "Team tools", grants::tools),
    ("agent_to_agent", "Agent-to-agent policy", rooms::agent_to_agent),
    ("profiles", "Chat bots' tool profiles", rooms::profiles),
    ("owner", "The gateway's owner", exposure::owner),
    ("exposure", "Tools open to groups", exposure::check),
    ("bots", "Bots and their handles", rooms::bots),
    ("programs", "Command-line programs", programs::check),
    ("projects", "Projects", projects::check),
    ("money", "Budgets in dollars", money::check),
    ("schedules", "Schedules", schedules::check),
    ("posts", "Posts to chats", posts::check),
    ("lock", "The state folder's lock", state::lock),
    ("disk", "Disk space", state::disk),
    ("database", "The database", state::database),
];

/// What to look for, to fill in the [`Facts`].
pub fn needs(config: &Config) -> Vec<Need> {
    programs::wanted(config).chain(schedules::wants(config, "")).map(|(need, _)| need).collect()
}

/// Makes every check. `config` is loaded from `host` with [`Config::load`], and `records` are the live ones.
pub fn examine(config: &Config, host: &Value, facts: &Facts, records: &[Record]) -> Report {
    let receipt = Receipt::deserialize(&facts.receipt).unwrap_or_default();
    let redone = plan(config, host, &receipt, "").map_or_else(|_| mended(config, host), |plan| plan.config);
    let case =
        Case { config, host, mended: mended(config, host), redone, accounts: accounts(host), facts, records };
    let checks = CHECKS.map(|(id, title, rule)| Check { id, title, problems: distinct(rule(&case)) });
    let count = |severity| {
        checks.iter().flat_map(|check| &check.problems).filter(|found| found.severity == severity).count()
    };
    Report {
        errors: count(Severity::Error),
        warnings: count(Severity::Warning),
        checks: checks.into(),
        notes: notes::notes(&case),
    }
}

fn distinct(mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut seen = std::collections::BTreeSet::new();
    findings.retain(|finding| seen.insert(finding.message.clone()));
    findings
}

fn error(message: impl Into<String>, fix: impl Into<String>) -> Finding {
    Finding { severity: Severity::Error, message: message.into(), fix: fix.into() }
}

fn warning(message: impl Into<String>, fix: impl Into<String>) -> Finding {
    Finding { severity: Severity::Warning, ..error(message, fix) }
}

fn warning_of(snag: Snag) -> Finding {
    warning(snag.cause, snag.fix)
}
