//! The test harness: `troupe simulate`, in this process.

use std::path::Path;

use napi_derive::napi;
use troupe_runtime::{FilesIn, load_config};

use crate::fault;

#[napi]
pub struct Simulation(Option<troupe_runtime::Simulation>);

fn open(config: troupe_core::Config, state: Option<String>) -> napi::Result<Simulation> {
    let simulation = troupe_runtime::Simulation::open(config, state.as_deref().map(Path::new));
    Ok(Simulation(Some(simulation.map_err(fault)?)))
}

#[napi]
impl Simulation {
    #[napi(factory, catch_unwind)]
    pub fn from_file(path: String, state: Option<String>) -> napi::Result<Self> {
        open(load_config(Path::new(&path)).map_err(fault)?, state)
    }

    #[napi(factory, catch_unwind)]
    pub fn from_text(config: String, base: String, state: Option<String>) -> napi::Result<Self> {
        let document = troupe_core::parse_document(&config).map_err(fault)?;
        open(troupe_core::Config::load(&document, &FilesIn(base.into())), state)
    }

    #[napi(catch_unwind)]
    pub fn play(&mut self, line: String) -> napi::Result<String> {
        Ok(self.0.as_mut().ok_or_else(|| fault("The simulation is closed."))?.play(&line).to_string())
    }

    #[napi(catch_unwind)]
    pub fn close(&mut self) {
        self.0 = None;
    }
}
