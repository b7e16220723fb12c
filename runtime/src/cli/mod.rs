//! What the commands do on their own, with no service behind them.

pub mod command;
pub mod import;
pub mod maintenance;
#[cfg(unix)]
mod mcp;
