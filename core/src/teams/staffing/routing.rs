//! Chooses a task's assignee, in three layers: the member named, then skills, then the fallback.

use std::cmp::Reverse;

use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::base::refusal::{Result, refuse};
use crate::base::text::list;
use crate::teams::config::{Fallback, Member, Stage, Team};
use crate::teams::context::{Event, World, WritesTasks};
use crate::teams::tasks::{Edit, Kind, Placement, Route, Status, Task};

pub(crate) fn route_to(member: &Name, reason: &str, explanation: String) -> Route {
    (member.clone(), Placement { reason: reason.into(), explanation: explanation.into() })
}

pub(crate) fn direct(member: &Name) -> Route {
    route_to(member, "direct_assign", format!("It was assigned to {member} by name."))
}

/// Places a task that names no assignee.
pub(crate) fn route(world: &World<'_>, team: &Team, run: RunId, skills: &[Name]) -> Result<Route> {
    if let Some(route) = route_by_skills(world, team, run, skills) {
        return Ok(route);
    }
    let unmatched = match skills {
        [] => "It named no member and no skills".to_owned(),
        _ => format!("Nobody has any of the skills {}", list(skills)),
    };
    Ok(match &team.fallback {
        Fallback::Orchestrator(lead) => route_to(
            lead,
            "fallback_to_orchestrator",
            format!("{unmatched}, so it went to the orchestrator."),
        ),
        Fallback::Member(member) => route_to(
            member,
            "fallback_to_member",
            format!("{unmatched}, so it went to the fallback, {member}."),
        ),
        Fallback::LeastLoaded => route_by_load(world, team, run, &unmatched),
        Fallback::Reject => {
            let roster = world.members.roster(team, run);
            let known: std::collections::BTreeSet<_> = roster.iter().flat_map(|m| &m.skills).collect();
            let members = list(roster.iter().map(|member| &member.name));
            refuse!(
                Invalid,
                "{unmatched}, and this team rejects such tasks. Give assign_to ({members}) or required_skills ({}).",
                list(known)
            )
        }
    })
}

/// Places a task that must go somewhere, even in a team that rejects unmatched ones.
pub(crate) fn route_anywhere(world: &World<'_>, team: &Team, run: RunId, skills: &[Name]) -> Route {
    route(world, team, run, skills).unwrap_or_else(|_| route_by_load(world, team, run, "No skill matched"))
}

/// For a command that names no member.
pub(crate) fn in_workspace_of(member: &Name) -> Route {
    route_to(member, "workflow_command", format!("Its command runs in the workspace of {member}."))
}

pub(crate) fn route_stage(world: &World<'_>, team: &Team, run: RunId, stage: &Stage) -> Route {
    let Some((role, member)) = &stage.role else {
        return match stage.run.is_some() && stage.skills.is_empty() {
            true => in_workspace_of(&team.members[0].name),
            false => route_anywhere(world, team, run, &stage.skills),
        };
    };
    let explanation = format!("Stage {} is for the role {role}, which is {member}'s.", stage.name);
    route_to(member, &format!("{}{role}", Placement::BY_ROLE), explanation)
}

/// For an item that is about to start, and that several members could do: the one with the most room now.
pub(crate) fn route_item(world: &World<'_>, stage: &Stage, item: &Task) -> Option<Route> {
    let (team, reason) = (world.team_of(item.run), &item.placement.reason);
    let is_free_to_go = reason.starts_with("skill_") || **reason == *"peer_auto_assign";
    let share_taken = |member: &&Member| {
        let count = |status| world.tasks.by().assignee.count(&(item.run, member.name.clone(), status));
        let working = world.tasks.by().assignee.iter(&(item.run, member.name.clone(), Status::Working));
        let working = working.filter(|id| world.task(**id).is_for_member()).count();
        let started = count(Status::Pending) + working + count(Status::RevisionRequested);
        (world.teams.is_held(&team.name, &member.name), started / member.max_parallel, started)
    };
    let best = stage.candidates(&team.members).into_iter().min_by_key(share_taken);
    let best = &best.filter(|best| is_free_to_go && item.is_for_member() && best.name != item.assignee)?.name;
    Some(route_to(best, reason, format!("Of the members that fit its stage, {best} had the most room.")))
}

