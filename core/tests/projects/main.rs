//! The rules for a team that works in a git repository, on virtual time and with a model of git.

mod approvals;
mod blame;
mod briefings;
mod config;
mod cost;
mod diffs;
mod endings;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../engine/harness.rs"]
mod harness;
mod interruptions;
mod members;
mod merging;
mod obstacles;
#[path = "../support/repository.rs"]
mod repository;
mod shipping;
mod shop;
mod stages;
#[path = "../support/mod.rs"]
mod support;
mod unattended;
mod worktrees;
