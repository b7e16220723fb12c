//! What switching remembers.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::base::text::fold;
use crate::base::time::{Timestamp, Uptime};
use crate::chat::{Fingerprint, Inbound, Place, Room};
use crate::protocol::view;
use crate::store::table::{Groups, Row, Table};

/// How long after one bot's copy of a message another bot's may come. Any later, the same words are
/// likelier to be a new message, which must not be lost.
const COPY_WINDOW_MS: u64 = 15_000;
const COPIES: usize = 256;
/// Bots that hear each other would otherwise answer one another's refusals without end.
const REFUSAL_PAUSE_MS: u64 = 600_000;

#[derive(Default)]
pub(crate) struct State {
    pub switches: Table<Switch>,
    pub routed: Routed,
}

impl State {
    pub fn view(&self) -> Vec<view::Switch> {
        let view = |switch: &Switch| view::Switch {
            room: switch.place.room.to_string(),
            account: switch.place.account.clone(),
            agent: switch.agent.clone(),
            sender: switch.sender.clone(),
            rule: switch.rule.clone(),
            since: switch.at,
        };
        self.switches.rows().map(view).collect()
    }
}

/// A conversation's sticky choice.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Switch {
    pub(super) place: Place,
    pub(super) agent: String,
    pub(super) sender: Option<String>,
    /// The rule that made it, unless a command did.
    pub(super) rule: Option<String>,
    pub(super) at: Timestamp,
    /// Who answered before, until the new agent has been told.
    pub(super) takes_over_from: Option<String>,
    /// Whether the chat has heard that a config error suspends the switch.
    pub(super) is_suspended: bool,
}

impl Row for Switch {
    const KIND: &'static str = "switch";
    type Key = Place;
    /// The accounts in a room that are switched to an agent.
    type Index = Groups<(Room, String), String>;

    fn key(&self) -> Place {
        self.place.clone()
    }

    fn storage_key(&self) -> String {
        serde_json::to_string(&self.place).expect("a place is plain data")
    }

    fn index(&self, index: &mut Self::Index, present: bool) {
        index.set((self.place.room.clone(), self.agent.clone()), self.place.account.clone(), present);
    }
}

/// The latest group messages that switching gave to an agent. Every bot in a group gets its own copy
/// of each, and the agent must answer only one. It is not stored, as copies come within moments.
#[derive(Default)]
pub(crate) struct Routed {
    latest: VecDeque<Delivery>,
    /// The chats that were lately told that nobody can answer.
    refused: VecDeque<(Place, Uptime)>,
    /// What the present request adds, unless it is rolled back.
    pending: Option<Addition>,
}

enum Addition {
    Message(Delivery),
    Refusal(Place, Uptime),
    /// Another copy of the message at this position.
    Copy(usize, (Bot, Option<String>)),
}

struct Delivery {
    fingerprint: Fingerprint,
    agent: String,
    /// Each bot whose copy has come, and that copy's id. The first is the one that is answered.
    copies: Vec<(Bot, Option<String>)>,
    is_switched: bool,
    at: Uptime,
}

/// An account, and the agent that the host gives its messages to.
type Bot = (String, String);

impl Routed {
    /// Takes note of a copy, and says whether its agent already has the message from another bot.
    pub(super) fn is_repeat(&mut self, inbound: &Inbound<'_>, agent: &str, now: Uptime) -> bool {
        let (fingerprint, host_agent) = (inbound.fingerprint(), fold(&inbound.origin.agent));
        let is_switched = agent != host_agent;
        let own = ((inbound.place.account.clone(), host_agent), inbound.message.id.clone());
        let is_same = |(_, it): &(usize, &Delivery)| {
            it.fingerprint.matches(&fingerprint) && it.agent == agent && now.since(it.at) < COPY_WINDOW_MS
        };
        for (position, delivery) in self.latest.iter().enumerate().filter(is_same) {
            match delivery.copies.iter().position(|(bot, _)| *bot == own.0) {
                Some(at) if own.1.is_some() && delivery.copies[at] == own => return at > 0,
                None if is_switched || delivery.is_switched => {
                    self.pending = Some(Addition::Copy(position, own));
                    return true;
                }
                _ => {}
            }
        }
        let delivery =
            Delivery { fingerprint, agent: agent.to_owned(), copies: vec![own], is_switched, at: now };
        self.pending = Some(Addition::Message(delivery));
        false
    }

    /// Takes note that a chat is turned away, and says whether it has to be told.
    pub(super) fn is_first_refusal(&mut self, place: &Place, now: Uptime) -> bool {
        let is_first =
            !self.refused.iter().any(|(told, at)| told == place && now.since(*at) < REFUSAL_PAUSE_MS);
        self.pending = is_first.then(|| Addition::Refusal(place.clone(), now));
        is_first
    }

    pub fn commit(&mut self) {
        match self.pending.take() {
            Some(Addition::Refusal(place, at)) => {
                self.refused.drain(..(self.refused.len() + 1).saturating_sub(COPIES));
                self.refused.push_back((place, at));
            }
            Some(Addition::Copy(position, copy)) => self.latest[position].copies.push(copy),
            Some(Addition::Message(delivery)) => {
                self.latest.drain(..(self.latest.len() + 1).saturating_sub(COPIES));
                self.latest.push_back(delivery);
            }
            None => {}
        }
    }

    pub fn roll_back(&mut self) {
        self.pending = None;
    }
}
