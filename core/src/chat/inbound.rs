//! A message, with what every feature needs worked out once.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::opening::opening;
use super::{Phrases, Place, Platform, Searchable};
use crate::base::limits::NAME_CHARS;
use crate::base::text::{fold, one_line};
use crate::protocol::{Message, Origin};

const MENTIONS: usize = 100;

pub(crate) struct Inbound<'a> {
    pub origin: &'a Origin,
    pub place: Place,
    pub message: &'a Message,
    pub text: Searchable,
    /// The handles that it mentions or replies to. The host also finds mentions inside links, and these lack them.
    pub mentions: BTreeSet<String>,
    /// Whether the receiving bot is one of those.
    pub is_mentioned: bool,
}

impl<'a> Inbound<'a> {
    /// None if the host did not say which chat it is in.
    pub fn new(origin: &'a Origin, message: &'a Message) -> Option<Self> {
        let (place, text) = (Place::of(origin)?, Searchable::new(&message.text));
        let reported: BTreeSet<_> = message.mentions.iter().take(MENTIONS).map(|id| as_handle(id)).collect();
        let mut linked = BTreeSet::new();
        if text.has_links() && !reported.is_empty() {
            let sign = if Platform::of(&place.room.channel).has_bare_mentions { "" } else { "@" };
            let written: Vec<_> = reported.iter().map(|id| (format!("{sign}{id}"), id)).collect();
            linked =
                Phrases::new(written.iter().map(|(form, id)| (&**form, (*id).clone()))).only_in_links(&text);
        }
        let mut mentions = &reported - &linked;
        mentions.extend(message.reply_to.as_deref().map(as_handle));
        let is_among =
            |ids: &BTreeSet<String>| message.handles.iter().any(|own| ids.contains(&as_handle(own)));
        let is_mentioned = message.mentioned && (!is_among(&linked) || is_among(&mentions));
        Some(Self { origin, place, message, text, mentions, is_mentioned })
    }

    /// Where the words may start: at the beginning, and after each opening mention if one is of this bot.
    pub fn starts(&self) -> Vec<usize> {
        let own: Vec<_> =
            self.message.handles.iter().take(MENTIONS).map(|handle| as_handle(handle)).collect();
        let (after_mentions, has_own) = opening(self.text.as_str(), &own, &self.mentions);
        [0].into_iter().chain(after_mentions.into_iter().filter(|_| has_own || self.is_mentioned)).collect()
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let mut hasher = DefaultHasher::new();
        let room = &self.place.room;
        if let Some(id) = self.message.id.as_ref().filter(|_| Platform::of(&room.channel).has_ids_per_app) {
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
