//! Converts the config and the memory of the plugins that Troupe replaces.

/// What importing would do.
#[derive(Debug, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ImportPlan"))]
#[non_exhaustive]
pub struct Plan {}

/// Part of a team's memory, from another plugin.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ImportedMemory"))]
#[non_exhaustive]
pub struct Memory {}
