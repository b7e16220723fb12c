//! The test harness: `troupe simulate`, in this process.

use std::path::Path;

use napi_derive::napi;
use troupe_runtime::{ErrorKind, FilesIn, load_config};

use crate::{Result, fault, fault_of};

#[napi]
pub struct Simulation(Option<troupe_runtime::Simulation>);

fn open(config: troupe_core::Config, state: Option<String>) -> Result<Simulation> {
    let simulation = troupe_runtime::Simulation::open(config, state.as_deref().map(Path::new));
    Ok(Simulation(Some(simulation.map_err(fault)?)))
}

#[napi]
impl Simulation {
    #[napi(factory, catch_unwind)]
    pub fn from_file(path: String, state: Option<String>) -> Result<Self> {
        open(load_config(Path::new(&path)).map_err(fault)?, state)
    }

    #[napi(factory, catch_unwind)]
    pub fn from_text(config: String, base: String, state: Option<String>) -> Result<Self> {
        let document = troupe_core::parse_document(&config).map_err(fault)?;
        open(troupe_core::Config::load(&document, &FilesIn(base.into())), state)
    }

    /// The line of `troupe simulate`, and beside its `reply`, the `code` of a refusal.
    #[napi(catch_unwind)]
    pub fn play(&mut self, line: String) -> Result<String> {
        let simulation =
            self.0.as_mut().ok_or_else(|| fault_of(ErrorKind::Closed, "The simulation is closed."))?;
        let (mut played, kind) = simulation.play_with_kind(&line);
        if let Some(kind) = kind {
            played["code"] = kind.code().into();
        }
        Ok(played.to_string())
    }

    #[napi(catch_unwind)]
    pub fn close(&mut self) {
        self.0 = None;
    }
}
