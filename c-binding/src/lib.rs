//! Troupe's C API. `include/troupe.h` is generated from this crate, and opens with the rules that all of
//! it keeps.

#![expect(clippy::missing_safety_doc, reason = "the header states the rules once, for C's readers")]

mod boundary;
mod effects;
mod service;
mod simulation;

pub use boundary::{TroupeStatus, troupe_string_free};
pub use service::*;
pub use simulation::*;
