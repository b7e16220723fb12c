//! A round: one message, and the turn that each companion has at it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::config::Mode;
use crate::base::time::{Timestamp, Uptime};
use crate::chat::{Fingerprint, Room};
use crate::protocol::Turn;
use crate::store::table::{Groups, Row};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Round {
    pub id: u64,
    pub room: Room,
    pub fingerprint: Fingerprint,
    pub began: Timestamp,
    pub mode: Mode,
    pub audience: Audience,
    /// In the order that they may speak.
    pub seats: Vec<Seat>,
    pub copies: Vec<Delivery>,
    /// The message mentions a stranger, who may turn out to be one of these companions.
    pub possibly_mentioned: BTreeSet<String>,
    /// How many messages in a row, up to this one, came from companions.
    pub calls_by_bots: usize,
    pub is_stopped: bool,
    /// Set once nothing is under way. Until then late copies still find their round.
    pub forget_at: Option<Uptime>,
}

/// Whom a message is for, besides those that it names.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Audience {
    Anyone,
    Everyone,
    Emergency,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Seat {
    pub agent: String,
    /// Its place in the configured order.
    pub order: usize,
    pub address: Address,
    /// The agent that its bot is switched to.
    pub stand_in: Option<String>,
    pub state: SeatState,
}

/// How a message singles a companion out, strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Address {
    Mentioned,
    Named,
    None,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SeatState {
    /// Its copy has not come. There is no deadline while an earlier message keeps the copy back.
    Expected(Option<Uptime>),
    Missed,
    /// It runs on another gateway, so it can be neither held nor waited for.
    Remote,
    Held(Uptime),
    Composing(Uptime),
    Answered,
    Passed,
    Failed,
    Skipped,
}

/// One bot's copy of the message.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Delivery {
    pub account: String,
    pub host_agent: String,
    pub message_id: Option<String>,
    /// This bot's id for the sender, unless that is a bot.
    pub person: Option<String>,
}

impl Seat {
    /// The agent that answers.
    pub fn speaker(&self) -> &str {
        self.stand_in.as_ref().unwrap_or(&self.agent)
    }
}

impl SeatState {
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Expected(_) | Self::Held(_) | Self::Composing(_))
    }

    pub fn is_vacant(self) -> bool {
        matches!(self, Self::Expected(_) | Self::Missed)
    }

    pub fn is_held(self) -> bool {
        matches!(self, Self::Held(_))
    }

    pub fn is_composing(self) -> bool {
        matches!(self, Self::Composing(_))
    }

    fn deadline(self) -> Option<Uptime> {
        match self {
            Self::Expected(until) => until,
            Self::Held(until) | Self::Composing(until) => Some(until),
            _ => None,
        }
    }
}

impl Round {
    pub fn seat_of(&self, agent: &str) -> Option<usize> {
        self.seats.iter().position(|seat| seat.agent.eq_ignore_ascii_case(agent))
    }

    /// The ids that the bots have for the person who wrote the message.
    pub fn person(&self) -> BTreeSet<String> {
        self.copies.iter().filter_map(|copy| copy.person.clone()).collect()
    }

    /// Brings those who are addressed to the front. The sort is stable, so the rest keep their order.
    pub fn seat_addressed_first(&mut self) {
        self.seats
            .sort_by_key(|seat| (seat.address, (seat.address == Address::Mentioned).then_some(seat.order)));
    }

    pub fn holds_nobody(&self) -> bool {
        self.mode == Mode::Advise || self.audience == Audience::Emergency
    }

    /// Whether the seat answers only if nobody else does.
    pub fn is_standby(&self, seat: &Seat) -> bool {
        self.mode == Mode::Single && self.audience == Audience::Anyone && seat.address != Address::Mentioned
    }

    /// What a held seat does now. Once it `must_end` its hold, that is never to go on waiting.
    pub fn turn_of(&self, index: usize, must_end: bool) -> Turn {
        let any = |test: &dyn Fn(&Seat) -> bool| self.seats.iter().any(test);
        if self.holds_nobody() {
            return Turn::Go;
        }
        let is_standby = self.is_standby(&self.seats[index]);
        let first = &self.seats[0];
        let is_taken = any(&|seat| seat.state == SeatState::Answered)
            || (first.state == SeatState::Remote && first.address != Address::None);
        if self.is_stopped || (is_standby && is_taken) {
            return Turn::Skip;
        }
        if is_standby && any(&|seat| seat.state.is_composing()) {
            return if must_end { Turn::Skip } else { Turn::Hold };
        }
        let awaits_addressee = first.address != Address::Mentioned
            && any(&|seat| {
                matches!(seat.state, SeatState::Expected(_)) && self.possibly_mentioned.contains(&seat.agent)
            });
        let waits = awaits_addressee || self.seats[..index].iter().any(|seat| seat.state.is_pending());
        if waits && !must_end { Turn::Hold } else { Turn::Go }
    }
}

#[derive(Default)]
pub(super) struct RoundIndex {
    pub room: Groups<Room, u64>,
    pub deadline: Groups<Uptime, u64>,
}

impl Row for Round {
    const KIND: &'static str = "round";
    type Key = u64;
    type Index = RoundIndex;

    fn key(&self) -> u64 {
        self.id
    }

    fn storage_key(&self) -> String {
        self.id.to_string()
    }

    fn index(&self, index: &mut RoundIndex, present: bool) {
        index.room.set(self.room.clone(), self.id, present);
        let deadlines = self.seats.iter().filter_map(|seat| seat.state.deadline()).chain(self.forget_at);
        if let Some(earliest) = deadlines.min() {
            index.deadline.set(earliest, self.id, present);
        }
    }
}
