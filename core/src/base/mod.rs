//! What every layer builds on: names, time, text, JSON, limits, paging and errors.

pub(crate) mod calendar;
pub(crate) mod chat_text;
pub(crate) mod digits;
pub(crate) mod file_name;
pub(crate) mod graph;
pub(crate) mod ids;
pub(crate) mod json;
pub(crate) mod limits;
pub(crate) mod money;
pub(crate) mod name;
pub(crate) mod ornaments;
pub(crate) mod page;
pub(crate) mod problem;
pub(crate) mod quoting;
pub(crate) mod reading;
pub(crate) mod refusal;
pub(crate) mod shape;
pub(crate) mod text;
pub(crate) mod time;
