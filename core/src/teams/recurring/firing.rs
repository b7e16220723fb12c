//! What a schedule does when its time has come.

use super::StartsRuns;
use super::outcomes::{fail, record, skip};
use crate::base::limits::QUEUED_TIMES;
use crate::base::name::Name;
use crate::base::text::one_line;
use crate::protocol::view::ScheduleOutcome;
use crate::protocol::{Effect, Given};
use crate::store::alarms::Alarm;
use crate::teams::callers::Caller;
use crate::teams::config::{Overlap, Schedule, Verify};
use crate::teams::context::{World, WritesSchedules};
use crate::teams::lifecycle::{self, Order};
use crate::teams::runs::Occasion;
use crate::teams::schedules::Poll;
use crate::teams::workflow::CHECK_GRACE_MS;

/// A clock that is set back by more than this was wrong before, and the schedule does not wait for it to catch up.
const WRONG_CLOCK_MS: u64 = 7 * 24 * 3_600_000;

/// Does whatever the schedule has to do now, and sets its alarm.
pub(crate) fn tend<'a>(cx: &mut impl StartsRuns<'a>, name: &Name) {
    let Some(schedule) = cx.config.teams.schedules.valid.get(name) else {
        return cx.timetable_mut().edit(name, |entry| entry.alarm = None);
    };
    take_due_time(cx, schedule);
    while !cx.timetable[name].due.is_empty() && !is_busy(cx, name) {
        match &schedule.only_if {
            Some(command) => poll(cx, schedule, command),
            None => start(cx, schedule, None),
        }
    }
    let alarm = cx.timetable[name].next.map(|next| Alarm::new(next, cx.ledger()));
    cx.timetable_mut().edit(name, |entry| entry.alarm = alarm);
}

/// However many times have passed, they count as one.
fn take_due_time<'a>(cx: &mut impl WritesSchedules<'a>, schedule: &Schedule) {
    let (name, now) = (&schedule.name, cx.now());
    if cx.timetable[name].done_until.since(now) > WRONG_CLOCK_MS {
        cx.timetable_mut().edit(name, |entry| {
            entry.done_until = now;
            entry.move_on(schedule, now);
        });
    }
    let Some(first) = cx.timetable[name].next.filter(|next| *next <= now) else { return };
    let latest = schedule.times.last_until(now).map_or(first, |latest| latest.clamp(first, now));
    let has_room = has_room(cx, schedule);
    cx.timetable_mut().edit(name, |entry| {
        entry.move_on(schedule, now);
        entry.due.extend(has_room.then_some(latest));
    });
    if !has_room {
        skip(cx, schedule, latest);
    }
}

pub(super) fn has_room(world: &World<'_>, schedule: &Schedule) -> bool {
    let waiting = world.timetable[&schedule.name].due.len();
    match schedule.overlap {
        Overlap::Skip => waiting == 0 && !is_busy(world, &schedule.name),
        Overlap::Queue => waiting < QUEUED_TIMES,
    }
}

/// A run that waits is live too.
fn is_busy(world: &World<'_>, name: &Name) -> bool {
    world.timetable[name].poll.is_some() || world.runs.by().scheduled.any(name)
}

fn poll<'a>(cx: &mut impl StartsRuns<'a>, schedule: &Schedule, only_if: &Verify) {
    let name = &schedule.name;
    let (serial, deadline) =
        (cx.journal_mut().next_serial(), cx.uptime().plus(only_if.timeout_ms + CHECK_GRACE_MS));
    cx.timetable_mut().edit(name, |entry| entry.poll = Some(Poll { serial, deadline }));
    let last = cx.reports.get(name).map(|report| report.text.to_string()).unwrap_or_default();
    let given = Given {
        attached: None,
        env: [("TROUPE_SCHEDULE".to_owned(), name.to_string())].into(),
        files: [("TROUPE_LAST_RESULT_FILE".to_owned(), last)].into(),
    };
    let check = Effect::Check {
        id: poll_id(cx, serial),
        task: format!("schedule:{name}"),
        command: only_if.command.clone(),
        cwd: only_if.cwd.clone(),
        agent: cx.config.teams.models.default_agent.clone(),
        session: None,
        on_host: only_if.on_host,
        timeout_ms: only_if.timeout_ms,
        given: Some(given),
        cli: None,
    };
    cx.add_effect(check);
}

pub(super) fn poll_id(world: &World<'_>, serial: u64) -> String {
    world.ledger().host_key(format_args!("poll-{serial}"))
}

/// Starts the run of the first time that is due. `printed` is the output of its `only_if`.
pub(super) fn start<'a>(cx: &mut impl StartsRuns<'a>, schedule: &Schedule, printed: Option<&str>) {
    let (name, due) = (&schedule.name, cx.timetable[&schedule.name].due[0]);
    cx.timetable_mut().edit(name, |entry| entry.due = entry.due.split_off(1));
    let team = cx.config.teams.get(&schedule.team).expect("a valid schedule's team is valid");
    let occasion = Occasion {
        schedule: name.clone(),
        due,
        due_in_words: schedule.times.zone.show(due),
        last_result: cx.reports.get(name).map(|report| (report.run, report.text.clone())),
        printed: printed.map(str::trim_end).filter(|text| !text.is_empty()).map(Into::into),
    };
    let order = Order {
        goal: &schedule.goal,
        inputs: schedule.inputs.clone(),
        project: schedule.project.as_ref().and_then(|project| team.project(project)),
        occasion: Some(occasion),
        ..Order::default()
    };
    let caller = Caller::requester(team, cx.config.asker(&schedule.to));
    match lifecycle::start_run(cx, &caller, order) {
        Ok(run) => {
            cx.timetable_mut().edit(name, |entry| (entry.last_run, entry.failed_starts) = (Some(run), 0));
            record(cx, name, ScheduleOutcome::Started, &format!("It started {run}."));
        }
        Err(why) => fail(
            cx,
            schedule,
            &format!("It could not start a run: {}", one_line(&why.to_string(), 500)),
            true,
        ),
    }
}
