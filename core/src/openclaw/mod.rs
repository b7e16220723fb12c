//! The rules of the commands that read or write OpenClaw's own config.

pub mod doctor;
pub mod import;
mod models;
pub mod setup;
