//! What a member, an agent or a program names. It looks within one team.

use crate::base::ids::{AttemptId, RunId, TaskId};
use crate::base::reading::is_nothing;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{list, quoted};
use crate::chat::rights::{Asker, Claim};
use crate::feature::tools::required;
use crate::protocol::teams::Subject;
use crate::teams::callers::{self, Caller};
use crate::teams::config::Team;
use crate::teams::context::World;
use crate::teams::runs::Run;
use crate::teams::tasks::Task;
use crate::teams::terms::Job;

/// The team that a requester means: the one named, else that of the task or run, else their only one.
pub(in crate::teams) fn requested_team<'t>(
    world: &World<'t>,
    asker: Asker<'_>,
    about: &Subject,
) -> Result<&'t Team> {
    let teams = world.config.teams;
    let open: Vec<_> = teams.valid.iter().filter(|team| team.admits_agent(asker)).collect();
    let named = about.team.as_deref().filter(|name| !is_nothing(name) || teams.knows(name));
    let team = match (named, hinted_run(world, about)?, &open[..], &teams.valid[..], &teams.disabled[..]) {
        (Some(name), ..) => teams.find(name)?,
        (None, Some(run), ..) => teams.find(run.team.as_str())?,
        (None, None, [only], ..) => only,
        (None, None, [], [only], _) => only,
        (None, None, [], [], [(disabled, _), ..]) => teams.find(disabled.as_str())?,
        (None, None, [], [], []) => {
            refuse!(Config, "No team is configured. Add one under plugins.entries.troupe.config.teams.")
        }
        (None, None, [], ..) => {
            refuse!(Forbidden, "You may not use any team. The operator can list you in a team's requesters.")
        }
        _ => {
            refuse!(Invalid, "Say which team, in \"team\": {}.", list(open.iter().map(|team| &team.name)))
        }
    };
    if !team.admits_agent(asker) {
        refuse!(
            Forbidden,
            "You may not use team {0}. The operator can list you in teams.{0}.requesters.",
            team.name
        );
    }
    Ok(team)
}

fn hinted_run(world: &World<'_>, about: &Subject) -> Result<Option<Run>> {
    let task = about.task.as_deref().map_or(Ok(None), |id| world.load_named_task(id))?;
    match task {
        Some(task) => world.load_run(task.run),
        None => about.run.as_deref().map_or(Ok(None), |id| world.load_named_run(id)),
    }
}

pub(in crate::teams) fn claim(world: &World<'_>, caller: &Caller<'_>, run: &Run) -> Claim {
    match caller.seat() {
        _ if run.team != caller.team.name => Claim::None,
        Some(seat) if callers::are_from_one_chat(world, &world.runs[&seat.run], run) => Claim::Full,
        Some(_) => Claim::None,
        None => caller.asker.claim_to(&run.origin),
    }
}

/// The run with this id, if the caller may know of it.
pub(in crate::teams) fn team_run(world: &World<'_>, caller: &Caller<'_>, id: &str) -> Result<Option<Run>> {
    let run = world.load_named_run(id)?;
    Ok(run.filter(|run| claim(world, caller, run) > Claim::None))
}

pub(in crate::teams) fn working_for(world: &World<'_>, caller: &Caller<'_>) -> Vec<RunId> {
    caller
        .seat()
        .map_or_else(|| callers::working_runs(world, caller.asker, &caller.team.name), |seat| vec![seat.run])
}

/// The run that a call is about: the one named, else the member's own, else the only one
/// working, else the last one that ended.
pub(in crate::teams) fn select_run(world: &World<'_>, caller: &Caller<'_>, id: Option<&str>) -> Result<Run> {
    let team = &caller.team.name;
    if let Some(id) = id {
        let working = || list(working_for(world, caller));
        let unknown =
            || refusal!(NotFound, "Team {team} has no run {}. Working now: {}.", quoted(id), working());
        return team_run(world, caller, id)?.ok_or_else(unknown);
    }
    let working = working_for(world, caller);
    let chosen = match working[..] {
        [only] => Some(only),
        [] => callers::last_ended_run(world, caller.asker, team)?,
        _ => {
            refuse!(Invalid, "Team {team} has several runs. Give run_id: {}.", list(&working))
        }
    };
    let run = chosen.map(|id| world.load_run(id)).transpose()?.flatten();
    run.ok_or_else(|| refusal!(NotFound, "Team {team} has no run. Start one with team_run."))
}

/// The task that a turn works on or reviews, if it has just one.
pub(in crate::teams) fn only_task_of(world: &World<'_>, attempt: AttemptId) -> Option<TaskId> {
    match Vec::from_iter(world.duties.active_in(attempt).iter().filter_map(Job::task))[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// The task with this id and its run, if they are the team's. A member may also give a task's name, or
/// nothing for its own.
pub(in crate::teams) fn select_task(
    world: &World<'_>,
    caller: &Caller<'_>,
    id: Option<&String>,
) -> Result<(Task, Run)> {
    let own = caller.seat().filter(|_| id.is_none()).and_then(|seat| only_task_of(world, seat.attempt));
    let own = own.map(String::from);
    let id = required(id.or(own.as_ref()), "task_id", "the task to update")?;
    let by_name =
        caller.seat().filter(|_| TaskId::parse(id).is_none()).map(|seat| world.tasks.named(seat.run, id));
    let by_name = by_name.transpose()?.flatten().map(|id| world.task(id).clone());
    if let Some(task) = world.load_named_task(id)?.or(by_name)
        && let Some(run) = world.load_run(task.run)?.filter(|run| claim(world, caller, run) > Claim::None)
    {
        return Ok((task, run));
    }
    refuse!(
        NotFound,
        "Team {} has no task {}. Give the exact id; team_task query lists them.",
        caller.team.name,
        quoted(id)
    )
}
