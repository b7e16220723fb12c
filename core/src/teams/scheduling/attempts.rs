//! Stops attempts.

use crate::base::ids::{AttemptId, RunId};
use crate::protocol::view::TurnEnd;
use crate::protocol::{Effect, WakeReason};
use crate::teams::context::{Event, WritesTasks, WritesTurns};
use crate::teams::tasks::{Status, Transition};
use crate::teams::terms::{Charge, Job};
use crate::teams::turns::DutyState;

/// Takes away an attempt's right to act, and stops its turn. What it was in the middle of is
/// queued for a new attempt.
pub(crate) fn replace_attempt<'a>(cx: &mut impl WritesTurns<'a>, attempt: AttemptId) {
    let session = &cx.sessions[&attempt];
    if session.running.is_some() {
        let abort = Effect::Abort {
            id: session.turn_id(cx.ledger()),
            to: session.address(),
            attempt: attempt.to_string(),
            session: session.host_key(cx.ledger()),
        };
        cx.add_effect(abort);
        record_turn(cx, attempt, TurnEnd::Aborted, Charge::default());
        cx.announce(Event::TurnStopped(attempt));
    }
    cx.sessions_mut().replace(attempt);
    cx.duties_mut().detach(attempt);
    cx.announce(Event::AttemptReplaced(attempt));
}

pub(super) fn record_turn<'a>(
    cx: &mut impl WritesTurns<'a>,
    attempt: AttemptId,
    end: TurnEnd,
    charge: Charge,
) {
    let now = cx.now();
    let record = cx.sessions_mut().record_turn(attempt, end, charge, now);
    cx.journal_mut().store(record);
}

pub(crate) fn stop_turns<'a>(cx: &mut impl WritesTurns<'a>, run: RunId) {
    for attempt in cx.sessions.by().running_in_run.all(&run) {
        replace_attempt(cx, attempt);
    }
}

/// Ends a turn through no fault of the member's, so it uses up no attempt.
pub(crate) fn interrupt<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesTurns<'a>),
    attempt: AttemptId,
    note: &str,
) {
    let jobs = cx.duties.by().attempt.all(&attempt);
    replace_attempt(cx, attempt);
    for job in jobs {
        if let Job::Work(id) = job
            && cx.task(id).status == Status::Working
            && !matches!(cx.duties.state_of(&job), Some(DutyState::Asleep(_)))
        {
            cx.move_task(id, Transition::Restart { note, why: note });
        }
    }
}

/// Stops an orchestrator that is deciding or summing up on what a person has just changed.
pub(crate) fn recall_orchestrator<'a>(cx: &mut (impl WritesTasks<'a> + WritesTurns<'a>), run: RunId) {
    let job = Job::Lead(run);
    let duty = cx.duties.get(&job).filter(|it| it.state == DutyState::Active && it.cue != WakeReason::Plan);
    if let Some(attempt) = duty.and_then(|duty| duty.attempt) {
        interrupt(cx, attempt, "a person changed the run, so part of the work may already be done");
        cx.duties_mut().conclude(&job);
    }
}
