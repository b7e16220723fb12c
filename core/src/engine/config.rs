//! Loads the plugin's config. An invalid team or section is disabled and reported, and the rest runs.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde_json::Value;

use super::retention::{Retention, RetentionSpec};
use super::tools::all_tools;
use crate::base::json::is_too_deep;
use crate::base::limits::{JSON_DEPTH, MISTAKES};
use crate::base::problem::{Problem, Severity, is_within};
use crate::base::refusal::{Refusal, refuse};
use crate::base::shape::{Fitter, Writer, schema_of};
use crate::base::text::list;
use crate::base::time::Timestamp;
use crate::chat::Place;
use crate::chat::host::{self, Catalog, Platforms};
use crate::chat::rights::Rights;
use crate::feature::tools::Tools;
use crate::feature::{ConfigFiles, Section};
use crate::handoff::{self, Handoff, HandoffSpec};
use crate::protocol::git::ProjectSettings;
use crate::protocol::{Origin, ToolDefinition};
use crate::rooms::{Turns, TurnsSpec, hide_malformed_token};
use crate::switching::{self, Switching, SwitchingSpec};
use crate::teams::config::folders::{TeamDefinition, load_team_dirs};
use crate::teams::config::schedules::{ScheduleSpec, Surroundings};
use crate::teams::config::{
    GatewayBudget, GatewayBudgetSpec, Models, Project, ProjectSpec, Projects, Schedules,
};
use crate::teams::{self, TeamSpec, Teams};

/// Troupe's config is the object at `plugins.entries.troupe.config` in `openclaw.json`. A section that is
/// absent does nothing, and `troupe check` validates a config without a gateway.
///
/// - All errors are reported together, each with its path. A team or a section that has an error is disabled,
///   and the rest keeps running. Its runs and hand-offs stand still until the error is fixed. The gateway's log
///   says why, and so do `/team list` for a team and `/agent` for `switching`.
/// - An unknown key is an error. Keys that start with `_`, `$` or `//` are comments.
/// - A name may be in any script, with up to 100 characters and none of `/ \ : * ? " < > |`. Names and choices
///   are matched without regard to case.
/// - A single value may stand for a list of one, and `null` for an absent key. Inside a list, or in place of an
///   agent's list in `switching.allow`, `null` is an error.
/// - A list of skills, tools, agents or senders may be one text with commas, such as `"react, css"`. Keywords
///   and commands are never split.
/// - A file that Troupe reads itself, such as a role or a `TEAM.json`, must be UTF-8, or UTF-16 with a
///   byte-order mark. It may have any line ending, and a config file may be JSON5.
#[derive(JsonSchema)]
#[schemars(description = "Troupe's settings.")]
#[expect(dead_code, reason = "it gives the schema; each section is read by its own feature")]
struct Sections {
    /// The teams of agents, by name.
    teams: Option<IndexMap<String, TeamSpec>>,
    /// Folders in which each subfolder that holds a `TEAM.json` is a team, named after that subfolder. A folder
    /// that holds a `TEAM.json` itself is that one team. Relative paths start at the host's state folder. A
    /// `TEAM.json` grants tools and can name commands, so list only folders that you trust.
    #[schemars(rename = "teamDirs")]
    team_dirs: Option<Vec<String>>,
    /// The git repositories that teams may work in, by name. They need git 2.29 or later.
    projects: Option<IndexMap<String, ProjectSpec>>,
    /// Runs that start by the clock, by name. A scheduled run has the owner's rights, so a team's `requesters`
    /// does not apply to it.
    schedules: Option<IndexMap<String, ScheduleSpec>>,
    /// What all teams together may spend. An error here stops every team until it is fixed, since it could
    /// otherwise mean no limit.
    budget: Option<GatewayBudgetSpec>,
    /// Deletes old runs and hand-offs once an hour. Memory, monthly costs, branches and workspaces stay.
    /// Default: nothing is deleted.
    retention: Option<RetentionSpec>,
    /// Lets another agent answer a chat, by `/agent` or by rules. `{}` turns it on with no rules.
    switching: Option<SwitchingSpec>,
    /// Has the bots that share a group chat take turns. Run `openclaw troupe setup` after you add it.
    turns: Option<TurnsSpec>,
    /// Lets bots hand work to each other. `{}` turns it on for all agents. Run `openclaw troupe setup` after
    /// you add it.
    handoff: Option<HandoffSpec>,
}

