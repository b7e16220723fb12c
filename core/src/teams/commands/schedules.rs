//! `/team schedules`.

use super::rights::Permit;
use crate::base::name::Name;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{quoted, suggest};
use crate::chat::rights::{Asker, Claim};
use crate::protocol::teams::schedules::{ListSchedules, ScheduleAction, ScheduleText, SteerSchedule};
use crate::teams::config::Schedule;
use crate::teams::context::World;
use crate::teams::prompts::schedules::{line, standing};
use crate::teams::recurring::{self, StartsRuns};

const NONE_HERE: &str =
    "No schedule reports here. The owner adds one under plugins.entries.troupe.config.schedules.";

pub(super) fn list(
    world: &World<'_>,
    permit: &Permit<'_>,
    ListSchedules { name }: ListSchedules,
) -> Result<ScheduleText> {
    if let Some(name) = name {
        return Ok(ScheduleText { text: line(world, find(world, permit.asker, &name)?) });
    }
    let broken = world.config.teams.schedules.broken.iter().filter(|_| permit.asker.keeps_gateway());
    let broken = broken.map(|(name, errors)| format!("{name} is disabled: {errors}"));
    let lines = Vec::from_iter(visible(world, permit.asker).map(|it| line(world, it)).chain(broken));
    Ok(ScheduleText { text: if lines.is_empty() { NONE_HERE.to_owned() } else { lines.join("\n") } })
}

pub(super) fn steer<'a>(
    cx: &mut impl StartsRuns<'a>,
    permit: &Permit<'_>,
    SteerSchedule { name, action }: SteerSchedule,
) -> Result<ScheduleText> {
    let schedule = find(cx, permit.asker, &name)?;
    if cx.timetable.get(&schedule.name).is_none() {
        refuse!(Conflict, "Schedule {}: {}", schedule.name, standing(cx, schedule));
    }
    match action {
        ScheduleAction::Pause => recurring::pause(cx, schedule),
        ScheduleAction::Resume => recurring::resume(cx, schedule),
        ScheduleAction::Run => recurring::run_now(cx, schedule)?,
    }
    Ok(ScheduleText { text: format!("Schedule {}: {}", schedule.name, standing(cx, schedule)) })
}

/// The owner sees all, and anyone else those of their chat.
fn visible<'a>(world: &World<'a>, person: Asker<'_>) -> impl Iterator<Item = &'a Schedule> {
    let all = world.config.teams.schedules.valid.values();
    all.filter(move |schedule| person.keeps_gateway() || person.claim_to(&schedule.to) == Claim::Full)
}

fn find<'a>(world: &World<'a>, person: Asker<'_>, wanted: &str) -> Result<&'a Schedule> {
    let name = Name::new(wanted);
    if let Some(errors) = world.config.teams.schedules.broken.get(&name).filter(|_| person.keeps_gateway()) {
        refuse!(Config, "Schedule {name} is disabled until the operator fixes its config: {errors}");
    }
    visible(world, person).find(|schedule| schedule.name == name).ok_or_else(|| {
        let known = suggest(wanted, visible(world, person).map(|schedule| schedule.name.as_str()));
        refusal!(NotFound, "There is no schedule {}. {known}", quoted(wanted))
    })
}
