//! What the commands do on their own, with no service behind them.

pub mod import;
pub mod maintenance;
#[cfg(unix)]
pub mod mcp;
