//! Where bots hear each other: receipts wake nobody, and calls between them count as hops.

use serde::{Deserialize, Serialize};

use super::chain::{Chain, ChainId};
use super::config::Handoff;
use super::posts::Tag;
use super::prose;
use super::tx::Tx;
use crate::base::text::fold;
use crate::base::time::Uptime;
use crate::chat::{Inbound, Room, Searchable};
use crate::protocol::Origin;
use crate::store::table::{Groups, Row};

/// A platform may split a long post, and only its first part has the tag.
const QUIET_MS: u64 = 60_000;
const ROOMS: usize = 1000;
const LINES: usize = 20;
const ENDED_CHAINS: usize = 5;
const MATCHED_CHARS: usize = 120;

/// What chains and bots have lately done in a room.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Echoes {
    room: Room,
    at: Uptime,
    lines: Vec<Posted>,
    pub ended: Vec<ChainId>,
    /// The agents of chains that have just ended, and until when they count as still in one.
    quiet: Vec<(String, Uptime)>,
    /// How often a participant's message has woken another since a person spoke.
    calls: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Posted {
    start: String,
    bytes: usize,
    /// Whose chain it was.
    person: Option<String>,
}

impl Row for Echoes {
    const KIND: &'static str = "handoff_room";
    type Key = Room;
    type Index = Groups<Uptime, Room>;

    fn key(&self) -> Room {
        self.room.clone()
    }

    fn storage_key(&self) -> String {
        self.room.storage_key()
    }

    fn index(&self, by_age: &mut Self::Index, present: bool) {
        by_age.set(self.at, self.key(), present);
    }
}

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

impl Tx<'_> {
    pub fn hear(&mut self, inbound: &Inbound<'_>) -> Voice {
        let Inbound { origin, place, message, text } = inbound;
        let Some(handoff) = self.config.handoff.valid() else { return Voice::Other };
        let is_new =
            self.bots.on(&place.room.channel).all(|bot| bot.account != place.account || bot.agent.is_none());
        let agent = Some(fold(&origin.agent)).filter(|_| message.group && is_new);
        self.bots.learn(&place.room.channel, &place.account, agent.as_deref(), &message.handles);
        if !message.group {
            return Voice::Other;
        }
        let author = self.author(handoff, origin, &place.room);
        let is_bot = message.from_bot || author.is_some() || self.is_from_own_bot(origin, &place.room);
        let echoes = self.state.echoes.get(&place.room);
        // A bot whose handle is unknown is told by its words. A person who quotes them adds some.
        let is_echo = || {
            let mut lines = echoes.into_iter().flat_map(|echoes| &echoes.lines);
            lines.any(|line| {
                line.person != origin.sender
                    && text.as_str().len() <= line.bytes
                    && line.start == start_of(text)
            })
        };
        if Tag::opens(&message.text) && (is_bot || is_echo()) {
            return Voice::Unheard { notice: None };
        }
        match author {
            Some(author) if self.is_in_chain(&author, &place.room) => return Voice::Unheard { notice: None },
            Some(_) if handoff.includes(&fold(&origin.agent)) => return self.call(handoff, &place.room),
            None if !is_bot && echoes.is_some_and(|echoes| echoes.calls > 0) => {
                self.edit_echoes(&place.room, |echoes| echoes.calls = 0);
            }
            _ => {}
        }
        Voice::Other
    }

    fn call(&mut self, handoff: &Handoff, room: &Room) -> Voice {
        let (calls, limit) = (self.state.echoes.get(room).map_or(0, |echoes| echoes.calls), handoff.max_hops);
        if calls < limit {
            return Voice::Call;
        }
        let notice = (calls == limit).then(|| {
            self.count_call(room);
            prose::calls_at_limit(limit)
        });
        Voice::Unheard { notice }
    }

    pub fn count_call(&mut self, room: &Room) {
        self.edit_echoes(room, |echoes| echoes.calls += 1);
    }

    /// The hops that a new chain starts with: none, unless a bot's message led to it.
    pub(super) fn calls_before(&self, handoff: &Handoff, origin: &Origin, room: &Room) -> usize {
        let echoes = self.state.echoes.get(room).filter(|_| self.author(handoff, origin, room).is_some());
        echoes.map_or(0, |echoes| echoes.calls)
    }

    fn is_in_chain(&self, agent: &str, room: &Room) -> bool {
        let mut quiet = self.state.echoes.get(room).into_iter().flat_map(|echoes| &echoes.quiet);
        self.state.chains.by().room.iter(room).any(|id| self.state.chains[id].involves(agent))
            || quiet.any(|(own, until)| own == agent && *until > self.ledger.uptime)
    }

    pub(super) fn remember_line(&mut self, chain: ChainId, text: &str) {
        let Chain { room, origin, .. } = &self.state.chains[&chain];
        let (room, text) = (room.clone(), Searchable::new(text));
        let line =
            Posted { start: start_of(&text), bytes: text.as_str().len(), person: origin.sender.clone() };
        self.edit_echoes(&room, |echoes| push_within(&mut echoes.lines, line, LINES));
    }

    pub(super) fn remember_end(&mut self, chain: &Chain) {
        let now = self.ledger.uptime;
        let mut agents: Vec<_> =
            chain.stages.iter().map(|stage| &stage.to).chain([&chain.origin.agent]).collect();
        agents.sort();
        agents.dedup();
        self.edit_echoes(&chain.room, |echoes| {
            push_within(&mut echoes.ended, chain.id, ENDED_CHAINS);
            echoes.quiet.retain(|(agent, until)| *until > now && !chain.involves(agent));
            echoes.quiet.extend(agents.into_iter().map(|agent| (agent.clone(), now.plus(QUIET_MS))));
        });
    }

    fn edit_echoes(&mut self, room: &Room, edit: impl FnOnce(&mut Echoes)) {
        let (lines, ended, quiet, calls) = Default::default();
        let (at, known) = (self.ledger.uptime, self.state.echoes.get(room).cloned());
        let mut echoes =
            known.unwrap_or_else(|| Echoes { room: room.clone(), at, lines, ended, quiet, calls });
        edit(&mut echoes);
        self.state.echoes.put(Echoes { at, ..echoes });
        if let Some((_, oldest)) = self.state.echoes.by().first().filter(|_| self.state.echoes.len() > ROOMS)
        {
            self.state.echoes.remove(&oldest.clone());
        }
    }
}

fn start_of(text: &Searchable) -> String {
    text.as_str().chars().take(MATCHED_CHARS).collect()
}

fn push_within<T>(list: &mut Vec<T>, item: T, most: usize) {
    list.drain(..(list.len() + 1).saturating_sub(most));
    list.push(item);
}
