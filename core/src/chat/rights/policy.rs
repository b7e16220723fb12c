//! The host's tool policy, as far as its config tells. A tool must pass every layer, and in each a denial wins.

use serde_json::Value;

use super::host_tools::{self, MACHINE, NOT_FOR_SUBAGENTS, covers};
use super::range::{Machine, Range};
use super::{chat_policy, strings};
use crate::chat::host;
use crate::protocol::Origin;

fn lists(list: &Value, tool: &str) -> bool {
    strings(list).any(|entry| covers(entry, tool))
}

fn admits(list: &Value, tool: &str) -> bool {
    lists(list, tool) || (tool == "apply_patch" && lists(list, "write"))
}

/// A setting and where it is.
#[derive(Clone)]
struct Setting<'h> {
    path: String,
    value: &'h Value,
}

impl<'h> Setting<'h> {
    fn at(&self, key: &str) -> Self {
        Self { path: format!("{}.{key}", self.path), value: &self.value[key] }
    }

    fn or(self, other: Self) -> Self {
        if self.value.is_null() { other } else { self }
    }

    fn denial(&self, tool: &str) -> Option<Block> {
        lists(self.value, tool).then(|| Block::Denied(self.path.clone()))
    }

    /// For an object with `allow`, `alsoAllow` and `deny`. An absent or empty `allow` allows all.
    fn block(&self, tool: &str) -> Option<Block> {
        self.at("deny").denial(tool).or_else(|| omission(&self.at("allow"), &self.at("alsoAllow"), tool))
    }
}

fn omission(allow: &Setting<'_>, also: &Setting<'_>, tool: &str) -> Option<Block> {
    let is_closed = strings(allow.value).next().is_some();
    (is_closed && !admits(allow.value, tool) && !admits(also.value, tool))
        .then(|| Block::Unlisted(allow.path.clone()))
}

/// The path of the setting that keeps a tool from an agent.
#[derive(Clone, PartialEq)]
pub(crate) enum Block {
    Denied(String),
    Unlisted(String),
    Profile(String),
}

impl Block {
    pub fn path(&self) -> &str {
        let (Self::Denied(path) | Self::Unlisted(path) | Self::Profile(path)) = self;
        path
    }
}

/// The kind of session that an agent is in.
#[derive(Clone, Copy)]
pub(crate) enum Seat<'h> {
    /// Its main one.
    Own,
    /// One that Troupe woke.
    Subagent,
    /// Any group's, for someone whom no list names.
    Group,
    /// That of a turn for this sender in this chat, under every policy that may be theirs.
    Chat(&'h Origin),
    /// The same, under only the policies that are surely theirs.
    Surely(&'h Origin),
}

/// The settings that bear on one agent.
pub(crate) struct Policy<'h> {
    host: &'h Value,
    agent: String,
    own: Setting<'h>,
    global: Setting<'h>,
    model: String,
    sandbox: &'h str,
}

impl<'h> Policy<'h> {
    pub fn of(host: &'h Value, agent: &str) -> Self {
        let (id, entry) = host::agent(host, agent).unwrap_or((agent, &Value::Null));
        let both = [entry, &host["agents"]["defaults"]];
        let model = both.iter().find_map(|of| of["model"].as_str().or(of["model"]["primary"].as_str()));
        Self {
            host,
            agent: id.to_ascii_lowercase(),
            own: Setting { path: format!("agents.entries.{id}.tools"), value: &entry["tools"] },
            global: Setting { path: "tools".to_owned(), value: &host["tools"] },
            model: model.unwrap_or_default().to_ascii_lowercase(),
            sandbox: both.into_iter().find_map(|of| of["sandbox"]["mode"].as_str()).unwrap_or("off"),
        }
    }

    /// Where it gets the profile "full" from, if it does.
    pub fn full_profile(&self) -> Option<String> {
        let profile = self.own.at("profile").or(self.global.at("profile"));
        (profile.value == "full").then_some(profile.path)
    }

