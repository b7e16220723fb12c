//! The repositories that teams may work in.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::validate::{Validator, command_problem, name_problem};
use super::{Projects, Team, Verify};
use crate::base::name::Name;
use crate::base::problem::{Problem, errors_within};
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::shape::join;
use crate::base::text::{list, quoted, suggest};
use crate::base::time::seconds_to_ms;
use crate::feature::{ConfigFiles, Findings};
use crate::protocol::git::{Furnishing, ProjectSettings};

/// Both commands start in a clean checkout, so they may have to build everything.
const TIMEOUT_SECONDS: u64 = 1800;
/// The entries in a project's `copy`.
const MOST_COPIED: usize = 100;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ProjectSpec {
    /// The top folder of a git repository. A relative path starts at the host's state folder, and `~` is the
    /// home folder. Required.
    path: Option<String>,
    /// The local branch that runs start from. Uncommitted changes are not included. Default: the branch that is
    /// checked out.
    base: Option<String>,
    /// A program and its arguments, which work must pass before it reaches the run's branch. It runs on a clean
    /// checkout of the merged work, with no shell and with only `PATH`, `HOME`, the locale and the like. The
    /// gateway's `PATH` may differ from your shell's. Default: work is merged untested.
    verify: Option<Vec<String>>,
    /// A program and its arguments that make a fresh checkout usable, such as `["npm", "ci"]`. It runs as
    /// `verify` does, in each new worktree and before each `verify`. What it makes is never committed.
    setup: Option<Vec<String>>,
    /// Files or folders that git ignores and that each worktree needs, such as `.env`. They are never
    /// committed. Patterns are not allowed.
    copy: Vec<String>,
    /// The seconds that `setup` and `verify` may each take. Default: 1800.
    #[schemars(range(min = 1))]
    timeout: Option<u64>,
}

#[derive(Clone)]
pub(crate) struct Project {
    pub name: Name,
    pub path: String,
    pub base: Option<String>,
    pub verify: Option<Verify>,
    pub furnishing: Furnishing,
}

impl Projects {
    /// `specs` has been fitted to the schema, and `problems` holds what that found.
    pub fn load(specs: Option<Value>, files: &dyn ConfigFiles, problems: &mut Vec<Problem>) -> Self {
        let parse = |specs| serde_json::from_value(specs).expect("the value was fitted to this type");
        let specs: IndexMap<String, ProjectSpec> = specs.map(parse).unwrap_or_default();
        let (mut projects, mut names) = (Self::default(), BTreeSet::new());
        for (key, spec) in specs {
            let (at, findings) = (join("projects", &key), &mut Findings::new(problems));
            name_problem(&key).into_iter().for_each(|problem| findings.error(&at, problem));
            if !names.insert(Name::new(&key)) {
                findings.error(&at, "Another project has this name, since case is ignored. Rename one.");
            }
            let project = Project::validate(&at, Name::new(&key), spec, files, findings);
            match errors_within(problems, &at) {
                None => projects.valid.push(project),
                Some(errors) => projects.broken.push((project.name, errors)),
            }
        }
        projects
    }

    fn find(&self, wanted: &str) -> std::result::Result<Project, String> {
        let name = Name::new(wanted);
        if let Some((name, errors)) = self.broken.iter().find(|(broken, _)| *broken == name) {
            return Err(format!("Project {name} has an error: {errors}"));
        }
        self.valid.iter().find(|project| project.name == name).cloned().ok_or_else(|| {
            let known = suggest(wanted, self.valid.iter().map(|project| project.name.as_str()));
            format!("There is no project {} under \"projects\". {known}", quoted(wanted))
        })
    }
}

