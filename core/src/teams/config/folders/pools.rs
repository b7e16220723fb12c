//! What the host has for the tools, skills and providers that a Planck member names.

use std::cell::OnceCell;

use serde_json::Value;

use crate::base::text::{fold, is_longer_than, quoted};
use crate::feature::ConfigFiles;
use crate::protocol::tool_names;

/// Those that come with the host. A test compares both lists with the installed one.
const HOST_TOOLS: &str = include_str!("host_tools.txt");
const HOST_SKILLS: &str = include_str!("host_skills.txt");
const HOST_GROUPS: &str =
    "agents automation fs media memory messaging nodes openclaw plugins runtime sessions ui web";

/// The host looks this deep for a `SKILL.md`.
const SKILL_DEPTH: usize = 6;
const SKILL_FOLDERS: usize = 5000;

pub(super) enum Tool {
    Host(String),
    /// With a hint at the nearest known one.
    Unknown(String, String),
    /// Every member has a team tool for it.
    Team,
    Delegation,
    Spawning,
    NoEquivalent,
}

impl Tool {
    pub fn named(name: &str) -> Self {
        let name = fold(name);
        let is_in = |names: &str, name: &str| names.split_whitespace().any(|known| known == name);
        let is_group = name.strip_prefix("group:").is_some_and(|group| is_in(HOST_GROUPS, group));
        match name.as_str() {
            "bash" => Self::Host("exec".to_owned()),
            "ask_agent" | "call_agent" | "send_response" | "respond_agent" | "list_team" => Self::Team,
            "delegate_task" | "send_agent" => Self::Delegation,
            "spawn_agent" | "destroy_agent" | "interrupt_agent" => Self::Spawning,
            "list_models" | "load_skill" | "list_skills" => Self::NoEquivalent,
            _ if tool_names().any(|own| own == name) => Self::Team,
            _ if name == "*" || is_group || is_in(HOST_TOOLS, &name) => Self::Host(name),
            _ => {
                let mut known = HOST_TOOLS.split_whitespace().chain(["bash"]);
                let is_near = |known: &&str| {
                    !is_longer_than(&name, known.len() + 1) && strsim::damerau_levenshtein(known, &name) == 1
                };
                let near = known.find(is_near);
                Self::Unknown(name, near.map(|near| format!(" Did you mean \"{near}\"?")).unwrap_or_default())
            }
        }
    }
}

pub(super) struct Pools<'a> {
    host: &'a Value,
    files: &'a dyn ConfigFiles,
    /// Looked for only when a member names one.
    installed_skills: OnceCell<Vec<String>>,
}

impl<'a> Pools<'a> {
    pub fn new(host: Option<&'a Value>, files: &'a dyn ConfigFiles) -> Self {
        Self { host: host.unwrap_or(&Value::Null), files, installed_skills: OnceCell::new() }
    }

    /// The host's id for a provider, and a doubt that it has it.
    pub fn provider(&self, name: &str) -> (String, Option<String>) {
        let id = fold(name);
        let mut declared = self.host["models"]["providers"].as_object().into_iter().flatten();
        match id.as_str() {
            _ if declared.any(|(own, _)| fold(own) == id) => (id, None),
            "anthropic" | "openai" | "google" | "ollama" => (id, None),
            "llama_cpp" => ("llama-cpp".to_owned(), None),
            _ => {
                let why = "is neither one of Planck's providers nor in models.providers. It works only if the host has it built in.";
                (id, Some(format!("{} {why}", quoted(name))))
            }
        }
    }

    /// The skill's name as the host spells it.
    pub fn skill(&self, name: &str) -> Option<String> {
        let installed = self.installed_skills.get_or_init(|| self.find_skills());
        let mut known = installed.iter().map(String::as_str).chain(HOST_SKILLS.split_whitespace());
        let wanted = fold(name);
        known.find(|known| fold(known) == wanted).map(str::to_owned)
    }

    fn find_skills(&self) -> Vec<String> {
        let extra = self.host["skills"]["load"]["extraDirs"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        let mut folders: Vec<_> = ["skills", "~/.agents/skills"]
            .into_iter()
            .chain(extra)
            .map(|root| (root.to_owned(), 0))
            .collect();
        let (mut skills, mut next) = (Vec::new(), 0);
        while let Some((folder, depth)) = folders.get(next).filter(|_| next < SKILL_FOLDERS).cloned() {
            next += 1;
            if let Ok(text) = self.files.read(&format!("{folder}/SKILL.md")) {
                skills.extend(declared_name(&text).or(folder.rsplit('/').next()).map(str::to_owned));
            } else if depth < SKILL_DEPTH {
                let names = self.files.list(&folder).ok().flatten().unwrap_or_default();
                let shown = names.iter().filter(|name| !name.starts_with('.') && *name != "node_modules");
                folders.extend(shown.map(|name| (format!("{folder}/{name}"), depth + 1)));
            }
        }
        skills
    }
}

/// The `name` in a skill's front matter.
fn declared_name(text: &str) -> Option<&str> {
    let (front, _) = text.strip_prefix("---")?.split_once("\n---")?;
    front.lines().find_map(|line| Some(line.strip_prefix("name:")?.trim().trim_matches(['"', '\''])))
}
