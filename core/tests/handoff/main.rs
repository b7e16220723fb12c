//! Hand-offs, through the engine's public interface and on virtual time.

mod chains;
mod config;
mod faults;
mod files;
mod last_words;
mod mentions;
mod names;
mod posing;
mod questions;
mod rights;
mod silence;
mod storage;
#[path = "../support/mod.rs"]
mod support;
mod world;
