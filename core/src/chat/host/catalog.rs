//! The host's agents that a chat can reach, and the bindings that route chats to them.

use serde_json::Value;

use super::document::{self, IMPLICIT_AGENT, is_generated_agent};
use crate::base::limits::NAME_CHARS;
use crate::base::ornaments::called;
use crate::base::text::{fold, list, one_line, quoted, suggest};
use crate::chat::{Place, PlacePattern, Platform, Room, account_id};

#[derive(Default)]
pub(crate) struct Catalog {
    pub agents: Vec<Agent>,
    /// Without the host's config any id may be an agent, and those that Troupe's config names are listed.
    pub is_complete: bool,
    bindings: Vec<Binding>,
}

#[derive(Default)]
pub(crate) struct Agent {
    pub id: String,
    /// Its display names, the preferred one first.
    pub names: Vec<String>,
    pub role: Option<String>,
    is_flagged: bool,
}

struct Binding {
    agent: String,
    channel: String,
    account: Option<String>,
    peer: Option<PlacePattern>,
    /// It also tests something that only the host sees, such as a guild or a role.
    is_conditional: bool,
}

impl Catalog {
    pub fn load(host: Option<&Value>) -> Self {
        let mut agents: Vec<_> = host.map(document::agents).into_iter().flatten().map(Agent::read).collect();
        if agents.is_empty() {
            agents.push(Agent { id: IMPLICIT_AGENT.to_owned(), ..Agent::default() });
        }
        agents.retain(|agent| !is_generated_agent(&agent.id));
        let bindings = host.and_then(|host| host["bindings"].as_array()).into_iter().flatten();
        let bindings = bindings.filter_map(Binding::read).collect();
        Self { agents, is_complete: host.is_some(), bindings }
    }

