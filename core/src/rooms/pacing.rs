//! Moves rounds on: lets held bots go as others finish, and as deadlines pass.

use std::collections::BTreeSet;

use super::config::Turns;
use super::round::{Round, Seat, SeatState};
use super::tx::Tx;
use super::unanswered::Silence;
use crate::base::reading::is_silence;
use crate::chat::{Place, Room};
use crate::protocol::{Effect, Origin, SaidOutcome, Turn};

/// A turn whose end is never reported stops counting after this. It is longer than any hold.
const COMPOSING_MS: u64 = 300_000;
/// A finished round is kept at least this long, so that a late copy is not answered again.
const LEAST_MEMORY_MS: u64 = 30_000;

impl Tx<'_> {
    /// Gives what the room is to be told, if the turn leaves its message unanswered.
    pub fn said(
        &mut self,
        origin: &Origin,
        ids: &[String],
        outcome: SaidOutcome,
        text: &str,
    ) -> Option<String> {
        let turns = self.turns?;
        let mut own: Vec<_> = ids.iter().filter_map(|id| self.find_turn(id)).collect();
        let room =
            own.first().map(|(round, _)| round.room.clone()).or_else(|| Some(Place::of(origin)?.room))?;
        if ids.is_empty() {
            own.extend(self.oldest_turn(&room, &origin.agent));
        }
        let speaker = own.first().map_or(&origin.agent, |(round, seat)| &round.seats[*seat].agent).clone();
        let last = own.last().map(|(round, seat)| (round.id, round.seats[*seat].state));
        let own: Vec<_> = own.into_iter().map(|(round, seat)| (round.id, seat)).collect();
        let has_spoken = outcome == SaidOutcome::Ok && !is_silence(text);
        for (id, seat) in &own {
            self.state.rounds.update(id, |round| round.end_turn(*seat, outcome, has_spoken));
        }
        if let Some(companion) =
            turns.companion(&speaker).filter(|_| has_spoken && turns.mode_in(&room).is_some())
        {
            self.record(turns, &room, &companion.agent, text, own.iter().map(|(id, _)| *id).max());
            own.iter().for_each(|(id, _)| self.note_answer(turns, *id, &companion.agent));
        }
        self.settle(turns, &room);
        let is_known = Place::of(origin).is_some() && (last.is_some() || !ids.is_empty());
        let round = last.and_then(|(id, _)| self.state.rounds.get(&id));
        let silence = Silence { outcome, was: last.map_or(SeatState::Failed, |(_, was)| was), round };
        silence.notice(turns, &room, &speaker).filter(|_| is_known && !has_spoken)
    }

    fn oldest_turn(&self, room: &Room, agent: &str) -> Option<(&Round, usize)> {
        self.state.rounds.by().room.iter(room).map(|id| &self.state.rounds[id]).find_map(|round| {
            let seat = round
                .seats
                .iter()
                .position(|seat| seat.state.is_composing() && seat.speaker().eq_ignore_ascii_case(agent));
            Some((round, seat?))
        })
    }

    pub fn fire_next_timer(&mut self) {
        let Some((_, &id)) = self.state.rounds.by().deadline.first() else { return };
        match self.turns {
            Some(turns) => self.settle(turns, &self.state.rounds[&id].room.clone()),
            None => self.close(id),
        }
    }

    /// The turns that were under way have ended unreported. A channel that delivers their messages
    /// again gets new rounds for them.
    pub fn recover(&mut self) {
        self.close_where(|_| true);
    }

    pub fn fit_to_config(&mut self) {
        let turns = self.turns;
        self.close_where(|round| {
            turns.is_none_or(|turns| {
                turns.mode_in(&round.room) != Some(round.mode)
                    || turns.companions.len() != round.seats.len()
                    || round.seats.iter().any(|seat| turns.companion(&seat.agent).is_none())
            })
        });
    }

    fn close_where(&mut self, is_outdated: impl Fn(&Round) -> bool) {
        let outdated = self.state.rounds.rows().filter(|round| is_outdated(round)).map(|round| round.id);
        for id in outdated.collect::<Vec<_>>() {
            self.close(id);
        }
    }

    pub(super) fn close(&mut self, id: u64) {
        self.end_holds(id);
        self.state.rounds.remove(&id);
    }

    /// Does now what the cap would do later.
    pub(super) fn end_holds(&mut self, id: u64) {
        let mut round = self.state.rounds[&id].clone();
        self.release(&mut round, true);
        self.store(round);
    }

    /// Brings every round in the room up to date.
    pub(super) fn settle(&mut self, turns: &Turns, room: &Room) {
        let now = self.ledger.uptime;
        // The host gives a bot a chat's messages one at a time. So one that is held, or that waits for the
        // bot's running turn, keeps the later ones back.
        let (mut composing, mut backed_up) = (BTreeSet::new(), BTreeSet::new());
        for id in self.state.rounds.by().room.all(room) {
            let mut round = self.state.rounds[&id].clone();
            for seat in &mut round.seats {
                seat.state = match seat.state {
                    SeatState::Expected(_) if backed_up.contains(&seat.agent) => SeatState::Expected(None),
                    SeatState::Expected(until) => match until.unwrap_or(now.plus(turns.arrival_ms)) {
                        until if until <= now => SeatState::Missed,
                        until => SeatState::Expected(Some(until)),
                    },
                    SeatState::Composing(until) if until <= now => SeatState::Failed,
                    other => other,
                };
            }
            self.release(&mut round, false);
            for Seat { agent, state, .. } in &round.seats {
                if state.is_held() || (state.is_composing() && !composing.insert(agent.clone())) {
                    backed_up.insert(agent.clone());
                }
            }
            let is_over = !round.seats.iter().any(|seat| seat.state.is_pending());
            let late_ms = turns.max_hold_ms.max(turns.arrival_ms).max(LEAST_MEMORY_MS);
            round.forget_at = is_over.then(|| round.forget_at.unwrap_or(now.plus(late_ms)));
            match round.forget_at.is_some_and(|at| at <= now) {
                true => self.state.rounds.remove(&id),
                false => self.store(round),
            }
        }
    }

    fn release(&mut self, round: &mut Round, must_end: bool) {
        let now = self.ledger.uptime;
        for index in 0..round.seats.len() {
            let SeatState::Held(cap) = round.seats[index].state else { continue };
            let turn = round.turn_of(index, must_end || cap <= now);
            let seat = &mut round.seats[index];
            seat.state = match turn {
                Turn::Hold => continue,
                Turn::Go => SeatState::Composing(now.plus(COMPOSING_MS)),
                Turn::Skip => SeatState::Skipped,
            };
            let agent = seat.speaker().to_owned();
            self.effects.push(Effect::Release { id: self.turn_id(round.id, &seat.agent), agent, turn });
        }
    }

    fn store(&mut self, round: Round) {
        if self.state.rounds[&round.id] != round {
            self.state.rounds.put(round);
        }
    }
}

impl Round {
    fn end_turn(&mut self, index: usize, outcome: SaidOutcome, has_spoken: bool) {
        let state = &mut self.seats[index].state;
        // One bot's hold may be cancelled without the others'.
        self.is_stopped |= outcome == SaidOutcome::Stopped && state.is_composing();
        *state = match outcome {
            _ if has_spoken => SeatState::Answered,
            _ if !state.is_held() && !state.is_composing() => *state,
            SaidOutcome::Ok => SeatState::Passed,
            SaidOutcome::Error => SeatState::Failed,
            // The host may deliver the message again, as it does when it restarts the channel.
            SaidOutcome::Stopped if state.is_held() => SeatState::Missed,
            SaidOutcome::Stopped => SeatState::Skipped,
        };
    }
}
