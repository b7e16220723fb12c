//! Whose a run is. `/team` and the tools both ask here, so they obey the same rules.

use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::base::refusal::{Result, refuse};
use crate::chat::rights::{Asker, Claim, Home};
use crate::teams::context::{World, WritesRuns};
use crate::teams::runs::Run;

/// How many runs back a person's last one is looked for. An older one is found by its id.
const RUNS_SEARCHED: usize = 200;

pub(crate) fn working_runs(world: &World<'_>, asker: Asker<'_>, team: &Name) -> Vec<RunId> {
    let working = world.runs.by().working.iter(team);
    working.filter(|id| asker.claim_to(&world.runs[id].origin) > Claim::None).copied().collect()
}

/// Newest first. Some may have been pruned.
pub(crate) fn latest_runs(world: &World<'_>) -> impl Iterator<Item = RunId> + use<> {
    (world.ledger().pruned_runs + 1..=world.ledger().runs.last()).rev().take(RUNS_SEARCHED).map(RunId)
}

pub(crate) fn last_ended_run(world: &World<'_>, asker: Asker<'_>, team: &Name) -> Result<Option<RunId>> {
    let Some(last) = world.teams.last_ended_run(team) else { return Ok(None) };
    let is_theirs =
        |run: Run| run.team == *team && run.end.is_some() && asker.claim_to(&run.origin) > Claim::None;
    for id in [last].into_iter().chain(latest_runs(world)) {
        if world.load_run(id)?.is_some_and(is_theirs) {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

/// A member sees the runs that came from the same chat as its own.
pub(crate) fn are_from_one_chat(world: &World<'_>, a: &Run, b: &Run) -> bool {
    a.id == b.id || chat_of(world, a) == chat_of(world, b)
}

fn chat_of(world: &World<'_>, run: &Run) -> Home {
    run.homes.first().cloned().unwrap_or_else(|| world.config.asker(&run.origin).home())
}

/// For reading a run's work, and for stopping it.
pub(crate) fn require_claim(asker: Asker<'_>, run: &Run) -> Result<()> {
    if asker.claim_to(&run.origin) < Claim::Full {
        refuse!(
            Forbidden,
            "Only an authorised sender, or the one who started {}, may do that. The owner can add \"{}\" to commands.allowFrom.",
            run.id,
            asker.as_entry()
        );
    }
    Ok(())
}

/// For anything that puts a person's words before the members, or sets them going.
pub(crate) fn require_say<'a>(cx: &mut impl WritesRuns<'a>, asker: Asker<'_>, run: &Run) -> Result<()> {
    require_claim(asker, run)?;
    // They may have started it through another bot than the one that the host gives their commands to.
    let team = cx.config.teams.find(run.team.as_str())?;
    if !asker.is_behind(&run.origin) || team.barrier(cx.config.asker(&run.origin)).is_some() {
        team.require_tools(asker)?;
    }
    // They could otherwise have a member read it out.
    if run.homes.len() > 1 && cx.runs.is_working(run.id) && !asker.keeps_gateway() {
        cx.runs_mut().close_gateways_memory(run.id);
    }
    Ok(())
}
