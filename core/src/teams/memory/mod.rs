//! What a team keeps between runs: mail, topics, values, documents and learnings. Each has one owner here.

/// Implements the keys of a row that is found by its serial number.
macro_rules! keyed_by_serial {
    () => {
        type Key = u64;

        fn key(&self) -> u64 {
            self.serial
        }

        fn storage_key(&self) -> String {
            self.serial.to_string()
        }
    };
}

/// Implements the keys of a row that is found by its team and slot.
macro_rules! keyed_by_team_and_slot {
    () => {
        type Key = (Name, Slot);

        fn key(&self) -> Self::Key {
            (self.team.clone(), self.slot.clone())
        }

        fn storage_key(&self) -> String {
            format!("{}/{}", self.team.folded(), self.slot.storage_key())
        }
    };
}

mod documents;
mod learning;
mod learnings;
mod mail;
mod message;
mod shelf;
mod topics;
mod values;
mod vocabulary;

pub(crate) use documents::{Document, Documents, admitted_type, document_key};
pub(crate) use learning::{AUTOMATIC_CONFIDENCE, Learning, LearningSource, STATED_CHARS};
pub(crate) use learnings::Learnings;
pub(crate) use mail::{Inbox, Mail};
pub(crate) use message::{Body, Message, Tray};
pub(crate) use shelf::{Shelf, Slot, check_key, composed};
pub(crate) use topics::{TopicEvent, Topics};
pub(crate) use values::{Entry, Values};