pub(crate) fn schema() -> Value {
    schema_of::<Sections>()
}

/// A validated config.
pub struct Config {
    pub(crate) teams: Teams,
    pub(crate) switching: Section<Switching>,
    pub(crate) turns: Section<Turns>,
    pub(crate) handoff: Section<Handoff>,
    pub(super) retention: Section<Retention>,
    pub(crate) catalog: Catalog,
    pub(crate) rights: Rights,
    pub(crate) platforms: Platforms,
    pub(crate) tools: Tools,
    pub(crate) problems: Vec<Problem>,
    may_lack_sections: bool,
}

impl Default for Config {
    fn default() -> Self {
        let (teams, switching, turns, handoff, retention, catalog, rights, problems) = Default::default();
        let tools = all_tools();
        Self {
            teams,
            switching,
            turns,
            handoff,
            retention,
            catalog,
            rights,
            platforms: Platforms::default(),
            tools,
            problems,
            may_lack_sections: false,
        }
    }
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
        let projects = Projects::load(fitted.get_mut("projects").map(Value::take), files, &mut problems);
        let mut teams = Teams::load(specs, (roster.as_deref(), Some(&projects)), files, &mut problems);
        teams.projects = Some(projects);
        load_team_dirs(&fitted["teamDirs"], host, files, &mut teams, &mut problems);
        teams.is_partial = problems.iter().any(may_hide_teams);
        let mut catalog = Catalog::load(host);
        teams.introduce_agents(&catalog);
        teams.models = Models::load(host, &catalog);
        load_budget(&mut fitted, host, &mut teams, &mut problems);
        let around = Surroundings { teams: &teams, host, catalog: &catalog, files };
        teams.schedules =
            Schedules::load(fitted.get_mut("schedules").map(Value::take), around, &mut problems);
        teams.schedules.is_partial = problems.iter().any(may_hide_schedules);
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
        let retention = Section::load("retention", &mut fitted, &mut problems, Retention::validate);
        Self { teams, switching, turns, handoff, retention, catalog, problems, ..Self::default() }
            .completed(host)
    }

    /// Nothing runs, but no run is ended, and no chat reaches an agent that switching kept it from.
    fn unread(document: &Value, problems: Vec<Problem>) -> Self {
        let host = host::is_host_config(document).then_some(document);
        let switching = match host.map_or(document, host::plugin_config).get("switching") {
            Some(_) => Section::Disabled(problems.last().map(Problem::to_string).unwrap_or_default()),
            None => Section::Absent,
        };
        let schedules = Schedules { is_partial: true, ..Schedules::default() };
        let teams = Teams { is_partial: true, schedules, ..Teams::default() };
        Self { teams, switching, catalog: Catalog::load(host), problems, ..Self::default() }.completed(host)
    }

    /// Works out what follows from the sections and their problems.
    fn completed(mut self, host: Option<&Value>) -> Self {
        self.rights = Rights::load(host);
        self.platforms = Platforms::load(host);
        self.rights.allow_lists = switching::allow_lists(&self.switching);
        self.may_lack_sections = self.problems.iter().any(may_hide_sections);
        self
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
        self.teams.enforce_budget_errors();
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

    /// Everything that is wrong or doubtful, with its path.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The names of the teams that are valid.
    pub fn team_names(&self) -> impl Iterator<Item = &str> {
        self.teams.valid.iter().map(|team| team.name.as_str())
    }

    /// A Mermaid flowchart of the stages of each valid team that has a template, with the team's name.
    pub fn graphs(&self) -> impl Iterator<Item = (&str, String)> {
        self.teams.valid.iter().filter_map(|team| Some((team.name.as_str(), team.mermaid()?)))
    }

    /// A line for each valid schedule, with its next three times.
    pub fn next_times(&self, now: Timestamp) -> impl Iterator<Item = String> {
        self.teams.schedules.valid.values().map(move |schedule| {
            let (times, zone) = (&schedule.times, &schedule.times.zone);
            let next = list(times.after(now).take(3).map(|time| zone.show(time)));
            format!("Schedule {} ({} in {}): {next}", schedule.name, times.written, zone.name())
        })
    }

    /// The projects that are valid as written.
    #[doc(hidden)]
    pub fn projects(&self) -> Vec<ProjectSettings> {
        self.teams.projects.iter().flat_map(|projects| &projects.valid).map(Project::settings).collect()
    }

    /// What is configured and valid, in a sentence for each section.
    pub fn summary(&self) -> String {
        let teams = (!self.teams.valid.is_empty()).then(|| format!("Teams: {}.", list(self.team_names())));
        let projects = Vec::from_iter(self.projects().into_iter().map(|project| project.name));
        let schedules = &self.teams.schedules.valid;
        let sentences = [
            teams,
            (!projects.is_empty()).then(|| format!("Projects: {}.", list(&projects))),
            (!schedules.is_empty()).then(|| format!("Schedules: {}.", list(schedules.keys()))),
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
        let mut tools = teams::offered_tools(self.for_teams(), origin);
        tools.extend(handoff::offered_tool(self.for_handoff(), origin));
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

/// What each feature sees of it.
impl Config {
    pub(crate) fn for_teams(&self) -> teams::Settings<'_> {
        let Self { teams, rights, platforms, tools, problems, .. } = self;
        teams::Settings { teams, rights, platforms, tools, problems }
    }

    pub(crate) fn for_switching(&self) -> switching::Settings<'_> {
        let Self { switching, catalog, rights, .. } = self;
        switching::Settings { switching, catalog, rights }
    }

    pub(crate) fn for_handoff(&self) -> handoff::Settings<'_> {
        let Self { handoff, catalog, rights, tools, .. } = self;
        handoff::Settings { handoff, may_be_hidden: self.may_lack_sections, catalog, rights, tools }
    }
}

