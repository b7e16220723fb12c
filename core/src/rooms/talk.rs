//! What is stored of the talk in a room.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::text::one_line;
use crate::base::time::{Timestamp, Uptime};
use crate::chat::Room;
use crate::store::table::{Groups, Row};

/// How much of a bot's reply in a room is quoted to the bots that waited for it.
pub(super) const REPLY_CHARS: usize = 1500;
/// How much of any other recent reply is quoted.
pub(super) const EXCERPT_CHARS: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Talk {
    pub room: Room,
    /// Oldest first.
    pub remarks: Vec<Remark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chatter: Option<Chatter>,
    /// Oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exchanges: Vec<Exchange>,
}

/// A person's message, and who answered it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Exchange {
    pub round: u64,
    /// The id that each bot has for them.
    pub person: BTreeSet<String>,
    pub message: Option<String>,
    /// None if the message was for all of the bots.
    pub agent: Option<String>,
    /// By the wall clock, since a conversation goes stale while the gateway is down.
    pub at: Timestamp,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Remark {
    pub agent: String,
    pub text: String,
    /// What its age is told by, beside that of the posts in a platform's history.
    pub at: Timestamp,
    /// When the engine took it in, by which other bots' reports of the same post are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heard: Option<Uptime>,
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
        let last = last.max(self.exchanges.last().map(|exchange| exchange.at));
        index.set(last.unwrap_or_default(), self.key(), present);
    }
}

/// The messages from bots since a person last spoke in a room.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Chatter {
    pub messages: usize,
    /// By the wall clock, since a room is as silent while the gateway is down.
    pub lapses_at: Timestamp,
}

impl Remark {
    pub fn is_same(&self, agent: &str, text: &str) -> bool {
        self.agent == agent && one_line(&self.text, EXCERPT_CHARS / 2) == one_line(text, EXCERPT_CHARS / 2)
    }
}
