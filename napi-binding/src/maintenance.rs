//! Work on a state folder from the host's command line.

use std::path::Path;

use napi_derive::napi;
use serde_json::json;
use troupe_runtime::{Error, maintenance};

use crate::config::Config;
use crate::{Result, fault, from_json, reply_json, to_json};

#[napi(catch_unwind)]
pub fn owner(folder: String) -> Result<String> {
    to_json(&maintenance::owner(Path::new(&folder)))
}

#[napi(catch_unwind)]
pub fn view(folder: String, config: &Config, query: String) -> Result<String> {
    maintenance::view(Path::new(&folder), config.loaded.clone(), from_json(&query)?)
        .map(reply_json)
        .map_err(fault)
}

#[napi(catch_unwind)]
pub fn save_files(folder: String, config: &Config, run: String, out: String) -> Result<String> {
    let saved = maintenance::save_files(Path::new(&folder), config.loaded.clone(), &run, Path::new(&out));
    to_json(&saved.map_err(fault)?)
}

#[napi(catch_unwind)]
pub fn verify(folder: String) -> Result<()> {
    maintenance::verify(Path::new(&folder)).map_err(fault)
}

/// What is wrong with the database, if anything, as the doctor's facts have it.
#[napi(catch_unwind)]
pub fn diagnose(folder: String) -> Result<String> {
    let fault = maintenance::verify(Path::new(&folder)).err();
    let (cause, remedy) = fault.as_ref().map(Error::cause_and_remedy).unzip();
    to_json(&json!({ "database_fault": cause, "database_remedy": remedy.flatten() }))
}

#[napi(catch_unwind)]
pub fn back_up(folder: String, file: String) -> Result<()> {
    maintenance::back_up(Path::new(&folder), Path::new(&file)).map_err(fault)
}

#[napi(catch_unwind)]
pub fn call_at_rest(folder: String, config: &Config, request: String) -> Result<String> {
    let reply = maintenance::call_at_rest(Path::new(&folder), config.loaded.clone(), from_json(&request)?);
    reply.map(reply_json).map_err(fault)
}
