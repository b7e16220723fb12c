//! A message, with what every feature needs worked out once.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Message, Place, Searchable};
use crate::protocol::Origin;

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

    /// The same for every bot's copy of a message, within one process.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&self.place.room, &self.origin.sender, self.text.as_str()).hash(&mut hasher);
        hasher.finish()
    }
}
