//! Translates Planck's members into Troupe's.

use serde_json::{Map, Value, json};

use super::agent_spec::{AgentSpec, ORCHESTRATOR};
use super::pools::{Pools, Tool};
use crate::base::problem::Problem;
use crate::base::reading::FrontMatter;
use crate::base::text::{fold, quoted};
use crate::feature::Findings;

pub(super) struct Translator<'a> {
    pub pools: &'a Pools<'a>,
    pub is_dynamic: bool,
    pub problems: &'a mut Vec<Problem>,
}

impl Translator<'_> {
    fn findings(&mut self) -> Findings<'_> {
        Findings::new(self.problems)
    }

    /// The members by name, and the orchestrator's name.
    pub fn members(&mut self, specs: &[AgentSpec]) -> (Map<String, Value>, Option<String>) {
        let (mut members, mut orchestrator) = (Map::new(), None);
        for (index, spec) in specs.iter().enumerate() {
            let (at, name) = (format!("members[{index}]"), spec.known_as());
            let twin = specs[..index].iter().position(|other| fold(other.known_as()) == fold(name));
            let is_orchestrator = fold(&spec.kind) == ORCHESTRATOR;
            if is_orchestrator && orchestrator.replace(name.to_owned()).is_some() {
                self.findings().error(
                    &format!("{at}.type"),
                    "A team has exactly one orchestrator. Give this member another type.",
                );
            } else if let Some(twin) = twin.filter(|_| !name.is_empty()) {
                let fix = "Give each a \"name\" of its own; the default is its type.";
                self.findings().error(
                    &format!("{at}.name"),
                    format!("members[{twin}] is named {} too. {fix}", quoted(name)),
                );
            }
            members.insert(name.to_owned(), self.member(&at, spec));
        }
        if specs.is_empty() {
            self.findings()
                .error("members", "Required. List the members, one of them with type \"orchestrator\".");
        } else if orchestrator.is_none() && specs.iter().all(|spec| !spec.kind.trim().is_empty()) {
            self.problems
                .push(Problem::error("members", "No member has type \"orchestrator\". Exactly one must."));
        }
        (members, orchestrator)
    }

    fn member(&mut self, at: &str, spec: &AgentSpec) -> Value {
        let required = [
            ("type", &spec.kind, "builder"),
            ("provider", &spec.provider, "anthropic"),
            ("model_id", &spec.model_id, "claude-sonnet-4-6"),
        ];
        for (key, _, example) in required.into_iter().filter(|(_, value, _)| value.trim().is_empty()) {
            self.findings().error(&format!("{at}.{key}"), format!("Required, such as \"{example}\"."));
        }
        let (provider, doubt) = self.pools.provider(&spec.provider);
        doubt.into_iter().for_each(|doubt| self.findings().warn(&format!("{at}.provider"), doubt));
        let front = spec.system_prompt.as_deref().and_then(FrontMatter::of);
        let description = spec.description.clone().or_else(|| front.as_ref()?.description());
        let prompt = front.map(|front| front.body).or(spec.system_prompt.as_deref());
        let parts = [description.as_deref(), prompt].into_iter().flatten().map(str::trim);
        let role = parts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n");
        let skills = spec.skills.iter().flatten().map(|skill| skill.trim());
        let mut member = json!({
            "role": if role.is_empty() { spec.kind.trim() } else { &role },
            "model": { "primary": format!("{provider}/{}", spec.model_id.trim()) },
            "skills": Value::from_iter([spec.kind.trim()].into_iter().chain(skills)),
        });
        if let Some(tools) = &spec.tools {
            self.tools(at, tools, &mut member);
        }
        if let Some(skills) = &spec.skills {
            self.skills(at, skills, &mut member);
        }
        member
    }

    fn tools(&mut self, at: &str, names: &[String], member: &mut Value) {
        self.findings().refuse_blanks(&format!("{at}.tools"), names);
        let mut allow = Vec::new();
        for (index, name) in names.iter().enumerate() {
            let doubt = match Tool::named(name) {
                Tool::Host(tool) => {
                    allow.push(tool);
                    continue;
                }
                Tool::Unknown(tool, nearest) => {
                    allow.push(tool);
                    format!(
                        "is none of the host's own tools, so it works only if a plugin provides it.{nearest}"
                    )
                }
                Tool::Delegation => {
                    member["can_delegate"] = true.into();
                    continue;
                }
                Tool::Spawning if !self.is_dynamic => {
                    "is left out until the team has \"dynamic\": {}.".to_owned()
                }
                Tool::Spawning | Tool::Team => continue,
                Tool::NoEquivalent => "has no equivalent on the host, and is left out.".to_owned(),
            };
            self.findings().warn(&format!("{at}.tools[{index}]"), format!("{} {doubt}", quoted(name)));
        }
        allow.sort();
        allow.dedup();
        member["tools"] = json!({ "allow": allow });
    }

    fn skills(&mut self, at: &str, names: &[String], member: &mut Value) {
        self.findings().refuse_blanks(&format!("{at}.skills"), names);
        let mut resolved = Vec::new();
        for (index, name) in names.iter().enumerate() {
            let found = self.pools.skill(name);
            if found.is_none() {
                let why = "is not among the host's skills, so it works only if a plugin or the member's workspace has it.";
                self.findings().warn(&format!("{at}.skills[{index}]"), format!("{} {why}", quoted(name)));
            }
            resolved.push(found.unwrap_or_else(|| name.trim().to_owned()));
        }
        let can_read = |tools: &Vec<Value>| {
            tools.iter().any(|tool| ["read", "group:fs", "*"].iter().any(|own| tool == own))
        };
        if !names.is_empty() && member["tools"]["allow"].as_array().is_some_and(|tools| !can_read(tools)) {
            self.findings().warn(
                &format!("{at}.skills"),
                "The host's agents open a skill with the tool \"read\". Add that to \"tools\".",
            );
        }
        member["host_skills"] = resolved.into();
    }
}
