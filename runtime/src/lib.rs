//! Runs Troupe's engine on SQLite. [`Runtime`] is driven by its caller's clock; [`Service`] drives
//! one on a thread of its own, in real time; [`Simulation`] drives one on virtual time, for tests.
//!
//! `examples/drive_a_team.rs` and `examples/test_a_config.rs` show the last two at work.

#![forbid(unsafe_code)]

mod broadcast;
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
pub use runtime::{Input, Response, Runtime};
pub use service::Service;
pub use simulate::Simulation;
