//! What came of a schedule's time, and what its chat is told of that.

use serde_json::Value;

use crate::base::ids::RunId;
use crate::base::limits::LAST_RESULT_CHARS;
use crate::base::name::Name;
use crate::base::text::{clip, one_line};
use crate::base::time::Timestamp;
use crate::chat::Place;
use crate::protocol::RunStatus;
use crate::protocol::view::ScheduleOutcome;
use crate::store::alarms::Alarm;
use crate::teams::config::Schedule;
use crate::teams::context::{Event, WritesSchedules};
use crate::teams::prompts::{self, schedules};
use crate::teams::schedules::{Happening, Pause, Report};

pub(super) fn record<'a>(
    cx: &mut impl WritesSchedules<'a>,
    name: &Name,
    outcome: ScheduleOutcome,
    text: &str,
) {
    let last = Happening { at: cx.now(), outcome, text: text.into() };
    cx.timetable_mut().edit(name, |entry| entry.last = Some(last));
}

pub(super) fn tell<'a>(cx: &mut impl WritesSchedules<'a>, name: &Name, text: &str) {
    let to = Box::new(cx.timetable[name].to.clone());
    cx.announce(Event::ScheduleNews { name: name.clone(), to, text: text.to_owned() });
}

pub(super) fn skip<'a>(cx: &mut impl WritesSchedules<'a>, schedule: &Schedule, time: Timestamp) {
    let name = &schedule.name;
    let blocker = cx.runs.by().scheduled.iter(name).next().copied();
    let text = schedules::skipped(schedule, time, blocker);
    record(cx, name, ScheduleOutcome::Skipped, &text);
    cx.timetable_mut().edit(name, |entry| entry.skips += 1);
    let Some(run) = blocker else { return };
    cx.log_run(run, "schedule_skipped", &text);
    if cx.timetable[name].known_blocker != blocker {
        cx.timetable_mut().edit(name, |entry| entry.known_blocker = blocker);
        tell(cx, name, &format!("{text} {}", schedules::way_past(run)));
    }
}

/// `is_of_start` says that no run came about, so no final notice has told the chat.
pub(super) fn fail<'a>(
    cx: &mut impl WritesSchedules<'a>,
    schedule: &Schedule,
    cause: &str,
    is_of_start: bool,
) {
    let name = &schedule.name;
    record(cx, name, ScheduleOutcome::Failed, cause);
    cx.timetable_mut().edit(name, |entry| match is_of_start {
        true => entry.failed_starts += 1,
        false => entry.failed_runs += 1,
    });
    let entry = &cx.timetable[name];
    let (failures, is_first) = (entry.failures_in_a_row(), is_of_start && entry.failed_starts == 1);
    if entry.pause.is_none() && schedule.max_failures.is_some_and(|most| failures >= most) {
        set_paused(cx, name, Pause::AfterFailures);
        tell(cx, name, &schedules::paused_after(name, failures, cause));
    } else if is_first {
        tell(cx, name, cause);
    }
}

pub(super) fn set_paused<'a>(cx: &mut impl WritesSchedules<'a>, name: &Name, pause: Pause) {
    cx.timetable_mut().edit(name, |entry| {
        (entry.pause, entry.next, entry.alarm) = (Some(pause), None, None);
        // What a running `only_if` finds is not thrown away.
        entry.due.truncate(entry.poll.iter().len());
    });
    log(cx, name, "schedule_paused", "was paused");
}

pub(super) fn log<'a>(cx: &mut impl WritesSchedules<'a>, name: &Name, kind: &str, what: &str) {
    let team = cx.timetable[name].team.clone();
    cx.journal_mut().log(&team, kind, name, &format!("Schedule {name} {what}"), Value::Null);
}

pub(crate) fn note_scheduled_end<'a>(cx: &mut impl WritesSchedules<'a>, event: &Event) {
    let Event::RunEnded { run, .. } = *event else { return };
    let name = cx.runs[&run].occasion.as_ref().map(|occasion| occasion.schedule.clone());
    let Some(name) = name.filter(|name| cx.timetable.get(name).is_some()) else { return };
    judge(cx, &name, run);
    if !cx.timetable[&name].due.is_empty() {
        let now = Alarm::new(cx.now(), cx.ledger());
        cx.timetable_mut().edit(&name, |entry| entry.alarm = Some(now));
    }
}

fn judge<'a>(cx: &mut impl WritesSchedules<'a>, name: &Name, run: RunId) {
    let end = cx.runs[&run].end.clone().expect("the run has ended");
    if end.status == RunStatus::Completed {
        cx.timetable_mut().edit(name, |entry| (entry.failed_starts, entry.failed_runs) = (0, 0));
        // A silent run leaves the last report standing, or the next one would say it all again.
        let Some(result) = end.result.filter(|_| !prompts::has_nothing_to_report(cx, run)) else {
            return record(cx, name, ScheduleOutcome::Completed, &format!("{run} had nothing to report."));
        };
        let text = (*clip(&result, LAST_RESULT_CHARS)).into();
        // An edit may have given the schedule to another chat meanwhile.
        let room = |origin| Place::of(origin).map(|place| place.room);
        if room(&cx.runs[&run].origin) == room(&cx.timetable[name].to) {
            cx.reports_mut().keep(Report { schedule: name.clone(), run, text });
        }
        return record(cx, name, ScheduleOutcome::Completed, &format!("{run} is complete."));
    }
    match cx.config.teams.schedules.valid.get(name).filter(|_| !end.was_stopped) {
        Some(schedule) => {
            let reason = one_line(end.reason.as_deref().unwrap_or_default(), 300);
            fail(cx, schedule, &format!("{run} did not complete: {}.", reason.trim_end_matches('.')), false);
        }
        None => record(cx, name, ScheduleOutcome::Stopped, &format!("{run} was stopped.")),
    }
}
