//! How each schedule stands. Only this folder writes that. When a run starts is for `recurring` to say.

mod reports;
mod timetable;

pub(crate) use reports::{Report, Reports};
pub(crate) use timetable::{Entry, Happening, Pause, Poll, Timetable};
