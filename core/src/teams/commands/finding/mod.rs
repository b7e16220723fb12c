//! Finds what an actor names, among what they may know of. To them, anything else does not exist.

mod agents;
mod names;
mod people;

pub(super) use agents::*;
pub(in crate::teams) use names::*;
pub(in crate::teams) use people::*;
