//! What goes into the engine and what comes out. The wrapper's types are generated from these.

mod attempt;
mod effect;
mod origin;
mod outcome;
mod request;
mod tool;
pub mod view;

pub use attempt::Attempt;
pub use effect::{Effect, NoticeKind, WakeReason};
pub use origin::Origin;
pub use outcome::{CheckOutcome, PostOutcome, TurnOutcome};
pub use request::{Pruned, Request};
pub use tool::ToolDefinition;
