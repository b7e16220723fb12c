//! Why a run does not move, in words.

use super::{costs, notices};
use crate::base::reading::Trouble;
use crate::base::text::count;
use crate::teams::context::World;
use crate::teams::runs::{PauseCause, Run};
use crate::teams::turns::Outage;

/// What keeps a whole run from going on until a person acts.
pub(crate) fn halt_of(world: &World<'_>, run: &Run) -> Option<String> {
    let id = run.id;
    match run.pause.map(|pause| pause.cause) {
        _ if run.end.is_some() => None,
        _ if run.awaits_config => Some(notices::awaits_config(id)),
        Some(PauseCause::Money(_)) => {
            world.limits_reached(id).next().map(|it| costs::paused_at(world, run, &it))
        }
        Some(PauseCause::Restarts) => Some(format!(
            "The gateway has restarted {} in a row while it worked, so it is paused. /team resume {id} tries again, and /team stop {id} ends it.",
            count(run.restarts as usize, "time")
        )),
        Some(PauseCause::Person) => Some(format!(
            "A person has paused it. /team resume {id} lets it go on, and /team stop {id} ends it."
        )),
        None => run.paused_since().map(|_| notices::paused(run)),
    }
}

/// What it waits for besides: a place, or a provider.
pub(crate) fn delay_of(world: &World<'_>, run: &Run) -> Option<String> {
    if run.is_queued && run.end.is_none() {
        return Some(format!(
            "It is queued, and begins when team {} has a place for it (max_runs).",
            run.team
        ));
    }
    world.outages_holding(run.id).first().map(|outage| provider_awaited(world, run, outage))
}

pub(crate) fn halt_or_delay_of(world: &World<'_>, run: &Run) -> Option<String> {
    halt_of(world, run).or_else(|| delay_of(world, run))
}

pub(crate) fn provider_awaited(world: &World<'_>, run: &Run, outage: &Outage) -> String {
    let (models, id) = (&outage.supply.models, run.id);
    let what = match outage.trouble {
        Trouble::Limit => format!("It waits, because {models} has reached a limit."),
        Trouble::Down => format!("It waits, because {models} cannot be reached."),
        Trouble::NoCredit => format!("The account for {models} has no credit. The owner has to top it up."),
        Trouble::BadKey => {
            format!("The key for {models} is missing or was refused. The owner has to fix it.")
        }
    };
    let next = match outage.next_try() {
        Some(at) => format!(
            "The next try is on {}, and /team resume {id} tries now.",
            world.config.teams.budget.zone.show(at)
        ),
        None => "It is being tried now.".to_owned(),
    };
    // The words may have an account's id or part of a key, and may be from another chat's turn.
    let words =
        costs::is_for_owner_alone(world, &run.origin).then(|| format!(" The error: {}", outage.cause));
    format!("{what} Nothing is lost, and it goes on by itself. {next}{}", words.unwrap_or_default())
}