impl Project {
    fn validate(
        at: &str,
        name: Name,
        spec: ProjectSpec,
        files: &dyn ConfigFiles,
        findings: &mut Findings<'_>,
    ) -> Self {
        let filled = |text: Option<String>| Some(text?.trim().to_owned()).filter(|text| !text.is_empty());
        let path = filled(spec.path).map(|path| files.locate(&path));
        if path.is_none() {
            findings.error(&join(at, "path"), "Required. Give the top folder of a git repository.");
        }
        for (key, command) in [("verify", &spec.verify), ("setup", &spec.setup)] {
            let problem = command.as_deref().and_then(command_problem);
            problem.into_iter().for_each(|problem| findings.error(&join(at, key), problem));
        }
        if spec.copy.len() > MOST_COPIED {
            findings.error(
                &join(at, "copy"),
                format!("It may have {MOST_COPIED} entries. Name a folder instead."),
            );
        }
        let copied = |(index, path): (usize, &String)| {
            findings.check(&format!("{at}.copy[{index}]"), path_in_repository(path))
        };
        let copy = spec.copy.iter().take(MOST_COPIED).enumerate().map(copied).collect();
        let timeout_ms = seconds_to_ms(spec.timeout.unwrap_or(TIMEOUT_SECONDS));
        Self {
            name,
            path: path.unwrap_or_default(),
            base: filled(spec.base),
            verify: spec.verify.map(|command| Verify { command, cwd: None, timeout_ms, on_host: None }),
            furnishing: Furnishing { copy, setup: spec.setup.unwrap_or_default(), timeout_ms },
        }
    }

    pub fn settings(&self) -> ProjectSettings {
        ProjectSettings {
            name: self.name.to_string(),
            path: self.path.clone(),
            base: self.base.clone(),
            verify: self.verify.as_ref().map(|verify| verify.command.clone()).unwrap_or_default(),
            furnishing: self.furnishing.clone(),
        }
    }
}

/// The path as git writes it.
fn path_in_repository(written: &str) -> std::result::Result<String, String> {
    if written.contains(['*', '?']) {
        return Err("Patterns are not read here. Name each file, or its folder.".to_owned());
    }
    let parts = Path::new(written.trim()).components().filter(|part| *part != Component::CurDir);
    let name = |part| match part {
        Component::Normal(name) if !name.eq_ignore_ascii_case(".git") && name != "~" => name.to_str(),
        _ => None,
    };
    let names = parts.map(name).collect::<Option<Vec<_>>>().filter(|names| !names.is_empty());
    names
        .map(|names| names.join("/"))
        .ok_or_else(|| "Give a path inside the repository, from its top folder, such as \".env\".".to_owned())
}

impl Validator<'_> {
    pub(super) fn projects(&mut self, names: &[String]) -> Vec<Project> {
        let Some(known) = self.projects else { return Vec::new() };
        let mut projects: Vec<Project> = Vec::new();
        for name in names {
            match known.find(name) {
                _ if self.has_seen_enough() => break,
                Ok(project) if projects.iter().any(|listed| listed.name == project.name) => {}
                Ok(project) => projects.push(project),
                Err(why) => self.error("projects", why),
            }
        }
        projects
    }

    /// Such a check would pass or fail on other files than the merged work.
    pub(super) fn refuse_check_outside_checkout(&mut self, team: &Team) {
        let leads_out = |part| !matches!(part, Component::Normal(_) | Component::CurDir);
        for (at, key, command) in team.workflow.commands().filter(|_| !team.projects.is_empty()) {
            if command.cwd.as_ref().is_some_and(|cwd| Path::new(cwd).components().any(leads_out)) {
                self.error(
                    &format!("{at}.{key}_cwd"),
                    format!(
                        "In a project, {key} runs in a checkout of the merged work. Give a folder inside the \
                         repository, from its top folder, or leave this out."
                    ),
                );
            }
        }
    }
}

impl Team {
    pub fn project(&self, name: &Name) -> Option<&Project> {
        self.projects.iter().find(|project| project.name == *name)
    }

    /// The project of a new run. None if the team has none. `argument` is how the caller names one.
    pub fn choose_project(&self, wanted: Option<&str>, argument: &str) -> Result<Option<&Project>> {
        let (team, names) = (&self.name, || self.projects.iter().map(|project| project.name.as_str()));
        match (wanted, &self.projects[..]) {
            (None, []) => Ok(None),
            (None, [only]) => Ok(Some(only)),
            (None, _) => refuse!(
                Invalid,
                "Team {team} has several projects. Name one as {argument}: {}.",
                list(names())
            ),
            (Some(_), []) => {
                refuse!(
                    NotFound,
                    "Team {team} has no project. Leave {argument} out, or have the owner list one in teams.{team}.projects."
                )
            }
            (Some(wanted), _) => self.project(&Name::new(wanted)).map(Some).ok_or_else(|| {
                let known = suggest(wanted, names());
                refusal!(
                    NotFound,
                    "Team {team} has no project {}. Give a name, and no path. {known}",
                    quoted(wanted)
                )
            }),
        }
    }
}
