//! How many of a team's runs are live, and how many of those work at once.

use crate::base::refusal::{Result, refuse};
use crate::teams::config::Team;
use crate::teams::context::{World, WritesRuns};

pub(super) fn require_room(world: &World<'_>, team: &Team) -> Result<()> {
    let (name, live) = (&team.name, world.runs.by().working.count(&team.name));
    if live >= team.max_live_runs {
        refuse!(
            Limit,
            "Team {name} has {live} runs under way or queued, which is its limit (max_live_runs). Wait for some to end, or stop some."
        );
    }
    Ok(())
}

/// Whether a new run has to wait for a place.
pub(super) fn must_queue(world: &World<'_>, team: &Team) -> bool {
    world.runs.by().queued.any(&team.name) || !has_place(world, team)
}

fn has_place(world: &World<'_>, team: &Team) -> bool {
    let runs = world.runs.by();
    team.max_runs.is_none_or(|most| runs.working.count(&team.name) - runs.queued.count(&team.name) < most)
}

/// Gives the free places to the runs that have waited longest. Says whether there were any.
pub(crate) fn admit_queued_runs<'a>(cx: &mut impl WritesRuns<'a>, team: &Team) -> bool {
    let mut has_admitted = false;
    let first_queued = |world: &World<'_>| world.runs.by().queued.iter(&team.name).next().copied();
    while let Some(run) = first_queued(cx).filter(|_| has_place(cx, team)) {
        cx.runs_mut().admit(run);
        cx.log_run(run, "place_given", "It has a place, and begins");
        has_admitted = true;
    }
    has_admitted
}
