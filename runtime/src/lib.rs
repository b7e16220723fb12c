//! Runs Troupe's engine on SQLite: a [`Service`] in real time, and a [`Simulation`] on virtual time, for tests.
//! `examples/drive_a_team.rs` and `examples/test_a_config.rs` show them at work. [`exec`] supervises child
//! processes.
//!
//! What this documentation does not show is for Troupe's own crates, and may change.

#![deny(unsafe_code)]

mod cli;
mod error;
pub mod exec;
mod files;
#[doc(hidden)]
pub mod git;
#[doc(hidden)]
pub mod rehearse;
mod service;
mod simulate;
mod store;

#[doc(hidden)]
pub use cli::command::run_command;
#[doc(hidden)]
pub use cli::import;
pub use cli::maintenance;
pub use error::{Error, ErrorKind};
#[doc(hidden)]
pub use files::config_text;
pub use files::{FilesIn, load_config, load_team};
pub use service::Service;
#[doc(hidden)]
pub use service::runtime::{Input, Response, Runtime};
pub use simulate::Simulation;
