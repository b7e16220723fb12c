//! The host's tool policy, as far as its config tells. A tool must pass every layer, and in each a denial wins.

use serde_json::Value;

use super::strings;
use crate::config::host::{self, matches_wildcards, pattern_covers};

/// The host's tools that reach into the gateway's machine, with the groups that hold each.
const POWERS: [(&str, &[&str]); 7] = [
    ("exec", &["group:runtime", "bash"]),
    ("process", &["group:runtime"]),
    ("read", &["group:fs"]),
    ("write", &["group:fs"]),
    ("edit", &["group:fs"]),
    ("apply_patch", &["group:fs", "apply-patch"]),
    ("browser", &["group:ui", "group:openclaw"]),
];
const WEB: [(&str, &[&str]); 2] =
    [("web_search", &["group:web", "group:openclaw"]), ("web_fetch", &["group:web", "group:openclaw"])];

pub(super) fn powers() -> impl Iterator<Item = &'static str> {
    POWERS.into_iter().map(|(tool, _)| tool)
}

/// Those of the host's tools above that an entry of a list takes in.
pub(super) fn host_tools_in(entry: &str) -> impl Iterator<Item = &'static str> {
    POWERS.into_iter().chain(WEB).map(|(tool, _)| tool).filter(|tool| covers(entry, tool))
}

fn groups_of(tool: &str) -> Option<&'static [&'static str]> {
    POWERS.into_iter().chain(WEB).find(|(known, _)| *known == tool).map(|(_, groups)| groups)
}

/// A tool that is not listed above is one of Troupe's.
pub(super) fn covers(entry: &str, tool: &str) -> bool {
    let entry = entry.trim().to_ascii_lowercase();
    match groups_of(tool) {
        Some(groups) => groups.contains(&&*entry) || matches_wildcards(&entry, tool),
        None => pattern_covers(&entry, tool),
    }
}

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
pub(super) enum Block {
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
pub(super) enum Seat<'h> {
    /// Its main one.
    Own,
    /// One that Troupe woke.
    Subagent,
    /// A group's, for someone whom no list names, with that group's own settings.
    Group(&'h Value),
}

/// The settings that bear on one agent.
pub(super) struct Policy<'h> {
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
        powers().filter(|tool| !self.is_sandboxed(seat) && self.block(tool, seat).is_none()).collect()
    }

    pub fn block(&self, tool: &str, seat: Seat<'_>) -> Option<Block> {
        let (own_provider, provider) = (self.for_provider(&self.own), self.for_provider(&self.global));
        let mut layers = vec![self.global.clone(), provider.clone(), self.own.clone(), own_provider.clone()];
        let anyones = |scope: &Setting<'h>| scope.at("toolsBySender").at("*");
        match seat {
            Seat::Own => {}
            Seat::Subagent => layers.push(self.global.at("subagents").at("tools")),
            Seat::Group(value) => {
                let group = Setting { path: "the group".to_owned(), value };
                layers.push(anyones(&self.own).or(anyones(&self.global)));
                layers.push(group.at("toolsBySender").at("*").or(group.at("tools")));
            }
        }
        profile_block(&self.own, &self.global, tool)
            .or_else(|| profile_block(&own_provider, &provider, tool))
            .or_else(|| layers.iter().find_map(|layer| layer.block(tool)))
            .or_else(|| self.sandbox_block(tool).filter(|_| self.is_sandboxed(seat)))
    }

    fn is_sandboxed(&self, seat: Seat<'_>) -> bool {
        self.sandbox == "all" || (self.sandbox != "off" && !matches!(seat, Seat::Own))
    }

    /// The entry for its model, or else for its provider.
    fn for_provider(&self, scope: &Setting<'h>) -> Setting<'h> {
        let all = scope.at("byProvider");
        let named = |name: &str| all.value.as_object()?.keys().find(|key| key.eq_ignore_ascii_case(name));
        let key = named(&self.model).or_else(|| named(self.model.split_once('/')?.0));
        all.at(key.map_or("", String::as_str))
    }

    /// Each list is the agent's or else the global one. With no `allow`, a sandbox has only files and commands.
    fn sandbox_block(&self, tool: &str) -> Option<Block> {
        let list = |name| {
            let of = |scope: &Setting<'h>| scope.at("sandbox").at("tools").at(name);
            of(&self.own).or(of(&self.global))
        };
        let (allow, also) = (list("allow"), list("alsoAllow"));
        let is_default = groups_of(tool).is_some_and(|groups| !groups.contains(&"group:openclaw"));
        list("deny").denial(tool).or_else(|| match allow.value.is_array() {
            true => omission(&allow, &also, tool),
            false => (!is_default && !admits(also.value, tool)).then_some(Block::Unlisted(also.path)),
        })
    }
}

/// Troupe's manifest puts its own tools in every profile.
fn profile_block(own: &Setting<'_>, shared: &Setting<'_>, tool: &str) -> Option<Block> {
    let pick = |key| own.at(key).or(shared.at(key));
    let profile = pick("profile");
    let is_left_out = match profile.value.as_str()? {
        "minimal" | "messaging" => groups_of(tool).is_some(),
        "coding" => tool == "browser",
        _ => false,
    };
    (is_left_out && !admits(pick("alsoAllow").value, tool)).then_some(Block::Profile(profile.path))
}
