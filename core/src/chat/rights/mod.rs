//! Who may reach what. Whatever a person sets going has that person's rights, and what it stores is their chat's.

mod asker;
mod chat_policy;
mod home;
mod host_tools;
mod policy;
mod range;
mod reach;

use std::collections::BTreeMap;

use serde_json::Value;

pub(crate) use asker::{Asker, Claim};
pub(crate) use home::Home;
pub(crate) use host_tools::{covers, host_tools_in};
pub(crate) use policy::{Block, Policy, Seat};
pub(crate) use reach::{Barrier, Target};

use crate::chat::Senders;

/// What the host's config says of people and tools. Without that config, every agent has every tool.
#[derive(Default)]
pub(crate) struct Rights {
    host: Value,
    owners: Senders,
    /// Every tool by which two agents may differ.
    tools: Vec<String>,
    pub allow_lists: AllowLists,
}

/// For an agent, who besides the owner may reach it. They are written under `switching.allow`, and bind
/// teams and hand-offs too.
pub(crate) enum AllowLists {
    Known(BTreeMap<String, Senders>),
    /// These errors keep them from being read, so every agent is closed.
    Unknown(String),
}

impl Default for AllowLists {
    fn default() -> Self {
        Self::Known(BTreeMap::new())
    }
}

impl Rights {
    pub fn load(host: Option<&Value>) -> Self {
        let Some(host) = host else { return Self::default() };
        let keys = ["agents", "channels", "commands", "session", "tools"];
        let host = Value::Object(keys.map(|key| (key.to_owned(), host[key].clone())).into_iter().collect());
        let mut owners = written_ids(&host["commands"]["ownerAllowFrom"]);
        // The host makes nobody an owner by a wildcard.
        owners.retain(|entry| !entry.trim().ends_with('*'));
        Self { owners: Senders::new(&owners), tools: host_tools::named_in(&host), host, ..Self::default() }
    }

    pub fn has_owner(&self) -> bool {
        !self.owners.is_empty()
    }
}

pub(crate) fn strings(list: &Value) -> impl Iterator<Item = &str> + Clone {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// The host takes an id as a string or a number.
fn written_ids(list: &Value) -> Vec<String> {
    let written = |id: &Value| id.as_str().map_or_else(|| id.to_string(), str::to_owned);
    list.as_array().into_iter().flatten().map(written).collect()
}
