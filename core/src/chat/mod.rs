//! The vocabulary that switching and turn-taking share: messages, places, senders and phrases.

mod message;

pub use message::{HistoryQuery, Message, Post, SaidOutcome, Turn, Verdict};
