//! Hand-offs between bots.

mod args;

pub(crate) use args::{SCHEMA, TOOL};
