//! A message, with what every feature needs worked out once.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::{Place, Searchable};
use crate::base::limits::NAME_CHARS;
use crate::base::text::{fold, one_line};
use crate::protocol::{Message, Origin};

pub(crate) struct Inbound<'a> {
    pub origin: &'a Origin,
    pub place: Place,
    pub message: &'a Message,
    pub text: Searchable,
}

impl<'a> Inbound<'a> {
    /// None if the host did not say which chat it is in.
    pub fn new(origin: &'a Origin, message: &'a Message) -> Option<Self> {
        Some(Self { origin, place: Place::of(origin)?, message, text: Searchable::new(&message.text) })
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let mut hasher = DefaultHasher::new();
        let room = &self.place.room;
        // Feishu gives each bot its own id for the sender, and takes the bot's own mention out of the text.
        // But unlike others, it gives them all the same id for the message.
        if let Some(id) = self.message.id.as_ref().filter(|_| room.channel == "feishu") {
            (room, id).hash(&mut hasher);
            return Fingerprint { hash: hasher.finish(), reply_to: None };
        }
        (room, &self.origin.sender, self.text.as_str()).hash(&mut hasher);
        Fingerprint { hash: hasher.finish(), reply_to: self.message.reply_to.as_deref().map(as_handle) }
    }
}

/// What every bot's copy of a message has in common. It holds within one process.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    hash: u64,
    reply_to: Option<String>,
}

impl Fingerprint {
    /// A "yes" to one bot is not the "yes" to another. Not every copy says whom it replies to.
    pub fn matches(&self, other: &Self) -> bool {
        self.hash == other.hash
            && self.reply_to.as_ref().zip(other.reply_to.as_ref()).is_none_or(|(a, b)| a == b)
    }
}

/// The form in which two spellings of a name or id on a platform are equal.
pub(crate) fn as_handle(text: &str) -> String {
    fold(&one_line(text, NAME_CHARS)).trim_start_matches('@').to_owned()
}
