//! Chooses the agent for a message.

use super::config::{Rule, Switching, Trigger};
use super::state::{State, Switch};
use crate::chat::{Inbound, Place, Room, Turn, Verdict, WEBCHAT};
use crate::config::host::is_generated_agent;
use crate::config::{Catalog, Config, Section};
use crate::protocol::Origin;
use crate::text::fold;
use crate::time::Timestamp;

pub(crate) struct Tx<'a> {
    pub config: &'a Config,
    pub state: &'a mut State,
    pub now: Timestamp,
}

/// One conversation and one sender in it.
pub(super) struct Chat<'a> {
    pub origin: &'a Origin,
    pub place: &'a Place,
    /// Whom the host's own routing chose.
    pub host_agent: String,
}

/// Why an agent answers the messages that set off no rule.
pub(super) enum Standing<'a> {
    Switched(Switch),
    Rule(&'a Rule),
    Default(&'a str),
    Host,
}

impl<'a> Chat<'a> {
    pub fn new(origin: &'a Origin, place: &'a Place) -> Self {
        Self { origin, place, host_agent: fold(&origin.agent) }
    }

    /// A team member's session, or a thread that the host has given to a helper.
    pub fn is_reserved(&self) -> bool {
        let session = self.origin.session.as_deref().unwrap_or_default();
        is_generated_agent(&self.host_agent) || session.contains(":subagent:") || session.contains(":acp:")
    }

    /// In webchat a person chooses an agent by opening its session, which counts as a binding.
    pub fn is_bound(&self, catalog: &Catalog) -> bool {
        match self.place.room.channel == WEBCHAT {
            true => catalog.host_default().is_some_and(|agent| agent.id != self.host_agent),
            false => catalog.is_bound(self.place, &self.host_agent),
        }
    }

    /// Who answers with no switch, among the agents that `is_open` lets through.
    fn unswitched<'s>(
        &self,
        switching: &'s Switching,
        catalog: &Catalog,
        is_open: impl Fn(&str) -> bool,
    ) -> Standing<'s> {
        let rule = switching.standing_rule(self.origin, self.place).filter(|rule| is_open(&rule.agent));
        let by_default =
            || switching.default_agent.as_deref().filter(|agent| is_open(agent) && !self.is_bound(catalog));
        rule.map(Standing::Rule).or_else(|| by_default().map(Standing::Default)).unwrap_or(Standing::Host)
    }

    /// The agent, if this sender may reach it, and else the host's. Where that is closed to them too,
    /// being turned away must not lead them to it, so they get whom they would have had anyway.
    pub fn reach<'s>(&'s self, switching: &'s Switching, catalog: &Catalog, agent: &'s str) -> &'s str {
        let is_open = |agent: &str| switching.admits(agent, self.origin);
        if let Some(open) = [agent, &self.host_agent].into_iter().find(|agent| is_open(agent)) {
            return open;
        }
        match self.unswitched(switching, catalog, is_open) {
            Standing::Rule(rule) => &rule.agent,
            Standing::Default(agent) => agent,
            _ => &self.host_agent,
        }
    }
}

impl Standing<'_> {
    pub fn agent<'s>(&'s self, chat: &'s Chat<'_>) -> &'s str {
        match self {
            Self::Switched(switch) => &switch.agent,
            Self::Rule(rule) => &rule.agent,
            Self::Default(agent) => agent,
            Self::Host => &chat.host_agent,
        }
    }
}

impl<'a> Tx<'a> {
    /// The verdict as far as switching goes: who answers, and what they and the chat are told.
    pub fn route(&mut self, inbound: &Inbound<'_>) -> Verdict {
        let Inbound { origin, place, .. } = inbound;
        let chat = Chat::new(origin, place);
        let mut verdict = Verdict::go(&origin.agent);
        if self.config.switching.is_absent() || chat.is_reserved() {
            return verdict;
        }
        let lapse = self.end_lapsed_switch(place);
        if let Section::Valid(switching) = &self.config.switching {
            verdict = self.choose(switching, &chat, inbound);
        }
        let answerer = || self.config.catalog.label(&verdict.agent);
        verdict.notice = lapse.map(|lapse| format!("{lapse} {} answers instead.", answerer()));
        verdict
    }

