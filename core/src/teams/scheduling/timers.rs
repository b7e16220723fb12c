//! Deadlines. Each lives in the record that it belongs to, so none can outlast its cause.

use super::outages;
use super::run_clock::time_out;
use super::setbacks::{Setback, fail_attempt};
use crate::base::ids::{AttemptId, RunId, TaskId};
use crate::base::name::Name;
use crate::base::time::Uptime;
use crate::protocol::WakeReason;
use crate::store::alarms::Alarms;
use crate::store::ledger::Ledger;
use crate::store::table::Groups;
use crate::teams::branches::Lane;
use crate::teams::config::Supply;
use crate::teams::context::{State, TakesTurns, World, WritesSchedules};
use crate::teams::tasks::Edit;
use crate::teams::terms::Job;
use crate::teams::{lifecycle, projects, recurring, workflow};

/// In the order in which timers that are due together fire.
enum Timer {
    Run(RunId),
    Result(RunId),
    Turn(AttemptId),
    Check(TaskId),
    Operation(Lane),
    Reply(TaskId),
    Retry(Job),
    Poll(Name),
    Budget(RunId),
    Outage(Supply),
    Wait(Job),
    Schedule(Name),
}

pub(crate) fn next_deadline(state: &State, ledger: &Ledger) -> Option<Uptime> {
    next_timer(state, ledger).map(|(at, _)| at)
}

fn next_timer(state: &State, ledger: &Ledger) -> Option<(Uptime, Timer)> {
    fn first<V: Ord + Clone>(index: &Groups<Uptime, V>, timer: fn(V) -> Timer) -> Option<(Uptime, Timer)> {
        index.first().map(|(at, key)| (*at, timer(key.clone())))
    }
    fn rung<V: Ord + Clone>(
        index: &Alarms<V>,
        ledger: &Ledger,
        timer: fn(V) -> Timer,
    ) -> Option<(Uptime, Timer)> {
        index.first(ledger).map(|(at, key)| (at, timer(key.clone())))
    }
    let earliest = [
        first(&state.runs.by().deadline, Timer::Run),
        first(&state.runs.by().result_due, Timer::Result),
        first(&state.sessions.by().deadline, Timer::Turn),
        first(&state.tasks.by().check_deadline, Timer::Check),
        first(&state.operations.by().due, Timer::Operation),
        first(&state.tasks.by().reply_deadline, Timer::Reply),
        first(&state.duties.by().retry, Timer::Retry),
        first(&state.timetable.by().poll_deadline, Timer::Poll),
        rung(&state.runs.by().recheck, ledger, Timer::Budget),
        rung(&state.outages.by().alarms, ledger, Timer::Outage),
        rung(&state.duties.by().alarms, ledger, Timer::Wait),
        rung(&state.timetable.by().alarms, ledger, Timer::Schedule),
    ];
    earliest.into_iter().flatten().min_by_key(|(at, _)| *at)
}

pub(crate) fn fire_next_timer<'a>(cx: &mut (impl TakesTurns<'a> + WritesSchedules<'a>)) {
    let Some((_, timer)) = next_timer(cx, cx.ledger()) else { return };
    match timer {
        Timer::Run(run) => time_out(cx, run),
        Timer::Result(run) => lifecycle::post_result(cx, run),
        Timer::Poll(name) => recurring::time_out_poll(cx, &name),
        Timer::Budget(run) => lifecycle::review_pause(cx, run),
        Timer::Outage(supply) => outages::ring(cx, &supply),
        Timer::Wait(job) => cx.duties_mut().requeue(&job, WakeReason::WaitOver),
        Timer::Schedule(name) => recurring::tend(cx, &name),
        Timer::Turn(attempt) => {
            fail_attempt(cx, attempt, &Setback::Stall("the attempt timed out (workflow.task_timeout)"));
        }
        Timer::Check(task) => workflow::time_out_check(cx, task),
        Timer::Operation(lane) => projects::fire_timer(cx, lane),
        Timer::Reply(task) if is_kept_from_answering(cx, task) => {
            let due = cx.uptime().plus(cx.team_of(cx.task(task).run).workflow.reply_timeout_ms);
            cx.edit_task(task, Edit::ReplyDeadline(Some(due)));
        }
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

fn is_kept_from_answering(world: &World<'_>, id: TaskId) -> bool {
    let task = world.task(id);
    task.asked_member().is_some_and(|name| world.outage_holding(task.run, name).is_some())
}
