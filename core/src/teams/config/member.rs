//! Validates one member: its role, who plays it, and how its turns go.

use super::agent_id::agent_id;
use super::spec::{HandIn, MemberSpec, ModelSpec, ToolChoice, ToolsSpec};
use super::validate::{Validator, require_text_ending};
use super::{Manner, Member, Player};
use crate::base::limits::TEXT_BYTES;
use crate::base::name::Name;
use crate::base::reading::{FrontMatter, choice_key};
use crate::base::shape::join;
use crate::base::text::{fold, list, quoted};
use crate::chat::host::{is_generated_agent, pattern_covers};
use crate::protocol::TOOL_NAMES;

/// Keys of a role's front matter that limit or choose something in other products, and do not here.
const UNAPPLIED_KEYS: [&str; 4] = ["tools", "allowedtools", "disallowedtools", "model"];

impl Validator<'_> {
    pub(super) fn member(&mut self, at: &str, team: &Name, name: Name, spec: MemberSpec) -> Member {
        let text = self.role(at, &spec).unwrap_or_else(|| name.to_string());
        let (role, summary) = self.split_front_matter(at, &spec, text);
        if spec.cli.is_none() && spec.cli_options.is_some() {
            self.warn(&join(at, "cli_options"), "Ignored, because the member has no cli.");
        }
        let mut fallbacks = spec.model.iter().flat_map(|model| model.fallbacks.iter().flatten());
        if fallbacks.any(|name| name.trim().is_empty()) {
            self.error(
                &format!("{at}.model.fallbacks"),
                "One of the models has no name. For none, write [].",
            );
        }
        let manner = match (&spec.tools, spec.hand_in) {
            (ToolChoice::None, _) => {
                self.refuse_keys_that_need_tools(at, &spec);
                Manner::Bare
            }
            (ToolChoice::Lists(lists), hand_in) => {
                self.tool_lists(at, lists);
                if hand_in == Some(HandIn::Reply) { Manner::Replies } else { Manner::Calls }
            }
        };
        let (agent, player) = if let Some(agent) = &spec.agent {
            (self.existing_agent(at, agent, &spec), Player::Existing)
        } else if let Some(kind) = spec.cli {
            (agent_id(team, &name), Player::Cli(self.cli(at, (team, &name), kind, &spec)))
        } else {
            let (tools, host_skills) = match spec.tools {
                ToolChoice::Lists(lists) => (lists, spec.host_skills),
                // The agent only holds the model, but whatever else reaches it should find it as bare.
                ToolChoice::None => {
                    (ToolsSpec { allow: Some(Vec::new()), deny: Vec::new() }, Some(Vec::new()))
                }
            };
            let ModelSpec { primary: model, fallbacks } = spec.model.unwrap_or_default();
            (agent_id(team, &name), Player::Generated { model, fallbacks, tools, host_skills })
        };
        Member {
            name,
            role: role.into(),
            summary: summary.map(Into::into),
            agent_names: Vec::new(),
            agent,
            player,
            manner,
            skills: spec.skills.into_iter().map(Name::from).collect(),
            can_delegate: spec.can_delegate,
            max_parallel: spec.max_parallel.unwrap_or(1) as usize,
            looks_at_files: false,
            spawning: None,
        }
    }

    fn tool_lists(&mut self, at: &str, lists: &ToolsSpec) {
        for pattern in &lists.deny {
            if TOOL_NAMES.iter().any(|tool| pattern_covers(pattern, tool)) {
                let message = format!(
                    "{} denies a team tool, which members need. Remove it, or write \"tools\": \"none\".",
                    quoted(pattern)
                );
                self.error(&format!("{at}.tools.deny"), message);
            }
        }
    }

    fn role(&mut self, at: &str, spec: &MemberSpec) -> Option<String> {
        let filled = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let mut role = spec.role.as_deref().and_then(filled);
        if let Some(file) = &spec.role_file {
            let at = join(at, "role_file");
            self.accept(&at, require_text_ending(file))?;
            match self.files.read(file).and_then(|text| filled(&text).ok_or("it is empty".to_owned())) {
                Ok(text) => role = Some(text),
                Err(why) if role.is_some() => {
                    self.warn(&at, format!("Cannot use {file}: {why}. Using role."))
                }
                Err(why) => self.error(&at, format!("Cannot use {file}: {why}.")),
            }
        } else if role.is_none() && spec.agent.is_none() {
            self.missing(&join(at, "role"), "Required. Say what the member does, or set role_file or agent.");
        }
        if role.as_ref().is_some_and(|role| role.len() > TEXT_BYTES) {
            self.error(&join(at, "role"), "A role may have at most 256 KiB. Shorten it.");
        }
        role
    }

    /// The role without its front matter, and the description in that.
    fn split_front_matter(&mut self, at: &str, spec: &MemberSpec, text: String) -> (String, Option<String>) {
        let Some(front) = FrontMatter::of(&text) else { return (text, None) };
        let at = join(at, if spec.role_file.is_some() { "role_file" } else { "role" });
        let unapplied: Vec<_> =
            front.keys().filter(|key| UNAPPLIED_KEYS.contains(&&*choice_key(key))).collect();
        if !unapplied.is_empty() {
            let keys = list(unapplied);
            self.warn(
                &at,
                format!("Its front matter has {keys}, which Troupe does not apply. Set that on the member."),
            );
        }
        let summary = front.description();
        let role =
            Some(front.body).filter(|body| !body.is_empty()).or(summary.as_deref()).unwrap_or_default();
        if role.is_empty() {
            self.error(&at, "It has only front matter, with no description. Write the role below that.");
        }
        (role.to_owned(), summary)
    }

    fn existing_agent(&mut self, at: &str, id: &str, spec: &MemberSpec) -> String {
        for (key, is_set) in [
            ("model", spec.model.is_some()),
            ("tools", spec.tools.is_set()),
            ("host_skills", spec.host_skills.is_some()),
            ("cli", spec.cli.is_some()),
        ] {
            if is_set {
                let message = "An existing agent keeps its own settings. Remove this, or remove \"agent\".";
                self.error(&join(at, key), message);
            }
        }
        let id = fold(id);
        let is_id_char = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        if id.is_empty() || !id.chars().all(is_id_char) || is_generated_agent(&id) {
            self.error(&join(at, "agent"), "Give the id of one of your own agents: a key of agents.entries.");
        } else if let Some(unknown) = self.unknown_agent(&id) {
            self.error(&join(at, "agent"), unknown);
        }
        id
    }
}