/// Where a task goes if its assignee has left, or if it `follows_template` and that now names another.
pub(crate) fn new_route(
    world: &World<'_>,
    team: &Team,
    task: &Task,
    follows_template: bool,
) -> Option<Route> {
    let has_left = world.members.member(team, task.run, &task.assignee).is_none();
    let stage = task.stage.as_ref().and_then(|name| team.workflow.stage(name));
    let is_anothers = |stage: &Stage| {
        task.placement.is_by_role() && stage.role.as_ref().is_some_and(|(_, member)| *member != task.assignee)
    };
    match stage {
        Some(stage) if has_left || (follows_template && is_anothers(stage)) => {
            Some(route_stage(world, team, task.run, stage))
        }
        _ => has_left.then(|| route_anywhere(world, team, task.run, &task.skills)),
    }
}

fn route_by_skills(world: &World<'_>, team: &Team, run: RunId, skills: &[Name]) -> Option<Route> {
    let roster = world.members.roster(team, run);
    let overlap = |member: &Member| skills.iter().filter(|skill| member.skills.contains(skill)).count();
    let best = roster.iter().min_by_key(|member| {
        (Reverse(overlap(member)), world.teams.is_held(&team.name, &member.name), load_of(world, run, member))
    })?;
    let held = list(skills.iter().filter(|skill| best.skills.contains(skill)));
    let (reason, share) = match overlap(best) {
        0 => return None,
        all if all == skills.len() => ("skill_exact_match", "every required skill"),
        _ => ("skill_best_fit", "the most of the required skills"),
    };
    let tied = roster.iter().filter(|member| overlap(member) == overlap(best)).count() > 1;
    let tie = if tied { " Of the members that do, it had the fewest open tasks or comes first." } else { "" };
    Some(route_to(&best.name, reason, format!("{} has {share} ({held}).{tie}", best.name)))
}

fn route_by_load(world: &World<'_>, team: &Team, run: RunId, unmatched: &str) -> Route {
    // The orchestrator comes last: while it works, it cannot decide for the others.
    let key = |member: &&Member| {
        (
            world.teams.is_held(&team.name, &member.name),
            team.is_led_by(&member.name),
            load_of(world, run, member),
        )
    };
    let roster = world.members.roster(team, run);
    let least = &roster.iter().min_by_key(key).expect("a valid team has members").name;
    let reason = if team.orchestrator.is_some() { "fallback_least_loaded" } else { "peer_auto_assign" };
    route_to(least, reason, format!("{unmatched}, so it went to {least}, who had the fewest open tasks."))
}

/// Blocked tasks count too, or a whole plan would pile up on the first member that fits.
fn load_of(world: &World<'_>, run: RunId, member: &Member) -> usize {
    world.tasks.by().load.count(&(run, member.name.clone()))
}

/// A completed task keeps its assignee when they leave the team or its stage, until it is reopened.
pub(crate) fn reroute_reopened_task<'a>(cx: &mut impl WritesTasks<'a>, event: &Event) {
    let Event::Task(event) = event else { return };
    let Some((id, status)) = event.entered().filter(|(_, status)| !status.has_ended()) else { return };
    let task = cx.task(id);
    let is_yet_to_start =
        status.is_about_to_start() || status == Status::Blocked || task.flow.kind == Kind::FanOut;
    if let Some(route) =
        cx.configured_team_of(task.run).and_then(|team| new_route(cx, team, task, is_yet_to_start))
    {
        cx.edit_task(id, Edit::Route(route));
    }
}
