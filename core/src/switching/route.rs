//! Chooses the agent for a message.

use super::chat::{Chat, Standing};
use super::config::{Settings, Switching, Trigger};
use super::state::{State, Switch};
use crate::base::text::fold;
use crate::chat::{Inbound, Place, Room};
use crate::feature::Section;
use crate::protocol::{Turn, Verdict};
use crate::store::ledger::Ledger;

const UNREADABLE: &str = "Troupe's switching config has an error, so it cannot tell who should answer you. \
    Send your message again once the owner has fixed that: /agent shows it.";

pub(crate) struct Tx<'a> {
    pub config: Settings<'a>,
    pub state: &'a mut State,
    pub ledger: &'a Ledger,
}

impl<'a> Tx<'a> {
    /// The verdict as far as switching goes: who answers, and what they and the chat are told.
    pub fn route(&mut self, inbound: &Inbound<'_>) -> Verdict {
        let Inbound { origin, place, .. } = inbound;
        let chat = Chat::new(self.config, origin, place);
        let mut verdict = Verdict::go(&origin.agent);
        if self.config.switching.is_absent() || chat.is_reserved() {
            return verdict;
        }
        let refusal = match self.config.switching.valid() {
            Some(switching) => chat.dead_end(switching).map(|(agent, why)| why.explain(agent, chat.asker())),
            None => chat.may_be_confined().then(|| UNREADABLE.to_owned()),
        };
        if refusal.is_some() {
            let notice = refusal.filter(|_| self.state.routed.is_first_refusal(place, self.ledger.uptime));
            return Verdict { turn: Turn::Skip, notice, ..verdict };
        }
        let lapse = self.end_lapsed_switch(place);
        if let Section::Valid(switching) = self.config.switching {
            verdict = self.choose(switching, &chat, inbound);
        }
        let answerer = || self.config.catalog.label(&verdict.agent);
        verdict.notice = lapse.map(|lapse| format!("{lapse} {} answers instead.", answerer()));
        verdict
    }

    fn choose(&mut self, switching: &'a Switching, chat: &Chat<'_>, inbound: &Inbound<'_>) -> Verdict {
        let message = inbound.message;
        let catalog = self.config.catalog;
        let standing = self.standing(switching, chat);
        let usual = chat.answerer(switching, &standing);
        let triggered = (!message.command).then(|| switching.triggered(inbound)).flatten();
        let followed = triggered.filter(|(rule, _)| chat.barrier(&rule.agent).is_none());
        let agent = followed.map_or(usual, |(rule, _)| &rule.agent);
        let mut verdict = Verdict::go(if agent == chat.host_agent { &chat.origin.agent } else { agent });
        verdict.confined = chat.is_confined_to(usual).then_some(true);
        if let Some((rule, Trigger::Sticky)) = followed
            && message.authorized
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
        if message.group && may_be_shared && self.state.routed.is_repeat(inbound, agent, self.ledger.uptime) {
            verdict.turn = Turn::Skip;
        }
        let switch = self.state.switches.get(chat.place).filter(|switch| switch.agent == agent);
        if let Some(from) = switch.and_then(|switch| switch.takes_over_from.as_ref()) {
            verdict.note =
                Some(format!("You are taking over this conversation from {}.", catalog.label(from)));
        } else if agent != usual {
            verdict.note =
                Some(format!("You are taking over from {} for this one message.", catalog.label(usual)));
        }
        verdict
    }

    pub(super) fn standing(&self, switching: &'a Switching, chat: &Chat<'_>) -> Standing<'a> {
        let switched = self.state.switches.get(chat.place).cloned().map(Box::new).map(Standing::Switched);
        switched.unwrap_or_else(|| chat.unswitched(switching, |_| true))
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
            at: self.ledger.now,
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
