//! The host's switch for plugins' own pages. It covers every plugin, so only a person's yes turns it on.

use serde_json::Value;

use super::edits::{Edit, at, describe};
use super::{Plan, Receipt};

const PATH: [&str; 4] = ["gateway", "controlUi", "experimental", "customPlugins"];

fn turning_on(host: &Value) -> Option<Edit> {
    Edit::towards(host, PATH.map(str::to_owned).to_vec(), true.into(), false)
}

/// The edit that keeps an earlier yes, unless the setting has been turned off since.
pub(super) fn kept(host: &Value, receipt: &Receipt, draft: &Value) -> Option<Edit> {
    let is_in_force = |edit: &Edit| edit.path == PATH && *at(host, &edit.path) == edit.value;
    turning_on(draft).filter(|_| receipt.edits.iter().any(is_in_force))
}

impl Plan {
    /// Also turns on the host's custom plugin UI, which lets people act in the tab.
    /// `host` is the config that the plan was made from.
    pub fn allow_plugin_ui(&mut self, host: &Value) {
        let Some(edit) = turning_on(&self.config) else { return };
        edit.apply(&mut self.config);
        self.receipt.edits.push(edit);
        self.changes = describe(host, &self.config);
    }
}
