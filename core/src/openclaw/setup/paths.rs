//! Where things are in the host's config.

use serde_json::Value;

use super::edits::Path;
use crate::chat::host::{self, PLUGIN_ID};

pub(super) fn path(keys: &[&str]) -> Path {
    keys.iter().map(|key| (*key).to_owned()).collect()
}

pub(super) fn agent_path(host: &Value, id: &str, keys: &[&str]) -> Path {
    let spelled = host::agent(host, id).map_or(id, |(spelled, _)| spelled);
    path(&[&["agents", "entries", spelled], keys].concat())
}

pub(super) fn own_setting(keys: &[&str]) -> Path {
    path(&[&["plugins", "entries", PLUGIN_ID], keys].concat())
}