    /// The tools with which it reaches the gateway's machine. From a sandbox it has none.
    pub fn powers(&self, seat: Seat<'_>) -> Vec<&'static str> {
        MACHINE
            .into_iter()
            .filter(|tool| !self.is_sandboxed(seat) && self.block(tool, seat).is_none())
            .collect()
    }

    /// None if it lacks the tool.
    pub(super) fn range(&self, tool: &str, seat: Seat<'_>) -> Option<Range<'h>> {
        let is_subagent = matches!(seat, Seat::Subagent);
        if (is_subagent && NOT_FOR_SUBAGENTS.contains(&tool)) || self.block(tool, seat).is_some() {
            return None;
        }
        let setting =
            |tool: &str, key: &str| self.own.at(tool).at(key).or(self.global.at(tool).at(key)).value;
        let group = host_tools::group_of(tool);
        let machine = match setting("exec", "host").as_str().filter(|_| group == "group:runtime") {
            Some("gateway") => Machine::Gateway,
            Some("node") => Machine::Node,
            Some("sandbox") => Machine::Sandbox,
            _ if (group == "group:runtime" || MACHINE.contains(&tool)) && self.is_sandboxed(seat) => {
                Machine::Sandbox
            }
            _ => Machine::Gateway,
        };
        let unless = |(key, widest)| setting("exec", key).as_str().filter(|set| *set != widest);
        let guards = match group {
            "group:runtime" => [("mode", "full"), ("security", "full"), ("ask", "off")].map(unless),
            "group:fs" => [(setting("fs", "workspaceOnly") == true).then_some("workspaceOnly"), None, None],
            _ => [None; 3],
        };
        // A sandbox needs no approvals.
        let range = Range { machine, guards: if machine == Machine::Sandbox { [None; 3] } else { guards } };
        (!guards.contains(&Some("deny"))).then_some(range)
    }

    pub(super) fn has_own_sender_policies(&self) -> bool {
        self.own.value["toolsBySender"].is_object()
    }

    pub fn block(&self, tool: &str, seat: Seat<'_>) -> Option<Block> {
        let (own_provider, provider) = (self.for_provider(&self.own), self.for_provider(&self.global));
        let mut layers = vec![self.global.clone(), provider.clone(), self.own.clone(), own_provider.clone()];
        let anyones = |scope: &Setting<'h>| scope.at("toolsBySender").at("*");
        match seat {
            Seat::Own => {}
            Seat::Subagent => {
                layers.extend([
                    self.global.at("subagents").at("tools"),
                    anyones(&self.own).or(anyones(&self.global)),
                ]);
            }
            Seat::Group => layers.push(anyones(&self.own).or(anyones(&self.global))),
            Seat::Chat(origin) | Seat::Surely(origin) => {
                let mut choices = chat_policy::for_sender(self.host, self.own.value, origin);
                choices.retain(|policies| policies.len() == 1 || matches!(seat, Seat::Chat(_)));
                let policies = choices.into_iter().flatten();
                layers.extend(policies.map(|value| Setting { path: "the chat's policy".to_owned(), value }));
            }
        }
        profile_block(&self.own, &self.global, tool)
            .or_else(|| profile_block(&own_provider, &provider, tool))
            .or_else(|| layers.iter().find_map(|layer| layer.block(tool)))
            .or_else(|| self.sandbox_block(tool).filter(|_| self.is_sandboxed(seat)))
    }

    pub fn is_sandboxed(&self, seat: Seat<'_>) -> bool {
        let is_main = |origin: &Origin| {
            let main = self.host["session"]["mainKey"].as_str().unwrap_or("main");
            origin.group != Some(true) && origin.session == Some(format!("agent:{}:{main}", self.agent))
        };
        match (self.sandbox, seat) {
            ("all", _) => true,
            ("off", _) | (_, Seat::Own) => false,
            (_, Seat::Chat(origin) | Seat::Surely(origin)) => !is_main(origin),
            _ => true,
        }
    }

    /// The entry for its model, or else for its provider.
    fn for_provider(&self, scope: &Setting<'h>) -> Setting<'h> {
        let all = scope.at("byProvider");
        let named = |name: &str| all.value.as_object()?.keys().find(|key| key.eq_ignore_ascii_case(name));
        let key = named(&self.model).or_else(|| named(self.model.split_once('/')?.0));
        all.at(key.map_or("", String::as_str))
    }

    /// Each list is the agent's or else the global one.
    fn sandbox_block(&self, tool: &str) -> Option<Block> {
        let list = |name| {
            let of = |scope: &Setting<'h>| scope.at("sandbox").at("tools").at(name);
            of(&self.own).or(of(&self.global))
        };
        let (allow, also) = (list("allow"), list("alsoAllow"));
        let is_default = host_tools::is_in_default_sandbox(tool);
        list("deny").denial(tool).or_else(|| match allow.value.is_array() {
            true => omission(&allow, &also, tool),
            false => (!is_default && !admits(also.value, tool)).then_some(Block::Unlisted(also.path)),
        })
    }
}

fn profile_block(own: &Setting<'_>, shared: &Setting<'_>, tool: &str) -> Option<Block> {
    let pick = |key| own.at(key).or(shared.at(key));
    let profile = pick("profile");
    let is_left_out = !host_tools::is_in_profile(profile.value.as_str()?, tool);
    (is_left_out && !admits(pick("alsoAllow").value, tool)).then_some(Block::Profile(profile.path))
}
