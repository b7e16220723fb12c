//! The vocabulary that switching, turn-taking and hand-offs share: messages, places, people and bots.

mod bots;
pub(crate) mod host;
mod inbound;
mod mentions;
mod phrases;
mod place;
pub(crate) mod rights;
mod senders;
mod words;

pub(crate) use bots::{Bots, is_sent_by};
pub(crate) use inbound::{Fingerprint, Inbound, as_handle};
pub(crate) use mentions::{bare_handle, handle_form, is_crowd, mention};
pub(crate) use phrases::{Phrases, Searchable};
pub(crate) use place::{PLATFORMS, Place, PlacePattern, Room, WEBCHAT, account_id, spelled_chat};
pub(crate) use senders::Senders;
pub(crate) use words::first_words;
