//! Who is talking with whom, so that the bot that answered a person gets their next message.

use super::config::{Mode, Turns};
use super::round::{Audience, Round, SeatState};
use super::talk::Exchange;
use super::tx::Tx;
use crate::base::time::Timestamp;
use crate::chat::{Inbound, Room};

const EXCHANGES_PER_ROOM: usize = 100;

impl Tx<'_> {
    /// The companion that is answering the sender here, or that last did so within `followUpMs`.
    pub(super) fn partner_of(&self, turns: &Turns, inbound: &Inbound<'_>) -> Option<String> {
        let (room, sender) = (&inbound.place.room, inbound.origin.sender.as_ref()?);
        let latest = |room: &Room, is_about: &dyn Fn(&Exchange) -> bool| {
            let theirs = |exchange: &Exchange| exchange.person.contains(sender) && is_about(exchange);
            self.exchanges(turns, room).filter(theirs).max_by_key(|exchange| exchange.round)
        };
        // A bot may answer in a new thread, which has the id of the message that it answers.
        let in_parent = || {
            let thread = room.thread.as_ref()?;
            latest(&Room { thread: None, ..room.clone() }, &|it| it.message.as_ref() == Some(thread))
        };
        latest(room, &|_| true).or_else(in_parent)?.agent
    }

    fn exchanges<'s>(&'s self, turns: &'s Turns, room: &Room) -> impl Iterator<Item = Exchange> + use<'s> {
        let now = self.ledger.now;
        let ended = self.state.talks.get(room).into_iter().flat_map(|talk| talk.exchanges.iter().cloned());
        let under_way = self.state.rounds.by().room.all(room).into_iter().filter_map(move |id| {
            let round = &self.state.rounds[&id];
            round.exchange(&round.seats.iter().find(|seat| seat.state.is_composing())?.agent, now)
        });
        ended.chain(under_way).filter(move |exchange| now.since(exchange.at) < turns.follow_up_ms)
    }

    pub(super) fn note_answer(&mut self, turns: &Turns, round: u64, agent: &str) {
        let now = self.ledger.now;
        let Some(round) = self.state.rounds.get(&round).filter(|_| turns.follow_up_ms > 0) else { return };
        let Some(exchange) = round.exchange(agent, now) else { return };
        self.edit_talk(turns, &round.room.clone(), |talk| {
            talk.exchanges
                .retain(|old| old.round != exchange.round && now.since(old.at) < turns.follow_up_ms);
            talk.exchanges.drain(..(talk.exchanges.len() + 1).saturating_sub(EXCHANGES_PER_ROOM));
            talk.exchanges.push(exchange);
        });
    }

    /// A copy that comes after the answer may have another id for the person.
    pub(super) fn note_late_copy(&mut self, turns: &Turns, round: &Round) {
        if !round.seats.iter().any(|seat| seat.state == SeatState::Answered) {
            return;
        }
        let person = round.person();
        let mut exchanges = self.state.talks.get(&round.room).into_iter().flat_map(|talk| &talk.exchanges);
        if let Some(at) = exchanges.position(|it| it.round == round.id && it.person != person) {
            self.edit_talk(turns, &round.room, |talk| talk.exchanges[at].person = person);
        }
    }
}

impl Round {
    fn exchange(&self, agent: &str, at: Timestamp) -> Option<Exchange> {
        let person = self.person();
        (self.mode == Mode::Single && !person.is_empty()).then(|| Exchange {
            round: self.id,
            person,
            message: self.copies.first().and_then(|copy| copy.message_id.clone()),
            agent: (self.audience == Audience::Anyone).then(|| agent.to_owned()),
            at,
        })
    }
}
