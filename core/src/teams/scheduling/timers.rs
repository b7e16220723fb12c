//! Deadlines. Each lives in the record that it belongs to, so none can outlast its cause.

use super::run_clock::time_out;
use super::setbacks::{Setback, fail_attempt};
use crate::base::ids::{AttemptId, RunId, TaskId};
use crate::base::time::Uptime;
use crate::store::table::Groups;
use crate::teams::branches::Lane;
use crate::teams::context::{State, TakesTurns};
use crate::teams::terms::Job;
use crate::teams::{projects, workflow};

/// In the order in which timers that are due together fire.
enum Timer {
    Run(RunId),
    Turn(AttemptId),
    Check(TaskId),
    Operation(Lane),
    Reply(TaskId),
    Retry(Job),
}

pub(crate) fn next_deadline(state: &State) -> Option<Uptime> {
    next_timer(state).map(|(at, _)| at)
}

fn next_timer(state: &State) -> Option<(Uptime, Timer)> {
    fn first<V: Ord + Clone>(index: &Groups<Uptime, V>, timer: fn(V) -> Timer) -> Option<(Uptime, Timer)> {
        index.first().map(|(at, key)| (*at, timer(key.clone())))
    }
    let earliest = [
        first(&state.runs.by().deadline, Timer::Run),
        first(&state.sessions.by().deadline, Timer::Turn),
        first(&state.tasks.by().check_deadline, Timer::Check),
        first(&state.operations.by().due, Timer::Operation),
        first(&state.tasks.by().reply_deadline, Timer::Reply),
        first(&state.duties.by().retry, Timer::Retry),
    ];
    earliest.into_iter().flatten().min_by_key(|(at, _)| *at)
}

pub(crate) fn fire_next_timer<'a>(cx: &mut impl TakesTurns<'a>) {
    let Some((_, timer)) = next_timer(cx) else { return };
    match timer {
        Timer::Run(run) => time_out(cx, run),
        Timer::Turn(attempt) => {
            fail_attempt(cx, attempt, &Setback::Stall("the attempt timed out (workflow.task_timeout)"));
        }
        Timer::Check(task) => workflow::time_out_check(cx, task),
        Timer::Operation(lane) => projects::fire_timer(cx, lane),
        Timer::Reply(task) => {
            let was_woken = cx.duties.attempt_of(&Job::Reply(task)).is_some();
            workflow::leave_unanswered(
                cx,
                task,
                if was_woken { "none came in time" } else { "none came in time, as it was busy" },
            );
        }
        Timer::Retry(job) => {
            let failures = cx.duties[&job].failures;
            cx.duties_mut().retry(&job, failures, None);
        }
    }
}
