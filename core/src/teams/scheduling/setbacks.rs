//! An attempt that came to nothing. Its work is tried again, and then escalated.

use super::attempts::replace_attempt;
use super::leading::{conclude_lead, fail_unplanned};
use crate::base::ids::AttemptId;
use crate::base::text::count;
use crate::base::time::back_off_ms;
use crate::teams::context::{Event, TakesTurns};
use crate::teams::tasks::{Status, Transition};
use crate::teams::terms::Job;
use crate::teams::turns::{Duty, DutyState};
use crate::teams::workflow;

/// How an attempt came to nothing.
pub(crate) enum Setback<'a> {
    /// The host or provider failed, and may need time to recover.
    Error(&'a str),
    /// The member went quiet, or ran out of time.
    Stall(&'a str),
    /// The member cannot run until a person mends something.
    Lasting(&'a str),
}

pub(super) fn fail_attempt<'a>(cx: &mut impl TakesTurns<'a>, attempt: AttemptId, setback: &Setback<'_>) {
    let jobs = cx.duties.active_in(attempt);
    fail_duties(cx, attempt, &jobs, setback);
}

/// Replaces an attempt, which counts against these of its duties.
pub(super) fn fail_duties<'a>(
    cx: &mut impl TakesTurns<'a>,
    attempt: AttemptId,
    jobs: &[Job],
    setback: &Setback<'_>,
) {
    let before = Vec::from_iter(jobs.iter().map(|job| cx.duties[job].clone()));
    replace_attempt(cx, attempt);
    for duty in before {
        if cx.duties.state_of(&duty.job) == Some(DutyState::Queued) {
            retry_or_escalate(cx, &duty, setback);
        }
    }
}

fn retry_or_escalate<'a>(cx: &mut impl TakesTurns<'a>, duty: &Duty, setback: &Setback<'_>) {
    let (Setback::Error(cause) | Setback::Stall(cause) | Setback::Lasting(cause)) = *setback;
    let (is_lasting, failures) = (matches!(setback, Setback::Lasting(_)), duty.failures + 1);
    let verdict = &format!("{cause} ({})", count(failures as usize, "attempt"));
    if is_lasting || failures >= cx.team_of(duty.run).workflow.max_attempts {
        return escalate(cx, duty, verdict, setback);
    }
    if let Job::Work(task) = duty.job {
        cx.move_task(task, Transition::Restart { note: cause, why: verdict });
        if cx.task(task).status == Status::Blocked {
            return;
        }
    }
    let not_before = matches!(setback, Setback::Error(_)).then(|| cx.uptime().plus(back_off_ms(failures)));
    cx.duties_mut().retry(&duty.job, failures, not_before);
}

fn escalate<'a>(cx: &mut impl TakesTurns<'a>, duty: &Duty, cause: &str, setback: &Setback<'_>) {
    match duty.job {
        Job::Mail(..) => cx.duties_mut().park(&duty.job),
        Job::Work(task) => {
            // An error of the host's or a provider's says nothing about the work.
            cx.move_task(task, Transition::Fail { cause, teaches: matches!(setback, Setback::Stall(_)) });
            workflow::escalate_failure(cx, task, true);
        }
        Job::Reply(task) => workflow::leave_unanswered(cx, task, cause),
        Job::Review(task) => workflow::ask_person_to_approve(cx, task, Some(cause)),
        Job::Lead(run) if cx.tasks.by().run.any(&run) => {
            if cx.runs[&run].plan_is_open {
                cx.announce(Event::PlanCutShort { run, lead: duty.member.clone(), cause: cause.to_owned() });
            }
            conclude_lead(cx, run, Err(Some(cause)));
        }
        Job::Lead(run) => fail_unplanned(cx, run, cause),
    }
}
