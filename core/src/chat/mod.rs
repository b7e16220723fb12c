//! The vocabulary that switching, turn-taking and hand-offs share: messages, places, people and bots.

mod bots;
mod inbound;
mod mentions;
mod message;
mod phrases;
mod place;
mod relayed;
pub(crate) mod rights;
mod senders;
mod words;

pub(crate) use bots::{Bots, is_sent_by};
pub(crate) use inbound::{Fingerprint, Inbound, as_handle};
pub(crate) use mentions::{bare_handle, handle_form, is_crowd, mention};
pub use message::{HistoryPost, HistoryQuery, Message, SaidOutcome, Turn, Verdict};
pub(crate) use phrases::{Phrases, Searchable};
pub(crate) use place::{Place, PlacePattern, Room, WEBCHAT, account_id, spelled_chat};
pub use relayed::{as_chat_text, without_controls};
pub(crate) use senders::Senders;
pub(crate) use words::first_words;
