//! Who may reach what: tools and agents, and what runs and hand-offs store.

mod agents;
mod memory;
mod runs;
#[path = "../support/mod.rs"]
mod support;
mod tools;
mod ways;
mod world;
