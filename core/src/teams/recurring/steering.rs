//! What a person can do with a schedule.

use super::StartsRuns;
use super::firing::{has_room, tend};
use super::outcomes::{log, set_paused};
use crate::base::refusal::{Result, refuse};
use crate::teams::config::Schedule;
use crate::teams::schedules::Pause;

/// A run that is live goes on.
pub(crate) fn pause<'a>(cx: &mut impl StartsRuns<'a>, schedule: &Schedule) {
    set_paused(cx, &schedule.name, Pause::ByPerson);
}

/// The times that passed while it was paused were not missed.
pub(crate) fn resume<'a>(cx: &mut impl StartsRuns<'a>, schedule: &Schedule) {
    let (name, now) = (&schedule.name, cx.now());
    if cx.timetable[name].pause.is_some() {
        cx.timetable_mut().edit(name, |entry| {
            (entry.pause, entry.failed_starts, entry.failed_runs) = (None, 0, 0);
            entry.move_on(schedule, now);
        });
        log(cx, name, "schedule_resumed", "was resumed");
    }
    tend(cx, name);
}

/// As if its time had come, even while it is paused.
pub(crate) fn run_now<'a>(cx: &mut impl StartsRuns<'a>, schedule: &Schedule) -> Result<()> {
    let (name, now) = (&schedule.name, cx.now());
    if !has_room(cx, schedule) {
        match cx.runs.by().scheduled.iter(name).next() {
            Some(run) => refuse!(
                Conflict,
                "Schedule {name} has {run} under way. Wait for it, or send /team stop {run}."
            ),
            None => refuse!(Conflict, "Schedule {name} is running its only_if. Wait for that to end."),
        }
    }
    if let Some(obstacle) = cx.config.teams.get(&schedule.team).and_then(|team| team.not_ready.as_ref()) {
        refuse!(Config, "{obstacle}");
    }
    cx.timetable_mut().edit(name, |entry| entry.due.push(now));
    tend(cx, name);
    Ok(())
}
