//! What a run needs from its orchestrator.

use crate::base::ids::RunId;
use crate::protocol::WakeReason;
use crate::teams::context::World;

/// In a peer team, any agenda means that the run can go no further.
pub(crate) fn agenda(world: &World<'_>, run: RunId) -> Option<WakeReason> {
    let tasks = world.tasks.by();
    if !tasks.run.any(&run) {
        Some(WakeReason::Plan)
    } else if tasks.for_orchestrator.any(&run) {
        Some(WakeReason::Decide)
    } else if world.runs[&run].plan_is_open {
        Some(WakeReason::Plan)
    } else {
        let is_over = tasks.active(run).next().is_none() && !tasks.awaiting_words.any(&run);
        is_over.then_some(WakeReason::WrapUp)
    }
}
