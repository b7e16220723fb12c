//! The small types that several kinds of record share.

mod author;
mod job;
mod limit;
mod said;
mod usage;

pub(crate) use author::Author;
pub(crate) use job::{Job, Seat, Urgency};
pub(crate) use limit::Limit;
pub(crate) use said::Said;
pub(crate) use usage::{Charge, Usage, is_zero};
