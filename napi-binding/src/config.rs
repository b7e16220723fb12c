//! The host's config: what it declares, and what setup would change in it.

use std::sync::Arc;

use napi_derive::napi;
use serde_json::Value;
use troupe_core::setup::{self, Receipt};
use troupe_runtime::ErrorKind;

use crate::{Result, fault, fault_of, from_json, to_json};

#[napi]
pub struct Config {
    pub(crate) host: Value,
    pub(crate) loaded: Arc<troupe_core::Config>,
}

#[napi]
impl Config {
    /// Loads a whole `openclaw.json`. Role files are relative to `base`.
    #[napi(constructor, catch_unwind)]
    pub fn new(host: String, base: String) -> Result<Self> {
        let host = troupe_core::parse_document(&host).map_err(fault)?;
        let loaded = troupe_core::Config::load_live(&host, &troupe_runtime::FilesIn(base.into()));
        Ok(Self { host, loaded: Arc::new(loaded) })
    }

    #[napi(catch_unwind)]
    pub fn problems(&self) -> Result<String> {
        to_json(&self.loaded.problems())
    }

    #[napi(catch_unwind)]
    pub fn watches_chats(&self) -> bool {
        self.loaded.watches_chats()
    }

    #[napi(catch_unwind)]
    pub fn tools_for(&self, origin: String) -> Result<String> {
        to_json(&self.loaded.tools_for(&from_json(&origin)?))
    }

    #[napi(catch_unwind)]
    pub fn normalize_arguments(&self, tool: String, args: String) -> Result<String> {
        to_json(&self.loaded.normalize_arguments(&tool, from_json(&args)?).map_err(fault)?)
    }

    #[napi(catch_unwind)]
    pub fn plan_setup(&self, receipt: Option<String>, workspaces: String) -> Result<String> {
        to_json(&setup::plan(&self.loaded, &self.host, &read_receipt(receipt)?, &workspaces).map_err(fault)?)
    }

    #[napi(catch_unwind)]
    pub fn plan_removal(&self, receipt: Option<String>) -> Result<String> {
        to_json(&setup::plan_removal(&self.host, &read_receipt(receipt)?))
    }
}

pub(crate) fn read_receipt(text: Option<String>) -> Result<Receipt> {
    let parse = |text: String| {
        serde_json::from_str(&text)
            .map_err(|error| fault_of(ErrorKind::Storage, format!("setup.json is damaged: {error}")))
    };
    text.map_or_else(|| Ok(Receipt::default()), parse)
}

/// The receipt, with what the host itself changed between two versions of its config file.
#[napi(catch_unwind)]
pub fn note_host_edits(receipt: String, before: String, after: String) -> Result<String> {
    let mut receipt = read_receipt(Some(receipt))?;
    receipt.note_host_edits(&from_json(&before)?, &from_json(&after)?);
    to_json(&receipt)
}

/// The plan, with the host's custom plugin UI turned on as well.
#[napi(catch_unwind)]
pub fn allow_plugin_ui(plan: String, host: String) -> Result<String> {
    let mut plan: setup::Plan = from_json(&plan)?;
    plan.allow_plugin_ui(&from_json(&host)?);
    to_json(&plan)
}
