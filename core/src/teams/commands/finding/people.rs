//! What a person names in `/team`. They look in every team that admits them.

use crate::base::ids::TaskId;
use crate::base::name::Name;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{list, quoted, suggest};
use crate::chat::rights::{Asker, Claim};
use crate::chat::{Place, WEBCHAT};
use crate::teams::config::{Member, Team};
use crate::teams::context::World;
use crate::teams::prompts;
use crate::teams::runs::Run;
use crate::teams::tasks::{Status, Task, Waiting};

/// A command that names no run or task means only one that reports to the chat where it is sent.
pub(in crate::teams) fn reports_here(run: &Run, person: Asker<'_>) -> bool {
    let room = |origin| Place::of(origin).map(|place| place.room);
    let [theirs, own] = [&run.origin, person.origin];
    // A command and a tool call may spell one direct chat in two ways.
    let is_direct = [theirs, own].iter().all(|origin| origin.group == Some(false) && origin.sender.is_some());
    let is_same_bot =
        Place::of(theirs).map(|place| place.account) == Place::of(own).map(|place| place.account);
    let is_webchat = own.channel.as_deref() == Some(WEBCHAT);
    if is_direct && !is_webchat { is_same_bot && person.is_behind(theirs) } else { room(theirs) == room(own) }
}

pub(in crate::teams) fn address((team, member): (&Team, &Member)) -> String {
    format!("{}/{}", team.name, member.name)
}

pub(in crate::teams) fn named_team<'a>(world: &World<'a>, person: Asker<'_>, name: &str) -> Result<&'a Team> {
    let team = world.config.teams.find(name)?;
    if !team.admits_person(person) {
        refuse!(
            Forbidden,
            "You are not among the requesters of team {0}. The owner can add \"{1}\" to teams.{0}.requesters.",
            team.name,
            person.as_entry()
        );
    }
    Ok(team)
}

pub(in crate::teams) fn visible_run(world: &World<'_>, person: Asker<'_>, id: &str) -> Result<Run> {
    if TaskId::parse(id).is_some() {
        return Ok(named_task(world, person, id)?.1);
    }
    let run = world
        .load_named_run(id)?
        .filter(|run| person.claim_to(&run.origin) > Claim::None)
        .ok_or_else(|| refusal!(NotFound, "There is no run {id} here. /team status shows the latest."))?;
    require_admission(world, person, &run)?;
    Ok(run)
}

fn require_admission(world: &World<'_>, person: Asker<'_>, run: &Run) -> Result<()> {
    // A team that is disabled or gone has no list of requesters.
    if world.config.teams.get(&run.team).is_some() {
        named_team(world, person, run.team.as_str())?;
    }
    Ok(())
}

pub(in crate::teams) fn named_task(world: &World<'_>, person: Asker<'_>, name: &str) -> Result<(Task, Run)> {
    let task = world.load_named_task(name)?;
    let run = task.as_ref().map_or(Ok(None), |task| world.load_run(task.run))?;
    let (task, run) =
        task.zip(run.filter(|run| person.claim_to(&run.origin) > Claim::None)).ok_or_else(|| {
            refusal!(NotFound, "There is no task {} here. /team status lists their ids.", quoted(name))
        })?;
    require_admission(world, person, &run)?;
    Ok((task, run))
}

/// The live runs that a person may know of, in the teams that admit them.
pub(in crate::teams) fn live_runs_of<'s>(
    world: &'s World<'_>,
    person: Asker<'s>,
) -> impl Iterator<Item = &'s Run> {
    let teams = world.config.teams;
    world.runs.rows().filter(move |run| {
        run.end.is_none()
            && person.claim_to(&run.origin) > Claim::None
            && teams.get(&run.team).is_none_or(|team| team.admits_person(person))
    })
}

/// The task in this status that waits for a person: the one named, else this chat's only one.
pub(in crate::teams) fn waiting_task(
    world: &World<'_>,
    person: Asker<'_>,
    status: Status,
    named: Option<&str>,
) -> Result<Task> {
    let need = if status == Status::InReview { "approval" } else { "answer" };
    if let Some(id) = named {
        let (task, run) = named_task(world, person, id)?;
        if task.status != status || task.waiting != Some(Waiting::Person) {
            refuse!(
                Conflict,
                "{} does not wait for your {need}. {}{}",
                task.id,
                prompts::explain_status(world, &task),
                prompts::proposals::awaited(&run)
                    .map(|it| format!(" Run {}: {it}", run.id))
                    .unwrap_or_default()
            );
        }
        return Ok(task);
    }
    let waiting = live_runs_of(world, person).flat_map(|run| world.tasks.by().for_person.iter(&run.id));
    let (here, elsewhere): (Vec<&TaskId>, Vec<_>) = waiting
        .filter(|id| world.task(**id).status == status)
        .partition(|id| reports_here(&world.runs[&world.task(**id).run], person));
    match &here[..] {
        [only] => Ok(world.task(**only).clone()),
        [] if elsewhere.is_empty() => {
            refuse!(Conflict, "Nothing in a team that you may steer waits for an {need}.")
        }
        [] => refuse!(
            Conflict,
            "Nothing in this chat waits for an {need}. For another chat's, put the id first: {}.",
            list(elsewhere)
        ),
        several => refuse!(Invalid, "Several tasks wait for an {need}. Put the id first: {}.", list(several)),
    }
}

pub(in crate::teams) fn visible_teams<'a>(world: &World<'a>, person: Asker<'_>) -> Vec<&'a Team> {
    world.config.teams.valid.iter().filter(|team| team.admits_person(person)).collect()
}

pub(in crate::teams) fn named_member<'a>(
    world: &World<'a>,
    person: Asker<'_>,
    verb: &str,
    name: &str,
) -> Result<(&'a Team, &'a Member)> {
    if name.is_empty() {
        refuse!(Invalid, "Say which member: /team {verb} followed by team/member. /team agents lists them.");
    }
    if let Some((team, member)) = name.split_once('/') {
        let team = named_team(world, person, team)?;
        refuse_spawned(world, &[team], verb, &Name::new(member))?;
        return Ok((team, team.find_member(member)?));
    }
    let (teams, wanted) = (visible_teams(world, person), Name::new(name));
    let found: Vec<_> = teams.iter().filter_map(|team| Some((*team, team.member(&wanted)?))).collect();
    match found[..] {
        [only] => Ok(only),
        [] => {
            refuse_spawned(world, &teams, verb, &wanted)?;
            let seats = teams.iter().flat_map(|team| team.members.iter().map(move |member| (*team, member)));
            let known: Vec<_> = seats.map(address).collect();
            let of_team = if world.config.teams.knows(name) {
                " That is a team; to start a run, ask your agent."
            } else {
                ""
            };
            refuse!(
                NotFound,
                "There is no member {}.{of_team} {}",
                quoted(name),
                suggest(name, known.iter().map(String::as_str))
            )
        }
        _ => refuse!(
            Invalid,
            "Several teams have a member {wanted}. Say which: {}.",
            list(found.into_iter().map(address))
        ),
    }
}

/// `/team agents` lists spawned members, so "no such member" would mislead.
fn refuse_spawned(world: &World<'_>, teams: &[&Team], verb: &str, name: &Name) -> Result<()> {
    let mut runs = teams.iter().flat_map(|team| world.runs.by().working.iter(&team.name));
    if let Some(run) = runs.find(|run| world.members.is_spawned(**run, name)) {
        refuse!(
            Invalid,
            "/team {verb} is for configured members, and {name} was spawned in {run}. /team stop {run} ends it with its run."
        );
    }
    Ok(())
}
