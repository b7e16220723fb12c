//! Runs Troupe's engine on SQLite: a [`Service`] in real time, and a [`Simulation`] on virtual time, for tests.
//! `examples/drive_a_team.rs` and `examples/test_a_config.rs` show them at work.
//!
//! What this documentation does not show is for Troupe's own crates, and may change.

#![forbid(unsafe_code)]

mod broadcast;
mod clock;
mod database;
mod error;
mod files;
#[doc(hidden)]
pub mod import;
mod lock;
pub mod maintenance;
#[cfg(unix)]
mod mcp;
mod one_shot;
mod runtime;
mod service;
mod shared_folder;
mod simulate;

pub use error::Error;
pub use files::{FilesIn, load_config, load_team};
#[cfg(unix)]
#[doc(hidden)]
pub use mcp::relay_mcp;
#[doc(hidden)]
pub use runtime::{Input, Response, Runtime};
pub use service::Service;
pub use simulate::Simulation;