fn load_budget(fitted: &mut Value, host: Option<&Value>, teams: &mut Teams, problems: &mut Vec<Problem>) {
    let budget = Section::load("budget", fitted, problems, |spec, findings| {
        GatewayBudget::validate(spec, host, findings)
    });
    teams.budget = GatewayBudget::unlimited(host);
    match budget.or_misspelt("budget", problems) {
        Section::Valid(budget) => teams.budget = budget,
        Section::Disabled(errors) => teams.budget_errors = Some(errors),
        Section::Absent => {}
    }
    teams.enforce_budget_errors();
}

/// Whether it is an error in the config as a whole, or in a key that may be a section's, misspelled.
fn may_hide_sections(problem: &Problem) -> bool {
    let is_known = [
        "teams",
        "teamDirs",
        "projects",
        "schedules",
        "budget",
        "retention",
        "switching",
        "turns",
        "handoff",
    ]
    .contains(&&*problem.path);
    problem.severity == Severity::Error && !is_known && !problem.path.contains(['.', '['])
}

fn may_hide_teams(problem: &Problem) -> bool {
    let is_about_all = problem.path == "teams" || is_within(&problem.path, "teamDirs");
    may_hide_sections(problem) || (problem.severity == Severity::Error && is_about_all)
}

fn may_hide_schedules(problem: &Problem) -> bool {
    may_hide_sections(problem) || (problem.severity == Severity::Error && problem.path == "schedules")
}
