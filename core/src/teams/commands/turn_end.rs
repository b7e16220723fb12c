//! Tells the host when a call leaves a turn nothing to do, so that no request is made only to say "Done".

use crate::protocol::teams::tasks::Closing;
use crate::teams::callers::{Caller, Seated};
use crate::teams::context::{World, WritesRuns};
use crate::teams::scheduling;
use crate::teams::terms::Job;

const HAS_INSTRUCTION: &str = "The requester has added an instruction. Read it with team_run status, mend the plan if it needs that, and end your turn.";

/// After a call that handed in, asked or answered. The turn goes on if it has taken up other work, or
/// if a result may still follow.
pub(super) fn is_done(world: &World<'_>, seat: &Seated<'_>) -> bool {
    world.duties.active_in(seat.attempt).iter().all(Job::is_mail)
        && world.tasks.awaiting_words_of(seat.run, seat.attempt).is_empty()
}

/// After a call that the orchestrator may have marked as its last.
pub(super) fn closing<'a, R>(
    cx: &mut impl WritesRuns<'a>,
    caller: &Caller<'_>,
    is_final: bool,
    reply: R,
) -> Closing<R> {
    let goes_on = Closing { reply, note: None, ends_turn: None };
    let Some(seat) = caller.seat().filter(|_| is_final) else { return goes_on };
    let lead = Job::Lead(seat.run);
    if cx.duties.active_in(seat.attempt).contains(&lead) {
        cx.runs_mut().set_plan_open(seat.run, false);
    }
    if cx.duties.active_in(seat.attempt) != [lead]
        || !cx.tasks.awaiting_words_of(seat.run, seat.attempt).is_empty()
    {
        return goes_on;
    }
    // The list of new tasks leaves no room for the instruction itself.
    match scheduling::has_unseen(cx, seat.attempt, None, false) {
        true => Closing { note: Some(HAS_INSTRUCTION), ..goes_on },
        false => Closing { ends_turn: Some(true), ..goes_on },
    }
}
