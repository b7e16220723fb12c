//! `openclaw troupe doctor` and `openclaw troupe init`.

use std::path::Path;

use napi_derive::napi;
use serde_json::Value;
use troupe_core::{Config, doctor, parse_document, setup};
use troupe_runtime::{ErrorKind, FilesIn, config_text, maintenance};

use crate::config::read_receipt;
use crate::{Result, fault, fault_of, from_json, to_json};

/// The config as it is declared. A live one would hide the sections that the host stands in the way of.
pub(crate) fn declared(host: &str, base: String) -> Result<(Config, Value)> {
    let host = parse_document(host).map_err(fault)?;
    Ok((Config::load(&host, &FilesIn(base.into())), host))
}

#[napi(catch_unwind)]
pub fn machine_needs(host: String, base: String) -> Result<String> {
    to_json(&doctor::needs(&declared(&host, base)?.0))
}

#[napi(catch_unwind)]
pub fn examine(host: String, base: String, folder: String, facts: String) -> Result<String> {
    let (config, host) = declared(&host, base)?;
    // The facts say what is wrong with a database that cannot be read.
    let records = maintenance::live_records(Path::new(&folder)).unwrap_or_default();
    to_json(&doctor::examine(&config, &host, &from_json(&facts)?, &records))
}

#[napi(catch_unwind)]
pub fn plan_starter(
    starter: String,
    host: String,
    base: String,
    receipt: Option<String>,
    workspaces: String,
) -> Result<String> {
    let (host, files) = (parse_document(&host).map_err(fault)?, FilesIn(base.into()));
    let planned =
        setup::plan_starter(&from_json(&starter)?, &host, &files, &read_receipt(receipt)?, &workspaces);
    to_json(&planned.map_err(fault)?)
}

/// A starter of the operator's own, read as every other config is.
#[napi(catch_unwind)]
pub fn read_starter(path: String) -> Result<String> {
    config_text(path.as_ref())
        .map_err(|cause| fault_of(ErrorKind::Invalid, format!("{path} cannot be read as text: {cause}")))
}
