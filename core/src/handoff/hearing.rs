//! Where bots hear each other: receipts wake nobody, and calls between them count as hops.

use super::chains::Chains;
use super::config::{Handoff, Settings};
use super::echoes::Echoes;
use super::identity::Identities;
use super::posts::Tag;
use super::prose;
use crate::base::text::fold;
use crate::base::time::Uptime;
use crate::chat::{Bots, Inbound, Room};

/// Whose message it is, as far as hand-offs care.
#[derive(PartialEq)]
pub(crate) enum Voice {
    /// A receipt, a progress note or a call past the hop limit, with what the chat is told of that.
    Unheard {
        notice: Option<String>,
    },
    /// One participant's message to another.
    Call,
    Other,
}

pub(super) struct Hearing<'a> {
    pub config: Settings<'a>,
    pub chains: &'a Chains,
    pub echoes: &'a mut Echoes,
    pub bots: &'a mut Bots,
    pub now: Uptime,
}

impl Hearing<'_> {
    pub fn hear(&mut self, inbound: &Inbound<'_>) -> Voice {
        let Inbound { origin, place, message, text, .. } = inbound;
        let Some(handoff) = self.config.handoff.valid() else { return Voice::Other };
        let is_new =
            self.bots.on(&place.room.channel).all(|bot| bot.account != place.account || bot.agent.is_none());
        let agent = Some(fold(&origin.agent)).filter(|_| message.group && is_new);
        self.bots.learn(&place.room.channel, &place.account, agent.as_deref(), &message.handles);
        if !message.group {
            return Voice::Other;
        }
        let (identities, room) = (Identities { config: self.config, bots: self.bots }, &place.room);
        let author = identities.author(handoff, origin, room);
        let is_bot = message.from_bot || author.is_some() || identities.is_from_own_bot(origin, room);
        if Tag::opens(&message.text) && (is_bot || self.echoes.is_echo(origin, room, text)) {
            return Voice::Unheard { notice: None };
        }
        match author {
            Some(author) if self.is_in_chain(&author, room) => return Voice::Unheard { notice: None },
            Some(_) if handoff.includes(&fold(&origin.agent)) => return self.call(handoff, room),
            None if !is_bot => self.echoes.forget_calls(room, self.now),
            _ => {}
        }
        Voice::Other
    }

    fn call(&mut self, handoff: &Handoff, room: &Room) -> Voice {
        let (calls, limit) = (self.echoes.calls(room), handoff.max_hops);
        if calls < limit {
            return Voice::Call;
        }
        let notice = (calls == limit).then(|| {
            self.echoes.count_call(room, self.now);
            prose::calls_at_limit(limit)
        });
        Voice::Unheard { notice }
    }

    fn is_in_chain(&self, agent: &str, room: &Room) -> bool {
        self.chains.in_room(room).any(|chain| chain.involves(agent))
            || self.echoes.is_quiet(agent, room, self.now)
    }
}
