//! Loads the plugin's config. An invalid team or section is disabled and reported, and the rest runs.

mod catalog;
mod files;
pub(crate) mod host;
mod section;

use std::fmt;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

pub(crate) use catalog::Catalog;
pub use files::{ConfigFiles, NoFiles};
pub(crate) use section::{Findings, Section, errors_within, is_within};

use crate::base::json::is_too_deep;
use crate::base::limits::{JSON_DEPTH, MISTAKES};
use crate::base::refusal::{Refusal, refuse};
use crate::base::shape::{FOUND, Fitter, Writer, schema_of};
use crate::base::text::list;
use crate::chat::Place;
use crate::engine::tools::Tools;
use crate::handoff::{self, Handoff, HandoffSpec};
use crate::openclaw::setup::{doubts_about_turns, obstacle_to_turns};
use crate::protocol::{Origin, ToolDefinition};
use crate::rooms::{Turns, TurnsSpec, hide_malformed_token};
use crate::switching::{Switching, SwitchingSpec};
use crate::teams::config::folders::{TeamDefinition, load_team_dirs};
use crate::teams::{self, TeamSpec, Teams};

/// Troupe's settings.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it gives the schema; each section is read by its own feature")]
struct Sections {
    /// Teams of agents, by name.
    teams: Option<IndexMap<String, TeamSpec>>,
    /// Folders whose subfolders each hold a team, as a TEAM.json. Relative to the host's state folder.
    #[schemars(rename = "teamDirs")]
    team_dirs: Option<Vec<String>>,
    /// Which agent answers a chat: /agent, and rules.
    switching: Option<SwitchingSpec>,
    /// Turn-taking between bots that share a room.
    turns: Option<TurnsSpec>,
    /// Hand-offs between bots. {} turns them on for all agents.
    handoff: Option<HandoffSpec>,
}

pub(crate) fn schema() -> Value {
    schema_of::<Sections>()
}

/// A validated config.
#[derive(Default)]
pub struct Config {
    pub(crate) teams: Teams,
    pub(crate) switching: Section<Switching>,
    pub(crate) turns: Section<Turns>,
    pub(crate) handoff: Section<Handoff>,
    pub(crate) catalog: Catalog,
    pub(crate) tools: Tools,
    problems: Vec<Problem>,
}

