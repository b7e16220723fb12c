//! Gives a starter's teams a repository to work in, and finds the members who could not.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Snag;
use super::edits::{Edit, at};
use super::paths::{agent_path, own_setting};
use crate::base::name::Name;
use crate::chat::rights::{Policy, Seat};
use crate::engine::config::Config;
use crate::teams::{Member, Team};

/// Leaves room for a number.
const STEM_CHARS: usize = 60;
/// The host drops these keys from its config.
const RESERVED: [&str; 2] = ["constructor", "prototype"];

/// A repository for a starter's teams.
#[derive(Debug, Deserialize)]
pub struct Repository {
    /// Its top folder, with no link in the path.
    path: String,
    verify: Vec<String>,
    setup: Vec<String>,
    /// The operator named it, so a team that is there already gets it too.
    #[serde(default)]
    pub(super) is_named: bool,
}

/// The project that a starter's teams work in.
#[derive(Debug, Serialize)]
pub struct StarterProject {
    name: String,
    /// False if the config had a project for that repository, which stays as it is.
    is_new: bool,
}

impl Repository {
    /// Adds the project unless `config` has it, and lists it in `teams`, which are keys of Troupe's `teams`.
    pub(super) fn add(&self, teams: &[String], config: &Config, host: &mut Value) -> StarterProject {
        let known = config.projects().into_iter().find(|project| project.path == self.path);
        let is_new = known.is_none();
        let name = known.map_or_else(|| self.free_name(config), |project| project.name);
        let mut set = |keys: &[&str], value, appended| {
            let path = own_setting(&[&["config"], keys].concat());
            Edit::towards(host, path, value, appended).into_iter().for_each(|edit| edit.apply(host));
        };
        if is_new {
            set(&["projects", &name], self.settings(), false);
        }
        let has_it = |team: &Team| team.project(&Name::new(&name)).is_some();
        for team in teams.iter().filter(|team| !config.teams.get(&Name::new(team)).is_some_and(has_it)) {
            set(&["teams", team, "projects"], json!(name), true);
        }
        StarterProject { name, is_new }
    }

    fn settings(&self) -> Value {
        let mut settings = json!({ "path": self.path });
        for (key, command) in [("setup", &self.setup), ("verify", &self.verify)] {
            if !command.is_empty() {
                settings[key] = json!(command);
            }
        }
        settings
    }

    /// It needs no quotes in a shell, or in a path of `openclaw config set`.
    fn free_name(&self, config: &Config) -> String {
        let folder = self.path.rsplit(['/', '\\']).next().unwrap_or_default();
        let words = folder.split(|c: char| c.is_whitespace() || c.is_control() || c.is_ascii_punctuation());
        let joined = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        let stem =
            if joined.is_empty() { "project".to_owned() } else { joined.chars().take(STEM_CHARS).collect() };
        let names = config.projects().into_iter().map(|project| Name::new(&project.name));
        let taken = Vec::from_iter(names.chain(RESERVED.map(Name::new)));
        let (mut name, mut number) = (stem.clone(), 1);
        while taken.contains(&Name::new(&name)) {
            number += 1;
            name = format!("{stem}-{number}");
        }
        name
    }
}

/// The key under which Troupe's `teams` has this team. None for one from a folder.
pub(super) fn key_of(team: &str, host: &Value) -> Option<String> {
    let written = at(host, &own_setting(&["config", "teams"])).as_object()?;
    written.keys().find(|key| Name::new(key) == Name::new(team)).cloned()
}

/// The host gives a sandboxed turn no folder but its agent's workspace.
pub(crate) fn sandboxed_in_projects<'a>(
    config: &'a Config,
    host: &'a Value,
) -> impl Iterator<Item = Snag> + 'a {
    let is_sandboxed = |member: &&Member| {
        member.cli().is_none()
            && !member.is_bare()
            && Policy::of(host, &member.agent).is_sandboxed(Seat::Subagent)
    };
    let snag = |team: &Team, member: &Member| {
        let mode = agent_path(host, &member.agent, &["sandbox", "mode"]).join(".");
        Snag::new(
            format!(
                "{}/{} is sandboxed, so it cannot work in a project's worktrees.",
                team.name, member.name
            ),
            format!(
                "Run `openclaw config set {mode} off`, which lets it use its tools on the gateway's machine, or \
                 remove the team's \"projects\"."
            ),
        )
    };
    let teams = config.teams.valid.iter().filter(|team| !team.projects.is_empty());
    teams.flat_map(move |team| team.members.iter().filter(is_sandboxed).map(move |member| snag(team, member)))
}
