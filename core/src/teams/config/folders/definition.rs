//! A team that is declared outside the config's `teams`.

use serde_json::{Map, Value, json};

use super::agent_spec::{AgentSpec, ORCHESTRATOR};
use super::member::Translator;
use super::pools::Pools;
use crate::base::limits::MEMBERS;
use crate::base::name::Name;
use crate::base::problem::{Problem, Severity};
use crate::base::refusal::{Refusal, refuse};
use crate::base::shape::join;
use crate::feature::NoFiles;
use crate::teams::config::{Team, Teams};

/// Where a [`TeamDefinition`] came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TeamSource {
    /// A folder with a `TEAM.json`.
    Filesystem,
    /// An orchestrator that starts alone and spawns its workers.
    Dynamic,
}

/// A valid team, from a folder or from an orchestrator's spec. [`Config::add_team`](crate::Config::add_team) runs it.
#[derive(Debug, Clone)]
pub struct TeamDefinition {
    pub(super) name: String,
    pub(super) folder: Option<String>,
    /// What its problems are reported against.
    pub(super) file: String,
    pub(super) members: Vec<AgentSpec>,
    /// The team as it would stand under `teams`. Null if it could not be read.
    pub(super) spec: Value,
    /// What reading and translating it found, with paths within the file.
    pub(super) problems: Vec<Problem>,
    warnings: Vec<Problem>,
}

impl TeamDefinition {
    /// Builds a team whose orchestrator starts alone, and may grow it to `max_members`, itself included.
    ///
    /// # Errors
    /// The name, the spec or the number is invalid.
    pub fn dynamic(name: &str, orchestrator: AgentSpec, max_members: usize) -> Result<Self, Refusal> {
        if !(2..=MEMBERS).contains(&max_members) {
            refuse!(Invalid, "max_members must be from 2 to {MEMBERS}.");
        }
        let description =
            orchestrator.description.as_deref().unwrap_or("Spawns the workers that a goal needs");
        let settings = json!({ "description": description, "dynamic": { "max_members": max_members } });
        let mut team = Self::empty(name, None, name);
        team.members.push(orchestrator);
        team.translate(settings, &Pools::new(None, &NoFiles));
        team.checked()
    }

    /// Where it came from.
    pub fn source(&self) -> TeamSource {
        if self.folder.is_some() { TeamSource::Filesystem } else { TeamSource::Dynamic }
    }

    /// The name that runs are started with: its alias, if it has one.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its folder's name. A dynamic team has none.
    pub fn alias(&self) -> Option<&str> {
        self.folder.as_ref().map(|_| self.name())
    }

    /// Its folder's full path. A dynamic team has none.
    pub fn folder(&self) -> Option<&str> {
        self.folder.as_deref()
    }

    /// The members that every run starts with.
    pub fn members(&self) -> &[AgentSpec] {
        &self.members
    }

    /// What could not be resolved against the host, or has no equivalent there.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    pub(super) fn empty(name: &str, folder: Option<String>, file: &str) -> Self {
        let (members, spec, problems, warnings) = Default::default();
        Self { name: name.to_owned(), folder, file: file.to_owned(), members, spec, problems, warnings }
    }

    /// Joins the members to the team's other `settings`.
    pub(super) fn translate(&mut self, mut settings: Value, pools: &Pools<'_>) {
        let is_dynamic = !settings["dynamic"].is_null();
        let mut translator = Translator { pools, is_dynamic, problems: &mut self.problems };
        let (members, orchestrator): (Map<_, _>, _) = translator.members(&self.members);
        (settings["coordination"], settings["orchestrator"]) = (ORCHESTRATOR.into(), orchestrator.into());
        settings["members"] = members.into();
        self.spec = settings;
    }

    pub(super) fn checked(mut self) -> Result<Self, Refusal> {
        let problems = self.add_to(&mut Teams::default(), None);
        let errors = problems.iter().filter(|problem| problem.severity == Severity::Error);
        let errors: Vec<_> = errors.map(Problem::to_string).collect();
        if !errors.is_empty() {
            refuse!(Config, "{}", errors.join("\n"));
        }
        self.warnings = problems;
        Ok(self)
    }

    /// Validates it as any team is, and adds it, as disabled if it has errors. Gives its problems.
    pub(crate) fn add_to(&self, teams: &mut Teams, roster: Option<&[String]>) -> Vec<Problem> {
        let mut problems = self.problems.clone();
        let is_error = |problem: &Problem| problem.severity == Severity::Error;
        let mut valid = Vec::new();
        // After an error, members are missing from the spec, and would be reported once more for that.
        if !problems.iter().any(is_error) {
            let mut found = Vec::new();
            let known = (roster, teams.projects.as_ref());
            valid = Teams::load(Some(json!({ &self.name: self.spec })), known, &NoFiles, &mut found).valid;
            let found =
                found.into_iter().map(|problem| Problem { path: self.field_at(&problem.path), ..problem });
            problems.extend(found);
        }
        for problem in &mut problems {
            problem.path = [&*self.file, &problem.path].join(": ").trim_end_matches(": ").to_owned();
        }
        if valid.is_empty() {
            let errors: Vec<_> =
                problems.iter().filter(|p| is_error(p)).take(5).map(Problem::to_string).collect();
            teams.disabled.push((Name::new(&self.name), errors.join(" ")));
        }
        teams.valid.extend(valid.into_iter().map(|team| Team { file: Some(self.file.clone()), ..team }));
        problems
    }

    /// The field of `TEAM.json` that a path below `teams` came from.
    fn field_at(&self, path: &str) -> String {
        let path = path.strip_prefix(&join("teams", &self.name)).unwrap_or(path).trim_start_matches('.');
        let names =
            self.spec["members"].as_object().into_iter().flatten().map(|(name, _)| join("members", name));
        let field = names.enumerate().find_map(|(index, member)| match path.strip_prefix(&member)? {
            "" => Some(format!("members[{index}].name")),
            ".role" => Some(format!("members[{index}].system_prompt")),
            _ => None,
        });
        field.unwrap_or_else(|| path.to_owned())
    }
}
