//! Finds what keeps Troupe from working on a host, and gives each problem its fix.

/// What an examination found.
#[derive(Debug, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "DoctorReport"))]
#[non_exhaustive]
pub struct Report {}
