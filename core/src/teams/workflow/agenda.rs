//! What a run needs from its orchestrator.

use crate::base::ids::RunId;
use crate::protocol::WakeReason;
use crate::teams::context::World;
use crate::teams::runs::Proposed;

/// In a peer team, any agenda means that the run can go no further.
pub(crate) fn agenda(world: &World<'_>, run: RunId) -> Option<WakeReason> {
    let (tasks, rejected) = (world.tasks.by(), world.runs[&run].rejected_proposal().map(|(of, _)| of));
    if world.runs[&run].awaits_approval_of_result() {
        None
    } else if !tasks.run.any(&run) {
        Some(if matches!(rejected, Some(Proposed::Result(_))) {
            WakeReason::WrapUp
        } else {
            WakeReason::Plan
        })
    } else if tasks.for_orchestrator.any(&run) {
        Some(WakeReason::Decide)
    } else if world.runs[&run].plan_is_open || matches!(rejected, Some(Proposed::Plan)) {
        Some(WakeReason::Plan)
    } else {
        let is_over = tasks.active(run).next().is_none() && !tasks.awaiting_words.any(&run);
        is_over.then_some(WakeReason::WrapUp)
    }
}
