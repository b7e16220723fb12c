//! A run that stops taking turns until a person lets it go on, or until the limit on money that it met is lifted.

use crate::base::ids::RunId;
use crate::base::limits::RESTARTS_IN_A_ROW;
use crate::base::refusal::{Result, refuse};
use crate::chat::rights::Asker;
use crate::store::alarms::Alarm;
use crate::teams::context::{Event, Gauge, WritesRuns, WritesTasks};
use crate::teams::runs::{Pause, PauseCause};
use crate::teams::terms::Limit;
use crate::teams::workflow;

pub(super) fn pause_at<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), run: RunId, gauge: Gauge) {
    let recheck = gauge.until.map(|until| Alarm::new(until, cx.ledger()));
    pause(cx, run, PauseCause::Money(gauge.limit), recheck);
}

/// For a run that a restart has found in the middle of something.
pub(crate) fn count_restart<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), run: RunId) {
    let restarts = cx.runs[&run].restarts + 1;
    cx.runs_mut().set_restarts(run, restarts);
    if restarts >= RESTARTS_IN_A_ROW {
        pause(cx, run, PauseCause::Restarts, None);
    }
}

/// Turns and commands that are under way finish.
pub(crate) fn pause_for_person<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), run: RunId) {
    pause(cx, run, PauseCause::Person, None);
}

/// At a person's word. A limit that the run has reached still holds, and is asked about afresh.
pub(crate) fn end_pause<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), run: RunId) {
    cx.runs_mut().set_restarts(run, 0);
    unpause(cx, run);
    cx.log_run(run, "pause_lifted", "A person let it go on");
}

fn pause<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    run: RunId,
    cause: PauseCause,
    recheck: Option<Alarm>,
) {
    workflow::stop_reply_clocks(cx, run);
    let known = cx.runs[&run].pause.filter(|old| old.cause == cause);
    let since = known.map_or(cx.now(), |old| old.since);
    cx.runs_mut().set_pause(run, Some(Pause { cause, since, recheck }));
    if known.is_none() {
        match cause {
            PauseCause::Money(limit) => {
                cx.log_run(run, "budget_paused", &format!("It has reached {}", limit.key()))
            }
            PauseCause::Person => cx.log_run(run, "person_paused", "A person paused it"),
            PauseCause::Restarts => {
                cx.log_run(run, "restarts_paused", "The gateway kept restarting while it worked")
            }
        }
        cx.announce(Event::Paused(run));
    }
}

/// A new day or month, or a higher budget, ends a pause for money, and no other.
pub(crate) fn review_pause<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), run: RunId) {
    if !matches!(cx.runs[&run].pause, Some(Pause { cause: PauseCause::Money(_), .. })) {
        return;
    }
    let reached = cx.limits_reached(run).next();
    match reached {
        Some(gauge) => pause_at(cx, run, gauge),
        None => {
            unpause(cx, run);
            cx.log_run(run, "budget_has_room", "Its budget has room again");
            cx.announce(Event::BudgetHasRoom(run));
        }
    }
}

/// Lets a run past the limits on money that it has reached, and gives those. The limits are the operator's.
pub(crate) fn lift_pause<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    person: Asker<'_>,
    run: RunId,
) -> Result<Vec<Gauge>> {
    let reached = Vec::from_iter(cx.limits_reached(run));
    for Gauge { limit, period, .. } in &reached {
        match limit {
            Limit::Run if person.is_authorized() => cx.runs_mut().forgive_spending(run),
            Limit::Run => refuse!(Forbidden, "Only an authorised sender may let a run past {}.", limit.key()),
            _ if person.is_authorized() && person.keeps_gateway() => cx.runs_mut().waive(run, *limit, period),
            _ => refuse!(
                Forbidden,
                "Only the owner (commands.ownerAllowFrom) may let a run past {}.",
                limit.key()
            ),
        }
    }
    end_pause(cx, run);
    Ok(reached)
}

fn unpause<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), run: RunId) {
    cx.runs_mut().set_pause(run, None);
    // A used allowance is asked about afresh, since this pause took the place of that question.
    cx.runs_mut().set_paused_since(run, None);
    workflow::start_reply_clocks(cx, run);
}
