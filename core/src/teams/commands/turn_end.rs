//! Tells the host when a call leaves a turn nothing to do, so that no request is made only to say "Done".

use crate::protocol::teams::tasks::Closing;
use crate::teams::access::{Caller, Seated};
use crate::teams::state::Job;
use crate::teams::tx::Tx;

const HAS_INSTRUCTION: &str = "The requester has added an instruction. Read it with team_run status, mend the plan if it needs that, and end your turn.";

/// After a call that handed in, asked or answered. The turn goes on if it has taken up other work, or
/// if a result may still follow.
pub(super) fn is_done(tx: &Tx<'_>, seat: &Seated<'_>) -> bool {
    tx.active_duties(seat.attempt).iter().all(Job::is_mail) && tx.awaiting_words_of(seat.attempt).is_empty()
}

/// After a call that the orchestrator may have marked as its last.
pub(super) fn closing<R>(tx: &mut Tx<'_>, caller: &Caller<'_>, is_final: bool, reply: R) -> Closing<R> {
    let goes_on = Closing { reply, note: None, ends_turn: None };
    let Some(seat) = caller.seat().filter(|_| is_final) else { return goes_on };
    let lead = Job::Lead(seat.run);
    if tx.active_duties(seat.attempt).contains(&lead) {
        tx.close_plan(seat.run);
    }
    if tx.active_duties(seat.attempt) != [lead] || !tx.awaiting_words_of(seat.attempt).is_empty() {
        return goes_on;
    }
    // The list of new tasks leaves no room for the instruction itself.
    match tx.has_unseen(seat.attempt, None, false) {
        true => Closing { note: Some(HAS_INSTRUCTION), ..goes_on },
        false => Closing { ends_turn: Some(true), ..goes_on },
    }
}
