//! A member's session, as a harness sees it.

use super::Origin;

/// A member's session in a live run. Harnesses use it to play that member.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Attempt {
    /// The attempt's id, as in [`Effect::Wake`](super::Effect::Wake).
    pub id: String,
    /// The origin of the calls made in it.
    pub origin: Origin,
    /// The id of its latest turn.
    pub turn: String,
    /// Whether that turn is still running.
    pub running: bool,
    /// The tasks that it works on or reviews.
    pub tasks: Vec<String>,
}
