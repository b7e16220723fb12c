//! The schedules, and how each stands.

use crate::protocol::view;
use crate::teams::config::Schedule;
use crate::teams::context::World;
use crate::teams::prompts::schedules::standing;

pub(crate) fn view_schedules(world: &World<'_>) -> view::Schedules {
    let configured = &world.config.teams.schedules;
    let disabled = configured.broken.iter().map(|(name, errors)| view::Schedule {
        name: name.to_string(),
        disabled: true,
        explanation: format!("It is disabled: {errors}"),
        ..view::Schedule::default()
    });
    view::Schedules {
        schedules: configured.valid.values().map(|it| schedule_view(world, it)).chain(disabled).collect(),
    }
}

fn schedule_view(world: &World<'_>, schedule: &Schedule) -> view::Schedule {
    let (entry, times) = (world.timetable.get(&schedule.name), &schedule.times);
    let next = entry.filter(|entry| entry.version == schedule.version).and_then(|entry| entry.next);
    view::Schedule {
        name: schedule.name.to_string(),
        disabled: false,
        team: schedule.team.to_string(),
        cron: times.written.clone(),
        timezone: times.zone.name().to_owned(),
        to: schedule.to.conversation.clone(),
        paused: entry.is_some_and(|entry| entry.pause.is_some()),
        next,
        next_text: next.map(|next| times.zone.show(next)),
        working: world.runs.by().scheduled.iter(&schedule.name).next().map(ToString::to_string),
        last_run: entry.and_then(|entry| entry.last_run).map(String::from),
        last: entry.and_then(|entry| Some(entry.last.as_ref()?.outcome)),
        skips: entry.map_or(0, |entry| entry.skips),
        failures: entry.map_or(0, |entry| entry.failures_in_a_row()),
        explanation: standing(world, schedule),
    }
}
