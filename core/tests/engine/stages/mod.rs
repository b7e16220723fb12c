//! Workflows, as docs/workflows.md describes them.

mod commands;
mod conditions;
mod config;
mod deadlines;
mod formulas;
mod gates;
mod inputs;
mod interruptions;
mod lists;
mod long_texts;
mod order;
mod output;
pub mod play;
mod whole_jobs;
