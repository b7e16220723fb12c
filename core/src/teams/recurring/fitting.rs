//! Keeps the timetable in step with the config.

use super::StartsRuns;
use super::firing::tend;
use super::outcomes::{fail, tell};
use super::polling::cancel_poll;
use crate::base::limits::RESTARTS_IN_A_ROW;
use crate::base::name::Name;
use crate::teams::config::Schedule;
use crate::teams::prompts::schedules;
use crate::teams::schedules::Entry;

/// An `only_if` that a restart cut off has started nothing, so it is asked again.
pub(crate) fn restart_polls<'a>(cx: &mut impl StartsRuns<'a>) {
    let polling = cx.timetable.rows().filter(|entry| entry.poll.is_some());
    for name in Vec::from_iter(polling.map(|entry| entry.name.clone())) {
        cancel_poll(cx, &name);
        cx.timetable_mut().edit(&name, |entry| entry.restarts += 1);
        let is_to_blame = cx.timetable[&name].restarts >= RESTARTS_IN_A_ROW;
        if let Some(schedule) = cx.config.teams.schedules.valid.get(&name).filter(|_| is_to_blame) {
            cx.timetable_mut().edit(&name, |entry| (entry.restarts, entry.due) = (0, entry.due.split_off(1)));
            let cause =
                format!("The gateway restarted {RESTARTS_IN_A_ROW} times in a row while its only_if ran.");
            fail(cx, schedule, &cause, true);
        }
    }
}

pub(crate) fn fit_schedules<'a>(cx: &mut impl StartsRuns<'a>) {
    let configured = &cx.config.teams.schedules;
    let stored = cx.timetable.rows().map(|entry| entry.name.clone());
    for name in Vec::from_iter(stored.filter(|name| !configured.valid.contains_key(name))) {
        cancel_poll(cx, &name);
        if configured.is_partial || configured.broken.contains_key(&name) {
            stand_still(cx, &name);
        } else {
            cx.timetable_mut().remove(&name);
            cx.reports_mut().forget(&name);
        }
    }
    configured.valid.values().for_each(|schedule| fit(cx, schedule));
}

/// It keeps its next time, so the time that it is broken counts as downtime.
fn stand_still<'a>(cx: &mut impl StartsRuns<'a>, name: &Name) {
    let is_news = !cx.timetable[name].is_broken && cx.timetable[name].pause.is_none();
    cx.timetable_mut().edit(name, |entry| (entry.is_broken, entry.alarm) = (true, None));
    if is_news {
        tell(cx, name, schedules::BROKEN);
    }
}

fn fit<'a>(cx: &mut impl StartsRuns<'a>, schedule: &Schedule) {
    let (name, now) = (&schedule.name, cx.now());
    match cx.timetable.get(name).map(|entry| entry.version) {
        None => cx.timetable_mut().add(Entry::new(schedule, now)),
        Some(version) if version == schedule.version => {}
        // Times before an edit were not missed.
        Some(_) => {
            cancel_poll(cx, name);
            cx.timetable_mut().edit(name, |entry| entry.move_on(schedule, now));
        }
    }
    // What one chat was told is not for another.
    if cx.timetable[name].to.conversation != schedule.to.conversation {
        cx.reports_mut().forget(name);
        cx.timetable_mut().edit(name, |entry| entry.last = None);
    }
    cx.timetable_mut().edit(name, |entry| {
        (entry.name, entry.version, entry.is_broken) = (name.clone(), schedule.version, false);
        (entry.team, entry.to) = (schedule.team.clone(), schedule.to.clone());
    });
    tend(cx, name);
}
