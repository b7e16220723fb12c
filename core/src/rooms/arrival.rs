//! A bot's copy of a message comes in: finds or opens its round, and fills its seat.

use std::collections::BTreeMap;

use super::chatter::Hearing;
use super::config::{Companion, Cue, Mode, Turns};
use super::round::{Address, Audience, Delivery, Round, SeatState};
use super::tx::Tx;
use crate::base::text::fold;
use crate::chat::{Inbound, Platform, Room, is_sent_by};
use crate::protocol::{Effect, HistoryQuery, Turn, Verdict};

const ROUNDS_PER_ROOM: usize = 100;
/// How many times in a row companions may call on each other before a person has spoken again.
const CALLS_BY_BOTS: usize = 3;

impl<'a> Tx<'a> {
    /// Adds turn-taking to the verdict that switching gave.
    pub fn admit(&mut self, inbound: &Inbound<'_>, mut verdict: Verdict) -> Verdict {
        let Inbound { origin, place, message, .. } = inbound;
        let Some(turns) = self.turns.filter(|_| message.group) else { return verdict };
        let Some(mode) = turns.mode_in(&place.room) else { return verdict };
        let bot = turns.companion(&origin.agent);
        // A bot that is switched to an outsider keeps its own seat.
        let Some(companion) = turns.companion(&verdict.agent).or(bot) else { return verdict };
        if let Some(bot) = bot {
            self.bots.learn(&place.room.channel, &place.account, Some(&bot.agent), &message.handles);
        }
        if message.command {
            return verdict;
        }
        let author = self.author(turns, inbound);
        if let Some(author) = author {
            if author.is_remote {
                self.record_remote(turns, &place.room, &author.agent, &message.text);
            }
            // Where bots hear each other, every answer would otherwise open a round of its own.
            if mode != Mode::Advise && !inbound.is_mentioned {
                return Verdict { turn: Turn::Skip, ..verdict };
            }
        }
        let copy = Delivery {
            account: place.account.clone(),
            host_agent: fold(&origin.agent),
            message_id: message.id.clone(),
            person: origin.sender.clone().filter(|_| author.is_none() && !message.from_bot),
        };
        let mut round = match self.round_for(inbound, &copy, companion) {
            Some(round) => round.clone(),
            None if mode != Mode::Advise && author.is_some() && self.bots_have_had_their_say(&place.room) => {
                return Verdict { turn: Turn::Skip, ..verdict };
            }
            None => match self.count_chatter(turns, &place.room, author.is_some() || message.from_bot) {
                Hearing::Heard => self.open_round(turns, mode, inbound, author.is_some()),
                Hearing::Unheard(notice) => {
                    return Verdict { turn: Turn::Skip, notice: notice.or(verdict.notice), ..verdict };
                }
            },
        };
        let is_redelivery = round.copies.contains(&copy);
        match round.seat_of(&companion.agent).map(|seat| &mut round.seats[seat].state) {
            _ if !is_redelivery => round.copies.push(copy),
            // The host tries a message again after a failure, which deserves another turn.
            Some(state @ SeatState::Failed) => *state = SeatState::Missed,
            _ => {}
        }
        let is_seated = self.fill_seat(turns, &mut round, inbound, companion, &verdict) || is_redelivery;
        let (id, holds_nobody) = (round.id, round.holds_nobody());
        self.note_late_copy(turns, &round);
        self.state.rounds.put(round);
        self.settle(turns, &place.room);
        if verdict.turn == Turn::Skip || !is_seated {
            verdict.turn = if mode == Mode::Advise { verdict.turn } else { Turn::Skip };
            return verdict;
        }
        self.announce(turns, id, companion, holds_nobody, verdict)
    }

    /// The verdict says whether the seat was let go at once, so that needs no effect.
    fn announce(
        &mut self,
        turns: &Turns,
        round: u64,
        companion: &Companion,
        holds_nobody: bool,
        mut verdict: Verdict,
    ) -> Verdict {
        let own = self.turn_id(round, &companion.agent);
        self.effects.retain(|effect| !matches!(effect, Effect::Release { id, .. } if *id == own));
        let Some((round, seat)) = self.find_turn(&own) else { return verdict };
        verdict.turn = match round.seats[seat].state {
            SeatState::Held(_) => Turn::Hold,
            SeatState::Composing(_) => Turn::Go,
            _ if holds_nobody => return verdict,
            _ => return Verdict { turn: Turn::Skip, ..verdict },
        };
        let Room { channel, chat, thread, .. } = &round.room;
        let reads_history =
            Platform::of(channel).has_history && turns.companions.iter().any(|other| other.is_remote);
        verdict.history = reads_history.then(|| HistoryQuery {
            round: self.round_key(round.id),
            chat: thread.as_ref().unwrap_or(chat).clone(),
            limit: turns.lookback,
        });
        verdict.max_hold_ms = (verdict.turn == Turn::Hold).then_some(turns.max_hold_ms);
        Verdict { id: Some(own), ..verdict }
    }

