//! The vocabulary that switching, turn-taking and hand-offs share: messages, places, people and bots.

mod bots;
pub(crate) mod host;
mod inbound;
mod links;
mod mentions;
mod opening;
mod phrases;
mod place;
mod platforms;
pub(crate) mod rights;
mod scripts;
mod senders;
mod words;

pub(crate) use bots::{Bots, is_sent_by};
pub(crate) use inbound::{Fingerprint, Inbound, as_handle};
pub(crate) use mentions::{bare_handle, handle_form, is_crowd, mention};
pub(crate) use phrases::{Phrases, Searchable};
pub(crate) use place::{Place, PlacePattern, Room, account_id, spelled_chat};
pub(crate) use platforms::{Platform, WEBCHAT};
pub(crate) use senders::Senders;
pub(crate) use words::first_words;
