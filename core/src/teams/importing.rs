//! Stores a team's memory from another plugin.

use serde_json::Value;

use super::tx::Tx;
use crate::import::Memory;
use crate::refusal::{Result, refuse};

impl Tx<'_> {
    pub fn import(&mut self, _memory: Memory) -> Result<Value> {
        refuse!("This build cannot import memory.")
    }
}
