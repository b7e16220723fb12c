//! The vocabulary that switching and turn-taking share: messages, places, senders and phrases.

mod inbound;
mod message;
mod phrases;
mod place;
mod senders;

pub(crate) use inbound::{Fingerprint, Inbound, as_handle};
pub use message::{HistoryQuery, Message, Post, SaidOutcome, Turn, Verdict};
pub(crate) use phrases::{Phrases, Searchable};
pub(crate) use place::{Place, PlacePattern, Room, WEBCHAT};
pub(crate) use senders::Senders;
