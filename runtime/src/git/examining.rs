//! Checks a project's settings against the machine, for `check` and `doctor`. It runs none of the project's
//! commands.

use std::path::{Path, PathBuf};

use serde::Serialize;
use troupe_core::Severity;
use troupe_core::git::ProjectSettings;

use super::command::Runner;
use super::fault::Result;
use super::repository::Repository;
use crate::files::read_file;

/// Variables that give every checkout the same build folder.
const SHARED_BUILD_VARIABLES: [&str; 3] =
    ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "UV_PROJECT_ENVIRONMENT"];

/// Something that is wrong or doubtful about a project.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The key of the config, such as `projects.app.base`.
    pub path: String,
    /// An error keeps every run from working.
    pub severity: Severity,
    /// What it is, and what to do.
    pub message: String,
}

struct Examination<'p> {
    project: &'p ProjectSettings,
    repository: Repository,
    findings: Vec<Finding>,
}

pub(super) fn examine(runner: Runner, project: &ProjectSettings) -> Vec<Finding> {
    let repository = Repository { path: project.path.clone().into(), runner };
    let mut examination = Examination { project, repository, findings: Vec::new() };
    let repository = &examination.repository;
    let is_usable = repository.require_top_folder().and_then(|()| repository.require_recent_git());
    if examination.require("path", is_usable).is_some() {
        let key = if project.base.is_some() { "base" } else { "path" };
        let base = examination.require(key, examination.repository.base(project.base.as_deref()));
        examination.require("path", examination.repository.require_identity());
        if let Some((_, commit)) = base {
            examination.commands(&commit);
            examination.copies(&commit);
        }
        examination.shared_build_folders();
        examination.installed_python_package();
    }
    examination.findings
}

impl Examination<'_> {
    fn note(&mut self, severity: Severity, key: &str, message: String) {
        self.findings.push(Finding {
            path: format!("projects.{}.{key}", self.project.name),
            severity,
            message,
        });
    }

    fn require<T>(&mut self, key: &str, checked: Result<T>) -> Option<T> {
        checked
            .map_err(|fault| self.note(Severity::Error, key, format!("No run can start, because {fault}.")))
            .ok()
    }

    /// None if the commit does not have it.
    fn mode_of(&self, commit: &str, path: &str) -> Option<String> {
        let entry = self.repository.git(&["ls-tree", commit, "--", &format!("./{path}")]).text().ok()?;
        entry.split_once(' ').map(|(mode, _)| mode.to_owned())
    }

    fn commands(&mut self, commit: &str) {
        let ProjectSettings { verify, furnishing, .. } = self.project;
        if verify.is_empty() {
            self.note(
                Severity::Warning,
                "verify",
                "It is not set, so work is merged untested. Give the project's test command.".into(),
            );
        }
        for (key, program) in [("verify", verify.first()), ("setup", furnishing.setup.first())] {
            let Some(program) = program else { continue };
            let is_copied = furnishing
                .copy
                .iter()
                .any(|copied| Path::new(program.trim_start_matches("./")).starts_with(copied));
            let may_come_later = is_copied || (key == "verify" && !furnishing.setup.is_empty());
            let problem = match Path::new(program) {
                path if path.is_absolute() => (!path.is_file()).then_some("does not exist"),
                _ if !program.contains('/') => (!self.is_on_path(program)).then_some("is not on the PATH"),
                _ if may_come_later => None,
                _ => match self.mode_of(commit, program).as_deref() {
                    None => Some("is not committed, so no worktree has it"),
                    Some("100644") if cfg!(unix) => {
                        Some("is not committed as a program. Run chmod +x on it, and commit")
                    }
                    Some(_) => None,
                },
            };
            if let Some(problem) = problem {
                self.note(Severity::Error, key, format!("{program} {problem}."));
            }
        }
    }

    fn is_on_path(&self, program: &str) -> bool {
        let endings: &[&str] = if cfg!(windows) { &["", ".exe", ".cmd", ".bat"] } else { &[""] };
        let mut folders = std::env::split_paths(self.repository.runner.variable("PATH").unwrap_or_default());
        folders.any(|folder| endings.iter().any(|ending| folder.join(format!("{program}{ending}")).is_file()))
    }

    fn copies(&mut self, commit: &str) {
        for (index, path) in self.project.furnishing.copy.iter().enumerate() {
            let doubt = if self.mode_of(commit, path).is_some() {
                "is tracked by git, so worktrees get the committed version. Name only ignored files"
            } else if self.repository.path.join(path).join("pyvenv.cfg").exists() {
                "is a Python environment, whose copy would still use your checkout. Have setup make one instead"
            } else if !self.repository.path.join(path).exists() {
                "is not in the repository's folder, so there is nothing to copy"
            } else {
                continue;
            };
            self.note(Severity::Warning, &format!("copy[{index}]"), format!("{path} {doubt}."));
        }
    }

    /// With its package under `src/`, Python finds the one that is installed, which is the owner's.
    fn installed_python_package(&mut self) {
        let ProjectSettings { verify, furnishing, .. } = self.project;
        let uses_own_python =
            verify.first().is_some_and(|program| program == "pytest" || program.starts_with("python"));
        if uses_own_python && furnishing.setup.is_empty() && self.repository.path.join("src").is_dir() {
            let message = "If your package is installed, this tests that and not the team's work. Put \"env\", \"PYTHONPATH=src\" first.";
            self.note(Severity::Warning, "verify", message.to_owned());
        }
    }

    fn shared_build_folders(&mut self) {
        let runner = &self.repository.runner;
        let set = SHARED_BUILD_VARIABLES
            .into_iter()
            .filter(|name| runner.variable(name).is_some_and(|it| Path::new(it).is_absolute()));
        let mut doubts = Vec::from_iter(set.map(|name| {
            format!("{name} is set. Setup and verify do not get it, but members' own commands may, and would then test each other's builds. Unset it for the gateway.")
        }));
        let folders = [Some(self.repository.path.clone()), runner.variable("HOME").map(PathBuf::from)];
        let files = folders
            .into_iter()
            .flatten()
            .flat_map(|folder| [".cargo/config.toml", ".cargo/config"].map(|file| folder.join(file)));
        let is_rust = self.repository.path.join("Cargo.toml").exists();
        for file in files.filter(|_| is_rust) {
            let is_at_home = !file.starts_with(&self.repository.path);
            let shares = |line: &str| {
                let value = line
                    .split_once('=')
                    .filter(|(key, _)| key.trim().ends_with("target-dir") && !key.contains('#'));
                value.is_some_and(|(_, value)| {
                    is_at_home
                        || value.contains("..")
                        || value.trim().get(1..).is_some_and(|it| Path::new(it).is_absolute())
                })
            };
            if read_file(&file).is_ok_and(|text| text.lines().any(shares)) {
                doubts.push(format!(
                    "{} gives every worktree the same target-dir, so verify may test another task's build. Add \"--target-dir\", \"target\" to the command.",
                    file.display()
                ));
            }
        }
        doubts.into_iter().for_each(|doubt| self.note(Severity::Warning, "verify", doubt));
    }
}
