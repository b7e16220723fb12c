//! `openclaw troupe import`.

use std::path::Path;

use napi_derive::napi;
use troupe_core::Timestamp;

use crate::{Result, fault, from_json, to_json};

#[napi]
pub struct Import(troupe_runtime::import::Import);

#[napi]
impl Import {
    #[napi(constructor, catch_unwind)]
    pub fn new(host: String, authored: String, state: String, now: f64) -> Result<Self> {
        let (host, authored, now) = (from_json(&host)?, from_json(&authored)?, Timestamp(now as u64));
        troupe_runtime::import::Import::new(&host, &authored, Path::new(&state), now).map(Self).map_err(fault)
    }

    #[napi(catch_unwind)]
    pub fn preview(&self, folder: String) -> Result<String> {
        to_json(&self.0.preview(Path::new(&folder)).map_err(fault)?)
    }

    #[napi(catch_unwind)]
    pub fn next_memory(&mut self) -> Result<String> {
        to_json(&self.0.next_memory())
    }

    #[napi(catch_unwind)]
    pub fn record(&mut self, reply: String) -> Result<()> {
        self.0.record(from_json(&reply)?).map_err(fault)
    }

    #[napi(catch_unwind)]
    pub fn outcome(&self) -> Result<String> {
        to_json(self.0.outcome())
    }

    #[napi(catch_unwind)]
    pub fn host_config(&self) -> Result<String> {
        to_json(self.0.host_config())
    }
}