    /// The companion who wrote the message.
    fn author(&self, turns: &'a Turns, inbound: &Inbound<'_>) -> Option<&'a Companion> {
        let room = &inbound.place.room;
        let is_sender = |handle: &String| is_sent_by(inbound.origin, &room.channel, handle);
        turns.companions.iter().find(|companion| self.handles_of(companion, room).iter().any(is_sender))
    }

    fn bots_have_had_their_say(&self, room: &Room) -> bool {
        let latest = self.state.rounds.by().room.iter(room).next_back();
        latest.is_some_and(|id| self.state.rounds[id].calls_by_bots >= CALLS_BY_BOTS)
    }

    /// Ids differ between accounts, so each account's nth copy of a text belongs to its nth round.
    fn round_for(&self, inbound: &Inbound<'_>, copy: &Delivery, companion: &Companion) -> Option<&Round> {
        let fingerprint = inbound.fingerprint();
        let rounds = self.state.rounds.by().room.iter(&inbound.place.room).map(|id| &self.state.rounds[id]);
        let rounds: Vec<_> = rounds.filter(|round| round.fingerprint.matches(&fingerprint)).collect();
        let state = |round: &Round| round.seat_of(&companion.agent).map(|seat| round.seats[seat].state);
        let redelivered =
            rounds.iter().find(|round| copy.message_id.is_some() && round.copies.contains(copy));
        let is_own = |other: &Delivery| other.account == copy.account && other.host_agent == copy.host_agent;
        let awaited = rounds.iter().filter(|round| !round.copies.iter().any(is_own));
        // A copy that was lost must not put the bot one round behind for good.
        redelivered.or(awaited.min_by_key(|round| state(round) == Some(SeatState::Missed))).copied()
    }

    /// False if the seat went to another copy.
    fn fill_seat(
        &self,
        turns: &Turns,
        round: &mut Round,
        inbound: &Inbound<'_>,
        companion: &Companion,
        verdict: &Verdict,
    ) -> bool {
        let speaker = fold(&verdict.agent);
        let taken = round.seats.iter().position(|seat| !seat.state.is_vacant() && seat.speaker() == speaker);
        let Some(target) = taken.or(round.seat_of(&companion.agent)) else { return false };
        let own = round.seat_of(&inbound.origin.agent).filter(|own| round.seats[*own].state.is_vacant());
        own.into_iter().for_each(|own| round.seats[own].state = SeatState::Missed);
        let seat = &mut round.seats[target];
        let is_seated = seat.state.is_vacant() && verdict.turn != Turn::Skip;
        if is_seated {
            seat.state = SeatState::Held(self.ledger.uptime.plus(turns.max_hold_ms));
            seat.stand_in = Some(speaker).filter(|agent| *agent != seat.agent);
        }
        if inbound.is_mentioned {
            seat.address = Address::Mentioned;
        }
        // The agent that a bot is switched to answers as early as the bot would have.
        if let Some(own) = own.filter(|own| *own < target) {
            round.seats[target].address = round.seats[target].address.min(round.seats[own].address);
            round.seats.swap(own, target);
        }
        round.seat_addressed_first();
        is_seated
    }

    fn open_round(&mut self, turns: &Turns, mode: Mode, inbound: &Inbound<'_>, is_from_bot: bool) -> Round {
        let room = &inbound.place.room;
        // Each cue in the text, and where it first stands.
        let mut cues = BTreeMap::new();
        for (at, cue) in turns.cues.find(&inbound.text) {
            cues.entry(*cue).and_modify(|first| *first = at.min(*first)).or_insert(at);
        }
        let is_emergency = cues.contains_key(&Cue::Emergency { in_single_mode: true })
            || (mode != Mode::Single && cues.contains_key(&Cue::Emergency { in_single_mode: false }));
        let audience = match (is_from_bot, is_emergency, cues.contains_key(&Cue::Everyone)) {
            (false, true, _) => Audience::Emergency,
            (false, false, true) => Audience::Everyone,
            _ => Audience::Anyone,
        };
        let earlier = self.state.rounds.by().room.all(room);
        // A bot that is held cannot even receive the next message.
        if audience == Audience::Emergency {
            earlier.iter().for_each(|id| self.end_holds(*id));
        }
        let calls_before = earlier.last().map_or(0, |id| self.state.rounds[id].calls_by_bots);
        if earlier.len() >= ROUNDS_PER_ROOM {
            self.close(earlier[0]);
        }
        let (seats, possibly_mentioned) = self.seats(turns, mode, inbound, &cues);
        let mut round = Round {
            id: self.ledger.serial.next(),
            room: room.clone(),
            fingerprint: inbound.fingerprint(),
            began: self.ledger.now,
            mode,
            audience,
            seats,
            copies: Vec::new(),
            possibly_mentioned,
            calls_by_bots: if is_from_bot { calls_before + 1 } else { 0 },
            is_stopped: false,
            forget_at: None,
        };
        round.seat_addressed_first();
        round
    }
}