impl Config {
    /// Loads the plugin's config object, or a whole `openclaw.json`, which also supplies the agents
    /// and their bindings. Every member is taken to be ready for work.
    pub fn load(document: &Value, files: &dyn ConfigFiles) -> Self {
        let host = host::is_host_config(document).then_some(document);
        let settings = host.map_or(document, host::plugin_config);
        let mut problems = Vec::new();
        if is_too_deep(settings) {
            problems.push(Problem::error("", format!("Nested more than {JSON_DEPTH} levels deep.")));
            return Self::unread(document, problems);
        }
        let schema = schema();
        let sections = schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name);
        for name in sections.filter(|name| host.is_some_and(|host| host.get(name).is_some())) {
            let fix = "This file has keys of openclaw.json, such as \"agents\" or \"channels\". Take those out, or move this to plugins.entries.troupe.config.";
            problems.push(Problem::error(name, fix));
        }
        let mut includes = Vec::new();
        host::includes(document, "", &mut includes);
        let unread = "Only the host follows it, so what it names is left out here. `openclaw troupe doctor` checks the whole.";
        problems.extend(includes.iter().take(10).map(|path| Problem::warning(path, unread)));
        let mut settings = settings.clone();
        hide_malformed_token(&mut settings, &mut problems);
        let mut fitter = Fitter { writer: Writer::Person, problems: &mut problems };
        let mut fitted = fitter.fit(settings, &schema, "").unwrap_or_default();
        if fitter.has_given_up() {
            let words =
                format!("It has {MISTAKES} mistakes or more. The rest was not read, and none of it runs.");
            problems.push(Problem::error("", words));
            return Self::unread(document, problems);
        }
        let roster = host.map(host::agent_ids);
        let specs = fitted.get_mut("teams").map(Value::take);
        let mut teams = Teams::load(specs, roster.as_deref(), files, &mut problems);
        load_team_dirs(&fitted["teamDirs"], host, files, &mut teams, &mut problems);
        teams.is_partial = problems.iter().any(Problem::may_hide_teams);
        let mut catalog = Catalog::load(host);
        teams.introduce_agents(&catalog);
        let switching = Section::load("switching", &mut fitted, &mut problems, |spec, findings| {
            Switching::validate(spec, &mut catalog, findings)
        });
        let switching = switching.or_misspelt("switching", &problems);
        let turns = Section::load("turns", &mut fitted, &mut problems, |spec, findings| {
            Turns::validate(spec, &mut catalog, findings)
        });
        let handoff = Section::load("handoff", &mut fitted, &mut problems, |spec, findings| {
            Handoff::validate(spec, host, &mut catalog, files, findings)
        });
        Self { teams, switching, turns, handoff, catalog, tools: Tools::default(), problems }
    }

    /// Nothing runs, but no run is ended, and no chat reaches an agent that switching kept it from.
    fn unread(document: &Value, problems: Vec<Problem>) -> Self {
        let host = host::is_host_config(document).then_some(document);
        let switching = match host.map_or(document, host::plugin_config).get("switching") {
            Some(_) => Section::Disabled(problems.last().map(Problem::to_string).unwrap_or_default()),
            None => Section::Absent,
        };
        let teams = Teams { is_partial: true, ..Teams::default() };
        Self { teams, switching, catalog: Catalog::load(host), problems, ..Self::default() }
    }

    /// Loads the config of a running gateway. A team whose agents the host lacks, or has with other
    /// settings than the team declares, refuses to start until setup has run, and rooms take no
    /// turns while the host keeps Troupe from seeing their ends.
    #[doc(hidden)]
    pub fn load_live(host: &Value, files: &dyn ConfigFiles) -> Self {
        let mut config = Self::load(host, files);
        for team in &mut config.teams.valid {
            team.not_ready = crate::openclaw::setup::obstacle(team, host);
        }
        if config.turns.valid().is_some() {
            config
                .problems
                .extend(doubts_about_turns(host).into_iter().map(|why| Problem::warning("turns", why)));
            config.turns = obstacle_to_turns(host).map_or(config.turns, Section::Disabled);
        }
        config
    }

    /// Adds a team from a folder, or a dynamic one.
    ///
    /// # Errors
    /// There is a team with its name already.
    pub fn add_team(&mut self, team: &TeamDefinition) -> Result<(), Refusal> {
        if self.teams.knows(team.name()) {
            refuse!(Conflict, "There is a team named {} already.", team.name());
        }
        self.problems.extend(team.add_to(&mut self.teams, None));
        Ok(())
    }

    /// The config, unless an error has disabled part of it.
    ///
    /// # Errors
    /// Every error, a line for each.
    pub fn checked(self) -> Result<Self, Refusal> {
        let errors = self.problems.iter().filter(|problem| problem.severity == Severity::Error);
        match Vec::from_iter(errors.map(Problem::to_string)) {
            none if none.is_empty() => Ok(self),
            errors => refuse!(Config, "{}", errors.join("\n")),
        }
    }

    pub(crate) fn may_lack_sections(&self) -> bool {
        self.problems.iter().any(Problem::may_hide_sections)
    }

    /// Everything that is wrong or doubtful, with its path.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The names of the teams that are valid.
    pub fn team_names(&self) -> impl Iterator<Item = &str> {
        self.teams.valid.iter().map(|team| team.name.as_str())
    }

    /// What is configured and valid, in a sentence for each section.
    pub fn summary(&self) -> String {
        let teams = (!self.teams.valid.is_empty()).then(|| format!("Teams: {}.", list(self.team_names())));
        let sentences = [
            teams,
            self.switching.valid().map(Switching::summary),
            self.turns.valid().map(Turns::summary),
            self.handoff.valid().map(Handoff::summary),
        ];
        let sentences: Vec<_> = sentences.into_iter().flatten().collect();
        if sentences.is_empty() { "Nothing is configured.".to_owned() } else { sentences.join(" ") }
    }

    /// Whether a [`Request::Chat`](crate::Request::Chat) can have any other verdict than the host's own.
    #[doc(hidden)]
    pub fn watches_chats(&self) -> bool {
        !self.switching.is_absent() || self.turns.valid().is_some() || self.handoff.valid().is_some()
    }

    /// The agent that the host's bindings give a chat to, leaving out those that test a guild, a
    /// workspace, a role or the kind of chat. It is for harnesses, which have no host to ask.
    #[doc(hidden)]
    pub fn bound_agent(&self, origin: &Origin) -> &str {
        self.catalog.route(Place::of(origin).as_ref())
    }

    /// The tools that an agent can use in a session.
    pub fn tools_for(&self, origin: &Origin) -> Vec<ToolDefinition> {
        let mut tools = teams::offered_tools(self, origin);
        tools.extend(handoff::offered_tool(self, origin));
        tools
    }

    /// Puts a model's arguments in the form that the tool's schema asks for: a status in any letter
    /// case, null or "" for an omitted field, one string for a list, JSON sent as text. The engine does
    /// this itself, so it is for a host that checks arguments against the schema first.
    ///
    /// # Errors
    /// The tool is unknown, or the arguments cannot be made to fit.
    #[doc(hidden)]
    pub fn normalize_arguments(&self, tool: &str, args: Value) -> Result<Value, Refusal> {
        self.tools.normalize(tool, args)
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
    /// The team or section that holds it is disabled.
    Error,
    /// It runs, but may not do what was meant.
    Warning,
}

impl Problem {
    pub(crate) fn error(path: &str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, path: path.to_owned(), message: message.into() }
    }

    /// A value in the wrong place may be a secret, and its path is enough to find it.
    pub(crate) fn without_value(&self) -> Self {
        let wanted = self.message.split_once(FOUND).map(|(wanted, _)| format!("{wanted}."));
        Self { message: wanted.unwrap_or_else(|| self.message.clone()), ..self.clone() }
    }

    /// Whether it is an error in the config as a whole, or in a key that may be a section's, misspelled.
    fn may_hide_sections(&self) -> bool {
        let is_known = ["teams", "teamDirs", "switching", "turns", "handoff"].contains(&&*self.path);
        self.severity == Severity::Error && !is_known && !self.path.contains(['.', '['])
    }

    fn may_hide_teams(&self) -> bool {
        let is_about_all = self.path == "teams" || is_within(&self.path, "teamDirs");
        self.may_hide_sections() || (self.severity == Severity::Error && is_about_all)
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
