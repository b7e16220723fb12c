//! The files that a run has made.

use serde::{Deserialize, Serialize};

/// The files and documents that a run's completed tasks handed in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "FilesView"))]
#[non_exhaustive]
pub struct Files {
    /// In the order of their tasks.
    pub files: Vec<File>,
    /// A sentence for each that may not leave, with why and where it is.
    pub left_out: Vec<String>,
}

/// A file has a `path`, and a document a `text`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "FileView"))]
#[non_exhaustive]
pub struct File {
    /// A relative path that is safe to save it under, and that no other of them has.
    pub name: String,
    /// Troupe's copy, as it was handed in.
    pub path: Option<String>,
    /// The document, as it is now.
    pub text: Option<String>,
}
