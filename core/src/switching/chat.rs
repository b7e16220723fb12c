//! One sender in one conversation, and the agents that are open to them.

use super::config::{Rule, Settings, Switching};
use super::state::Switch;
use crate::base::text::fold;
use crate::chat::host::is_generated_agent;
use crate::chat::rights::{Asker, Barrier, Target};
use crate::chat::{Place, WEBCHAT};
use crate::protocol::Origin;

pub(super) struct Chat<'a> {
    config: Settings<'a>,
    pub origin: &'a Origin,
    pub place: &'a Place,
    /// Whom the host's own routing chose.
    pub host_agent: String,
}

/// Why an agent answers the messages that set off no rule.
pub(super) enum Standing<'a> {
    Switched(Box<Switch>),
    Rule(&'a Rule),
    Default(&'a str),
    Host,
}

impl<'a> Chat<'a> {
    pub fn new(config: Settings<'a>, origin: &'a Origin, place: &'a Place) -> Self {
        Self { config, origin, place, host_agent: fold(&origin.agent) }
    }

    pub fn asker(&self) -> Asker<'a> {
        self.config.rights.asker(self.origin)
    }

    /// A team member's session, or a thread that the host has given to a helper.
    pub fn is_reserved(&self) -> bool {
        let session = self.origin.session.as_deref().unwrap_or_default();
        is_generated_agent(&self.host_agent) || session.contains(":subagent:") || session.contains(":acp:")
    }

    /// In webchat a person chooses an agent by opening its session, which counts as a binding.
    fn is_bound(&self) -> bool {
        let catalog = self.config.catalog;
        match self.place.room.channel == WEBCHAT {
            true => catalog.host_default().is_some_and(|agent| agent.id != self.host_agent),
            false => catalog.is_bound(self.place, &self.host_agent),
        }
    }

    /// What keeps the sender from an agent, given the one that the host has for them.
    pub fn barrier(&self, agent: &str) -> Option<Barrier> {
        self.barrier_from(&self.host_agent, agent)
    }

    fn barrier_from(&self, own: &str, agent: &str) -> Option<Barrier> {
        self.asker().reach(own, agent, Target::Answering(agent)).err()
    }

    /// Who answers with no switch, among the agents that `is_open` lets through.
    pub fn unswitched<'s>(&self, switching: &'s Switching, is_open: impl Fn(&str) -> bool) -> Standing<'s> {
        let rule = switching.standing_rule(self.origin, self.place).filter(|rule| is_open(&rule.agent));
        let by_default =
            || switching.default_agent.as_deref().filter(|agent| is_open(agent) && !self.is_bound());
        rule.map(Standing::Rule).or_else(|| by_default().map(Standing::Default)).unwrap_or(Standing::Host)
    }

    /// Whom the sender has where nobody has switched.
    fn own_agent<'s>(&'s self, switching: &'s Switching) -> &'s str {
        match self.unswitched(switching, |agent| self.barrier(agent).is_none()) {
            Standing::Rule(rule) => &rule.agent,
            Standing::Default(agent) => agent,
            _ => &self.host_agent,
        }
    }

    /// The agent that a rule keeps the sender on, if it is closed to them and the host's must not stand in.
    pub fn dead_end<'s>(&'s self, switching: &'s Switching) -> Option<(&'s str, Barrier)> {
        let agent = match self.unswitched(switching, |_| true) {
            Standing::Rule(rule) => &rule.agent,
            Standing::Default(agent) => agent,
            _ => return None,
        };
        let barrier = self.barrier(agent).filter(|barrier| matches!(barrier, Barrier::Lacks(_)))?;
        let falls_to = Target::Answering(self.own_agent(switching));
        self.asker().lacks_machine(agent, falls_to).then_some((agent, barrier))
    }

    /// Who answers this sender. Another person's switch does not take them out of a rule's confinement.
    pub fn answerer<'s>(&'s self, switching: &'s Switching, standing: &'s Standing<'_>) -> &'s str {
        let own = self.own_agent(switching);
        let Standing::Switched(switch) = standing else { return own };
        let could_have_switched = || self.asker().is_authorized() && self.barrier(&switch.agent).is_none();
        let is_open = self.barrier_from(own, &switch.agent).is_none() || could_have_switched();
        if is_open { &switch.agent } else { own }
    }

    /// Whether the host's agent would give the sender more than this one does.
    pub fn is_confined_to(&self, agent: &str) -> bool {
        agent != self.host_agent && self.barrier_from(agent, &self.host_agent).is_some()
    }

    /// Whether a section that cannot be read may have been keeping the sender from the host's agent.
    pub fn may_be_confined(&self) -> bool {
        let (asker, theirs) = (self.asker(), Target::Answering(&self.host_agent));
        let mut agents = self.config.catalog.agents.iter();
        !asker.keeps_gateway() && agents.any(|agent| asker.lacks(&agent.id, theirs).is_some())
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
