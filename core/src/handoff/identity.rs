//! From an agent to its bot in a room, and to that bot's handle.

use super::chain::{Chain, is_group};
use super::config::{Handoff, Owner, Settings};
use crate::base::text::fold;
use crate::chat::{Bots, Place, Room, as_handle, bare_handle, handle_form, is_sent_by, mention};
use crate::protocol::Origin;

#[derive(Clone, Copy)]
pub(super) struct Identities<'a> {
    pub config: Settings<'a>,
    pub bots: &'a Bots,
}

impl Identities<'_> {
    pub fn name(&self, agent: &str) -> String {
        self.config
            .catalog
            .get(agent)
            .and_then(|agent| agent.names.first())
            .map_or(agent, String::as_str)
            .to_owned()
    }

    /// The account of an agent's own bot. In a direct chat only the initiator's can post.
    pub fn account_of(&self, chain: &Chain, agent: &str) -> Option<String> {
        self.account_in(&chain.origin, agent)
    }

    fn account_in(&self, origin: &Origin, agent: &str) -> Option<String> {
        let place = Place::of(origin)?;
        if fold(&origin.agent) == agent {
            return Some(place.account);
        }
        if !is_group(origin) {
            return None;
        }
        let bots = || self.bots.on(&place.room.channel);
        let known = bots().map(|bot| bot.account.as_str()).chain([place.account.as_str()]);
        self.config.catalog.account_of(agent, &place.room, known).or_else(|| {
            let seen =
                bots().find(|bot| bot.agent.as_deref() == Some(agent) && bot.account != place.account)?;
            let seen = Place { room: place.room.clone(), account: seen.account.clone() };
            (!self.config.catalog.is_bound(&seen, agent)).then_some(seen.account)
        })
    }

    /// The operator's first, then the host's.
    fn handles<'s>(
        &'s self,
        handoff: &'s Handoff,
        origin: &Origin,
        room: &Room,
        agent: &str,
    ) -> Vec<&'s str> {
        let account = self.account_in(origin, agent);
        let configured = handoff.identities_on(&room.channel).filter(|identity| match &identity.owner {
            Owner::Agent(owner) => owner == agent,
            Owner::Account(owner) => Some(owner) == account.as_ref(),
        });
        let learned = self.bots.on(&room.channel).filter(|bot| Some(&bot.account) == account.as_ref());
        let handles = configured.map(|identity| &identity.handle).chain(learned.flat_map(|bot| &bot.handles));
        handles.map(String::as_str).collect()
    }

    /// None unless a handle is known that the platform can mention.
    pub fn mention(&self, chain: &Chain, agent: &str) -> Option<String> {
        let handoff = self.config.handoff.valid()?;
        let channel = &chain.room.channel;
        if handle_form(channel).is_none() {
            // Only the operator can know how this platform writes one.
            let mut written = handoff.identities_on(channel).filter(|identity| identity.channel.is_some());
            return written
                .find(|own| own.owner == Owner::Agent(agent.to_owned()))
                .map(|own| own.handle.clone());
        }
        let handles = self.handles(handoff, &chain.origin, &chain.room, agent);
        handles.into_iter().find_map(|handle| mention(channel, handle, &self.name(agent)))
    }

    pub fn agent_with_handle(&self, handoff: &Handoff, origin: &Origin, wanted: &str) -> Option<String> {
        let wanted = as_handle(bare_handle(wanted));
        self.agent_whose(handoff, origin, |handle| as_handle(handle) == wanted)
    }

    /// The participant whose bot wrote a message.
    pub fn author(&self, handoff: &Handoff, origin: &Origin, room: &Room) -> Option<String> {
        self.agent_whose(handoff, origin, |handle| is_sent_by(origin, &room.channel, handle))
    }

    fn agent_whose(
        &self,
        handoff: &Handoff,
        origin: &Origin,
        is_it: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let room = Place::of(origin)?.room;
        // Most senders are people, which this tells without resolving any binding.
        let learned = self.bots.on(&room.channel).flat_map(|bot| &bot.handles);
        let mut all = handoff.identities_on(&room.channel).map(|identity| &identity.handle).chain(learned);
        all.find(|handle| is_it(bare_handle(handle)))?;
        let mut agents =
            self.config.catalog.agents.iter().map(|agent| &agent.id).filter(|id| handoff.includes(id));
        let has_it =
            |id: &&String| self.handles(handoff, origin, &room, id).iter().any(|own| is_it(bare_handle(own)));
        agents.find(has_it).cloned()
    }

    /// Whether any of the gateway's bots wrote a message, be it a participant's or not.
    pub fn is_from_own_bot(&self, origin: &Origin, room: &Room) -> bool {
        let mut handles = self.bots.on(&room.channel).flat_map(|bot| &bot.handles);
        handles.any(|handle| is_sent_by(origin, &room.channel, handle))
    }
}