    fn choose(&mut self, switching: &'a Switching, chat: &Chat<'_>, inbound: &Inbound<'_>) -> Verdict {
        let message = inbound.message;
        let catalog = &self.config.catalog;
        let standing = self.standing(switching, chat);
        let usual = chat.reach(switching, catalog, standing.agent(chat));
        let triggered = (!message.command).then(|| switching.triggered(inbound)).flatten();
        let wanted = triggered.map_or(usual, |(rule, _)| &rule.agent);
        let agent = chat.reach(switching, catalog, wanted);
        let mut verdict = Verdict::go(if agent == chat.host_agent { &chat.origin.agent } else { agent });
        if let Some((rule, Trigger::Sticky)) = triggered
            && message.authorized
            && switching.admits(wanted, chat.origin)
        {
            self.switch(chat, agent, usual, Some(&rule.label));
        }
        if message.command {
            return verdict;
        }
        // Another bot's copy may be routed to this agent even where this copy is not.
        let may_be_shared = triggered.is_some()
            || !matches!(standing, Standing::Host)
            || switching.default_agent.as_deref() == Some(agent)
            || self.state.switches.by().any(&(chat.place.room.clone(), agent.to_owned()));
        if message.group && may_be_shared && self.state.routed.is_repeat(inbound, agent, self.now) {
            verdict.turn = Turn::Skip;
        }
        let switch = self.state.switches.get(chat.place).filter(|switch| switch.agent == agent);
        if let Some(from) = switch.and_then(|switch| switch.takes_over_from.as_ref()) {
            verdict.note =
                Some(format!("You are taking over this conversation from {}.", catalog.label(from)));
        } else if agent != usual && agent == wanted {
            verdict.note =
                Some(format!("You are taking over from {} for this one message.", catalog.label(usual)));
        }
        verdict
    }

    pub(super) fn standing(&self, switching: &'a Switching, chat: &Chat<'_>) -> Standing<'a> {
        let switched = self.state.switches.get(chat.place).cloned().map(Standing::Switched);
        switched.unwrap_or_else(|| chat.unswitched(switching, &self.config.catalog, |_| true))
    }

    /// The agent has had its note on taking over, or has shown that it had by speaking.
    pub fn note_given(&mut self, room: &Room, agent: &str) {
        for account in self.state.switches.by().all(&(room.clone(), fold(agent))) {
            let place = Place { room: room.clone(), account };
            if self.state.switches[&place].takes_over_from.is_some() {
                self.state.switches.update(&place, |switch| switch.takes_over_from = None);
            }
        }
    }

    /// Makes `agent` the conversation's, where `from` has been answering.
    pub(super) fn switch(&mut self, chat: &Chat<'_>, agent: &str, from: &str, rule: Option<&str>) {
        let old = self.state.switches.get(chat.place);
        // An agent that never got a message has handed nothing over.
        let from = old.and_then(|old| old.takes_over_from.as_deref()).unwrap_or(from);
        self.state.switches.put(Switch {
            place: chat.place.clone(),
            agent: agent.to_owned(),
            sender: chat.origin.sender.clone(),
            rule: rule.map(str::to_owned),
            at: self.now,
            takes_over_from: (from != agent).then(|| from.to_owned()),
            is_suspended: false,
        });
    }

    /// Ends a switch to an agent that is gone, or suspends one while the section has errors, and gives
    /// what the chat has to be told of that.
    pub(super) fn end_lapsed_switch(&mut self, place: &Place) -> Option<String> {
        let switch = self.state.switches.get(place)?;
        let agent = switch.agent.clone();
        if self.config.catalog.lacks(&agent) {
            self.state.switches.remove(place);
            return Some(format!(
                "This chat was switched to {agent}, which has been removed from the gateway."
            ));
        }
        let is_suspended = self.config.switching.valid().is_none();
        if switch.is_suspended == is_suspended {
            return None;
        }
        self.state.switches.update(place, |switch| switch.is_suspended = is_suspended);
        is_suspended.then(|| {
            format!("The switch to {agent} is suspended until a config error is fixed (see /agent).")
        })
    }
}
