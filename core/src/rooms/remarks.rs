//! Keeps what companions have lately said in each room.

use super::config::{Companion, Turns};
use super::talk::{Chatter, EXCERPT_CHARS, REPLY_CHARS, Remark, Talk};
use super::tx::Tx;
use crate::base::text::one_line;
use crate::chat::{Room, as_handle};

const ROOMS: usize = 1000;

impl Tx<'_> {
    pub(super) fn record(&mut self, turns: &Turns, room: &Room, agent: &str, text: &str, round: Option<u64>) {
        let now = self.ledger.now;
        let mut remarks = self.state.talks.get(room).map(|talk| talk.remarks.clone()).unwrap_or_default();
        remarks.retain(|remark| now.since(remark.at) <= turns.window_ms || self.is_open(remark.round));
        remarks.drain(..(remarks.len() + 1).saturating_sub(turns.lookback));
        for remark in remarks.iter_mut().filter(|remark| !self.is_open(remark.round)) {
            remark.text = one_line(&remark.text, EXCERPT_CHARS);
        }
        let (text, heard) = (one_line(text, REPLY_CHARS), Some(self.ledger.uptime));
        remarks.push(Remark { agent: agent.to_owned(), text, at: now, heard, round });
        self.edit_talk(turns, room, |talk| talk.remarks = remarks);
    }

    pub(super) fn set_chatter(&mut self, turns: &Turns, room: &Room, chatter: Option<Chatter>) {
        self.edit_talk(turns, room, |talk| talk.chatter = chatter);
    }

    /// Also forgets the rooms that have long been quiet.
    pub(super) fn edit_talk(&mut self, turns: &Turns, room: &Room, edit: impl FnOnce(&mut Talk)) {
        let (remarks, chatter, exchanges) = Default::default();
        let known = self.state.talks.get(room).cloned();
        let mut talk = known.unwrap_or_else(|| Talk { room: room.clone(), remarks, chatter, exchanges });
        edit(&mut talk);
        self.state.talks.put(talk);
        let (now, kept_ms) =
            (self.ledger.now, turns.window_ms.max(turns.max_hold_ms).max(turns.follow_up_ms));
        while let Some((last, oldest)) = self.state.talks.by().first()
            && (now.since(*last) > kept_ms || self.state.talks.len() > ROOMS)
        {
            self.state.talks.remove(&oldest.clone());
        }
    }

    /// Each local bot that hears a remote one reports the same post.
    pub(super) fn record_remote(&mut self, turns: &Turns, room: &Room, agent: &str, text: &str) {
        let remarks = self.state.talks.get(room).into_iter().flat_map(|talk| &talk.remarks);
        let copy_window_ms = turns.max_hold_ms.max(turns.arrival_ms);
        let is_known = remarks.rev().any(|remark| {
            remark.is_same(agent, text)
                && remark.heard.is_some_and(|heard| self.ledger.uptime.since(heard) <= copy_window_ms)
                && self.ledger.now.since(remark.at) <= turns.window_ms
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
