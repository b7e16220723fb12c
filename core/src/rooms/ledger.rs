//! What companions have lately said in each room.

use serde::{Deserialize, Serialize};

use super::chatter::Chatter;
use super::config::{Companion, Turns};
use super::tx::Tx;
use crate::chat::{Room, as_handle};

use crate::base::text::one_line;
use crate::base::time::Timestamp;
use crate::store::table::{Groups, Row};

/// How much of a reply is quoted to those who waited for it.
pub(super) const REPLY_CHARS: usize = 1500;
/// How much of any other is.
pub(super) const EXCERPT_CHARS: usize = 200;
const ROOMS: usize = 1000;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Talk {
    room: Room,
    /// Oldest first.
    pub remarks: Vec<Remark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chatter: Option<Chatter>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Remark {
    pub agent: String,
    pub text: String,
    pub at: Timestamp,
    /// The round that it answered.
    pub round: Option<u64>,
}

impl Row for Talk {
    const KIND: &'static str = "talk";
    type Key = Room;
    /// Rooms by the time of their last remark, or the later one at which their chatter lapses.
    type Index = Groups<Timestamp, Room>;

    fn key(&self) -> Room {
        self.room.clone()
    }

    fn storage_key(&self) -> String {
        self.room.storage_key()
    }

    fn index(&self, index: &mut Self::Index, present: bool) {
        let last =
            self.remarks.last().map(|remark| remark.at).max(self.chatter.map(|chatter| chatter.lapses_at));
        index.set(last.unwrap_or_default(), self.key(), present);
    }
}

impl Tx<'_> {
    pub(super) fn record(&mut self, turns: &Turns, room: &Room, agent: &str, text: &str, round: Option<u64>) {
        let now = self.ledger.now;
        let mut remarks = self.state.talks.get(room).map(|talk| talk.remarks.clone()).unwrap_or_default();
        remarks.retain(|remark| now.since(remark.at) <= turns.window_ms || self.is_open(remark.round));
        remarks.drain(..(remarks.len() + 1).saturating_sub(turns.lookback));
        for remark in remarks.iter_mut().filter(|remark| !self.is_open(remark.round)) {
            remark.text = one_line(&remark.text, EXCERPT_CHARS);
        }
        remarks.push(Remark { agent: agent.to_owned(), text: one_line(text, REPLY_CHARS), at: now, round });
        let chatter = self.state.talks.get(room).and_then(|talk| talk.chatter);
        self.store_talk(turns, Talk { room: room.clone(), remarks, chatter });
    }

    pub(super) fn set_chatter(&mut self, turns: &Turns, room: &Room, chatter: Option<Chatter>) {
        let remarks = self.state.talks.get(room).map(|talk| talk.remarks.clone()).unwrap_or_default();
        self.store_talk(turns, Talk { room: room.clone(), remarks, chatter });
    }

    /// Also forgets the rooms that have long been quiet.
    fn store_talk(&mut self, turns: &Turns, talk: Talk) {
        self.state.talks.put(talk);
        let (now, kept_ms) = (self.ledger.now, turns.window_ms.max(turns.max_hold_ms));
        while let Some((last, oldest)) = self.state.talks.by().first()
            && (now.since(*last) > kept_ms || self.state.talks.len() > ROOMS)
        {
            self.state.talks.remove(&oldest.clone());
        }
    }

    /// Each local bot that hears a remote one reports the same post.
    pub(super) fn record_remote(&mut self, turns: &Turns, room: &Room, agent: &str, text: &str) {
        let remarks = self.state.talks.get(room).into_iter().flat_map(|talk| &talk.remarks);
        let is_known = remarks.rev().any(|remark| {
            remark.is_same(agent, text)
                && self.ledger.now.since(remark.at) <= turns.max_hold_ms.max(turns.arrival_ms)
        });
        if !is_known {
            self.record(turns, room, agent, text, None);
        }
    }

    fn is_open(&self, round: Option<u64>) -> bool {
        round.is_some_and(|id| self.state.rounds.get(&id).is_some())
    }

    pub(super) fn handles_of(&self, companion: &Companion, room: &Room) -> Vec<String> {
        let own = self.bots.on(&room.channel).filter(|bot| bot.agent.as_ref() == Some(&companion.agent));
        own.flat_map(|bot| &bot.handles).chain(&companion.bot_id).map(|handle| as_handle(handle)).collect()
    }
}

impl Remark {
    pub fn is_same(&self, agent: &str, text: &str) -> bool {
        self.agent == agent && one_line(&self.text, EXCERPT_CHARS / 2) == one_line(text, EXCERPT_CHARS / 2)
    }
}
