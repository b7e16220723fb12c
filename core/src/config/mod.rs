//! Loads the plugin's config. An invalid team is disabled and reported, and the rest runs.

pub(crate) mod host;

use std::fmt;
use std::sync::LazyLock;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::json::is_too_deep;
use crate::limits::JSON_DEPTH;
use crate::protocol::{Origin, ToolDefinition};
use crate::shape::{Fitter, Writer, schema_of};
use crate::teams::{self, TeamSpec, Teams};

/// Troupe's settings.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it gives the schema; each section is read by its own feature")]
struct Sections {
    /// Teams of agents, by name.
    teams: Option<IndexMap<String, TeamSpec>>,
}

pub(crate) static SCHEMA: LazyLock<Value> = LazyLock::new(schema_of::<Sections>);

/// Gives the text of a file that the config names, or says why it cannot be read.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Result<String, String>;

/// A validated config.
#[derive(Default)]
pub struct Config {
    pub(crate) teams: Teams,
    problems: Vec<Problem>,
}

impl Config {
    /// Loads the plugin's config object, or a whole `openclaw.json`, which also supplies the roster
    /// of agents. Every member is taken to be ready for work.
    pub fn load(document: &Value, read_file: ReadFile<'_>) -> Self {
        let host = host::is_host_config(document).then_some(document);
        let settings = host.map_or(document, host::plugin_config);
        let mut problems = Vec::new();
        if is_too_deep(settings) {
            problems.push(Problem::error("", format!("Nested more than {JSON_DEPTH} levels deep.")));
            return Self { problems, ..Self::default() };
        }
        let mut fitter = Fitter { writer: Writer::Person, problems: &mut problems };
        let mut fitted = fitter.fit(settings.clone(), &SCHEMA, "").unwrap_or_default();
        let roster = host.map(host::agent_ids);
        let specs = fitted.get_mut("teams").map(Value::take);
        let teams = Teams::load(specs, roster.as_deref(), read_file, &mut problems);
        Self { teams, problems }
    }

    /// Loads the config of a running gateway. A team whose agents the host lacks, or has with other
    /// settings than the team declares, refuses to start until setup has run.
    pub fn load_live(host: &Value, read_file: ReadFile<'_>) -> Self {
        let mut config = Self::load(host, read_file);
        for team in &mut config.teams.valid {
            team.not_ready = crate::setup::obstacle(team, host);
        }
        config
    }

    /// Everything that is wrong or doubtful, with its path.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The names of the teams that are valid.
    pub fn team_names(&self) -> impl Iterator<Item = &str> {
        self.teams.valid.iter().map(|team| team.name.as_str())
    }

    /// The tools that an agent can use in a session.
    pub fn tools_for(&self, origin: &Origin) -> Vec<ToolDefinition> {
        teams::offered_tools(&self.teams, origin)
    }
}

/// A mistake in a config.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Problem {
    /// How much it matters.
    pub severity: Severity,
    /// Where it is, such as `teams.dev.members.alice.role`.
    pub path: String,
    /// What is wrong, and how to fix it.
    pub message: String,
}

/// How much a [`Problem`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// The team that holds it is disabled.
    Error,
    /// The team runs, but may not do what was meant.
    Warning,
}

impl Problem {
    pub(crate) fn error(path: &str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, path: path.to_owned(), message: message.into() }
    }

    pub(crate) fn warning(path: &str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(path, message) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}
