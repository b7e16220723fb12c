//! The small types that several kinds of record share.

mod author;
mod job;
mod said;

pub(crate) use author::Author;
pub(crate) use job::{Job, Seat};
pub(crate) use said::Said;
