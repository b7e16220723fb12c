//! What each feature is built with: a section of the config, and tools for models.

pub(crate) mod attachments;
mod files;
mod findings;
mod section;
pub(crate) mod tools;

pub use files::{ConfigFiles, NoFiles};
pub(crate) use findings::Findings;
pub(crate) use section::Section;
