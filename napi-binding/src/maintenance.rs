//! Work on a state folder from the host's command line.

use std::path::Path;

use napi_derive::napi;
use troupe_runtime::maintenance;

use crate::config::Config;
use crate::{fault, from_json, reply_json, to_json};

#[napi(catch_unwind)]
pub fn owner(folder: String) -> napi::Result<String> {
    to_json(&maintenance::owner(Path::new(&folder)))
}

#[napi(catch_unwind)]
pub fn view(folder: String, config: &Config, query: String) -> napi::Result<String> {
    maintenance::view(Path::new(&folder), config.loaded.clone(), from_json(&query)?)
        .map(reply_json)
        .map_err(fault)
}

#[napi(catch_unwind)]
pub fn verify(folder: String) -> napi::Result<()> {
    maintenance::verify(Path::new(&folder)).map_err(fault)
}

#[napi(catch_unwind)]
pub fn back_up(folder: String, file: String) -> napi::Result<()> {
    maintenance::back_up(Path::new(&folder), Path::new(&file)).map_err(fault)
}

#[napi(catch_unwind)]
pub fn call_at_rest(folder: String, config: &Config, request: String) -> napi::Result<String> {
    let reply = maintenance::call_at_rest(Path::new(&folder), config.loaded.clone(), from_json(&request)?);
    reply.map(reply_json).map_err(fault)
}