    pub fn get(&self, id: &str) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.id == id)
    }

    /// Whether the host is known to lack this agent.
    pub fn lacks(&self, id: &str) -> bool {
        self.is_complete && self.get(id).is_none()
    }

    /// Whether an agent has this id, or this name as it is written.
    pub fn has_exactly(&self, wanted: &str) -> bool {
        self.get(&fold(wanted)).is_some() || !self.named(wanted).is_empty()
    }

    fn named(&self, wanted: &str) -> Vec<&Agent> {
        let folded = fold(wanted);
        self.agents.iter().filter(|agent| agent.names.iter().any(|name| fold(name) == folded)).collect()
    }

    /// The agent with this id, or else the only one with this name: as it is written, or without ornaments.
    pub fn find(&self, wanted: &str) -> Result<&Agent, String> {
        let (with_id, mut named) = (self.get(&fold(wanted)), self.named(wanted));
        if with_id.is_none() && named.is_empty() {
            named = called(wanted, &self.agents, |agent| agent.names.iter().map(String::as_str));
        }
        match (with_id, &named[..]) {
            (Some(agent), _) | (None, &[agent]) => Ok(agent),
            (None, []) => {
                let known = suggest(wanted, self.agents.iter().map(|agent| agent.id.as_str()));
                Err(format!("There is no agent {}. {known}", quoted(wanted)))
            }
            (None, several) => {
                let ids = list(several.iter().map(|agent| &agent.id));
                Err(format!("Several agents are named {}. Use an id: {ids}.", quoted(wanted)))
            }
        }
    }

    /// The id of an agent that Troupe's config names.
    pub fn resolve(&mut self, wanted: &str) -> Result<String, String> {
        let id = fold(wanted);
        if is_generated_agent(&id) {
            return Err(format!("{} is a team member's agent, which chats cannot reach.", quoted(wanted)));
        }
        if !self.is_complete && !id.is_empty() && self.get(&id).is_none() {
            self.agents.push(Agent { id, ..Agent::default() });
        }
        self.find(wanted).map(|agent| agent.id.clone())
    }

    /// The agent flagged `master` or `default`, else `main`, else the first.
    pub fn host_default(&self) -> Option<&Agent> {
        let flagged = self.agents.iter().find(|agent| agent.is_flagged);
        flagged.or_else(|| self.get(IMPLICIT_AGENT)).or(self.agents.first())
    }

    /// "Rex (rex-bot)", or just the name or id where the other adds nothing.
    pub fn label(&self, id: &str) -> String {
        match self.get(id).and_then(|agent| agent.names.first()) {
            Some(name) if name == id => name.clone(),
            Some(name) => format!("{name} ({id})"),
            None => id.to_owned(),
        }
    }

    /// Whether a binding names an agent for this place. `routed` is the one that the host chose.
    pub fn is_bound(&self, place: &Place, routed: &str) -> bool {
        self.bindings_for(place).any(|binding| !binding.is_conditional || binding.agent == routed)
    }

    /// The agent that the host would choose, as far as that can be told without a real message.
    pub fn route(&self, place: Option<&Place>) -> &str {
        let narrowness = |binding: &&Binding| {
            let peer = binding.peer.as_ref().map(PlacePattern::narrowness);
            std::cmp::Reverse((peer, binding.account.as_deref() != Some("*")))
        };
        let bindings = place.into_iter().flat_map(|place| self.bindings_for(place));
        let bound = bindings.filter(|binding| !binding.is_conditional).min_by_key(narrowness);
        let agent = bound.map(|binding| &binding.agent).or(self.host_default().map(|agent| &agent.id));
        agent.map_or(IMPLICIT_AGENT, String::as_str)
    }

    /// The account that an agent answers for in a room, out of those in `bindings` and the `known` ones.
    pub fn account_of<'k>(
        &self,
        agent: &str,
        room: &Room,
        known: impl Iterator<Item = &'k str>,
    ) -> Option<String> {
        let own = self.bindings.iter().filter(|binding| {
            binding.agent == agent
                && binding.channel == room.channel
                && binding.peer.as_ref().is_none_or(|peer| peer.covers(room))
                && binding.account.as_deref() != Some("*")
        });
        let named = own.clone().map(|binding| account_id(binding.account.as_deref()));
        let is_routed = |account: &String| {
            self.is_complete
                && self.route(Some(&Place { room: room.clone(), account: account.clone() })) == agent
        };
        let conditional = || own.clone().find(|binding| binding.is_conditional);
        let routed = named.chain(known.map(str::to_owned)).find(is_routed);
        routed.or_else(|| Some(account_id(conditional()?.account.as_deref())))
    }

    /// The agents that bindings give some of this account's chats to.
    pub fn bound_on<'s>(&'s self, place: &Place) -> impl Iterator<Item = &'s str> {
        let on_account = self.bindings.iter().filter(|binding| {
            binding.channel == place.room.channel && place.is_on_account(binding.account.as_deref())
        });
        on_account
            .filter(|binding| binding.is_conditional || binding.peer.is_some())
            .map(|binding| &*binding.agent)
    }

    pub fn binds_account(&self, account: &str) -> bool {
        self.bindings.iter().any(|binding| account_id(binding.account.as_deref()) == fold(account))
    }

    pub fn may_have_channel(&self, channel: &str) -> bool {
        Platform::is_known(channel) || self.bindings.iter().any(|binding| binding.channel == channel)
    }

    fn bindings_for<'s>(&'s self, place: &Place) -> impl Iterator<Item = &'s Binding> {
        self.bindings.iter().filter(move |binding| {
            binding.channel == place.room.channel
                && place.is_on_account(binding.account.as_deref())
                && binding.peer.as_ref().is_none_or(|peer| peer.covers(&place.room))
        })
    }
}

impl Agent {
    fn read((id, entry): (&str, &Value)) -> Self {
        let line = |value: &Value, max| Some(one_line(value.as_str()?, max)).filter(|text| !text.is_empty());
        let names = [&entry["name"], &entry["identity"]["name"]];
        let roles = [&entry["description"], &entry["role"], &entry["identity"]["theme"]];
        Self {
            id: id.to_ascii_lowercase(),
            names: names.into_iter().filter_map(|name| line(name, NAME_CHARS)).collect(),
            role: roles.into_iter().find_map(|role| line(role, 120)),
            is_flagged: entry["master"] == true || entry["default"] == true,
        }
    }
}

impl Binding {
    fn read(binding: &Value) -> Option<Self> {
        let text =
            |value: &Value| value.as_str().map(str::to_owned).or(value.as_i64().map(|n| n.to_string()));
        let rule = &binding["match"];
        let peer = text(&rule["peer"]["id"]);
        let is_any_peer = peer.as_deref() == Some("*");
        Some(Self {
            agent: fold(binding["agentId"].as_str()?),
            channel: fold(rule["channel"].as_str()?),
            account: text(&rule["accountId"]),
            peer: peer.filter(|_| !is_any_peer).map(|id| PlacePattern::new(&id)),
            is_conditional: is_any_peer
                || ["guildId", "teamId", "roles"].iter().any(|key| !rule[key].is_null()),
        })
    }
}
