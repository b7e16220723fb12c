//! The orchestrator of a dynamic team adds, removes, interrupts and lists members.

use serde_json::json;

use super::rights::Permit;
use super::stated;
use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::base::page::{Cursor, page};
use crate::base::reading::is_nothing;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{clip, one_line};
use crate::feature::tools::required;
use crate::protocol::teams::members::{
    DestroyMember, Destroyed, InterruptMember, Interrupted, ListRoster, ListedMember, Rerouted, Roster,
    SpawnMember, Spawned,
};
use crate::protocol::teams::runs::Spent;
use crate::teams::config::{Member, Player, Spawning, Team, name_problem};
use crate::teams::context::{TakesTurns, World, WritesMembers, WritesTasks};
use crate::teams::{members, recovery, scheduling, staffing, workflow};

/// How many tasks a reply lists.
const TASKS_SHOWN: usize = 25;

pub(super) fn spawn<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesMembers<'a>),
    permit: &Permit<'_>,
    command: SpawnMember,
) -> Result<Spawned> {
    let (team, seat, rules) = (permit.team(), permit.seat(), rules_of(permit));
    if let Some(obstacle) = &team.not_ready {
        refuse!(
            Config,
            "No member can be spawned now, since the host may not hold it to its limits. {obstacle}"
        );
    }
    let name = new_name(cx, team, seat.run, &command)?;
    let places = rules.max_members.saturating_sub(cx.members.roster(team, seat.run).len());
    if places == 0 {
        refuse!(
            Limit,
            "The run has its {} members (dynamic.max_members). Use those, or remove one with destroy_agent.",
            rules.max_members
        );
    }
    let tools = Vec::from_iter(command.tools.iter().filter(|tool| !is_nothing(tool)).cloned());
    let spawned = members::Spawned {
        run: seat.run,
        name,
        serial: cx.journal_mut().next_serial(),
        kind: command.skill.as_deref().map(Name::new),
        role: stated(&command.role, "system_prompt", "what the member does")?.into(),
        agent: seat.member.agent.clone(),
        grant: staffing::grant(&seat.member, rules, &tools, command.model.as_deref())?,
    };
    let (skill, model) = (spawned.kind.clone(), spawned.grant.model.clone());
    let reply = Spawned { name: spawned.name.to_string(), skill, model, places_left: places - 1 };
    staffing::spawn(cx, team, spawned);
    Ok(reply)
}

fn rules_of<'p>(permit: &'p Permit<'_>) -> &'p Spawning {
    permit.seat().member.spawning.as_ref().expect("its row is for a spawner")
}

fn new_name(world: &World<'_>, team: &Team, run: RunId, command: &SpawnMember) -> Result<Name> {
    let text = required(command.name.as_ref().or(command.skill.as_ref()), "name", "what to call the member")?;
    for (field, text) in [("type", command.skill.as_deref()), ("name", Some(text))] {
        if let Some(problem) = text.and_then(name_problem) {
            refuse!(Invalid, "{field}: {problem}");
        }
    }
    let name = Name::new(text);
    if name.folded() == "all" || world.members.member(team, run, &name).is_some() {
        refuse!(Conflict, "The name {name} is taken. Give another in \"name\".");
    }
    Ok(name)
}

fn target(world: &World<'_>, permit: &Permit<'_>, name: &String) -> Result<Name> {
    world.members.find(permit.team(), permit.seat().run, stated(name, "name", "the member")?)
}

pub(super) fn destroy<'a>(
    cx: &mut (impl TakesTurns<'a> + WritesMembers<'a>),
    permit: &Permit<'_>,
    command: DestroyMember,
) -> Result<Destroyed> {
    let (team, run, name) = (permit.team(), permit.seat().run, target(cx, permit, &command.name)?);
    if !cx.members.is_spawned(run, &name) {
        refuse!(
            Forbidden,
            "{name} is one of the team's configured members. Only those that you spawned can be destroyed."
        );
    }
    let open = cx.tasks.by().load.all(&(run, name.clone()));
    recovery::remove_member(cx, team, run, &name);
    let rerouted = |id: &_| Rerouted { task_id: *id, assigned_to: cx.task(*id).assignee.clone() };
    let rerouted = open.iter().take(TASKS_SHOWN).map(rerouted).collect();
    Ok(Destroyed { name, destroyed: true, rerouted_count: open.len(), rerouted })
}

pub(super) fn interrupt<'a>(
    cx: &mut impl TakesTurns<'a>,
    permit: &Permit<'_>,
    command: InterruptMember,
) -> Result<Interrupted> {
    let (team, seat, name) = (permit.team(), permit.seat(), target(cx, permit, &command.name)?);
    let (run, lead) = (seat.run, &seat.member.name);
    if name == *lead {
        refuse!(Invalid, "You cannot interrupt yourself. End your turn instead.");
    }
    let turns = cx.sessions.turns_of(run, &name);
    if turns.is_empty() {
        return Ok(Interrupted { name, interrupted: false, note: "It is not in a turn." });
    }
    // Starting again costs as much as a revision.
    workflow::spend_round(cx, run)?;
    for attempt in turns {
        scheduling::interrupt(
            cx,
            attempt,
            &format!("{lead} interrupted the last turn, so part of the work may already be done"),
        );
    }
    cx.runs_mut().pause_member(run, &name, seat.attempt);
    cx.journal_mut().log(
        &team.name,
        "member_interrupted",
        &name,
        &format!("{name} was interrupted"),
        json!({ "run_id": run }),
    );
    let note = "Its work starts again when your turn ends. Before that you can message it, or cancel or reassign its task.";
    Ok(Interrupted { name, interrupted: true, note })
}

pub(super) fn list(
    world: &World<'_>,
    permit: &Permit<'_>,
    ListRoster { cursor }: ListRoster,
) -> Result<Roster> {
    let (team, run) = (permit.team(), permit.seat().run);
    let (roster, from) = (world.members.roster(team, run), Cursor::parse(cursor.as_ref())?);
    let rest = roster.iter().enumerate().skip(from.number().unwrap_or(0) as usize);
    let found =
        page(rest.map(|(index, member)| Ok((index, json!(describe(world, team, run, member))))), &from, 0)?;
    let max_members = rules_of(permit).max_members;
    Ok(Roster { count: roster.len(), max_members, members: found.items, cursor: found.cursor })
}

fn describe<'m>(world: &World<'_>, team: &Team, run: RunId, member: &'m Member) -> ListedMember<'m> {
    let name = &member.name;
    let status = if !world.sessions.turns_of(run, name).is_empty() {
        "working"
    } else if world.teams.is_held(&team.name, name) {
        "stopped"
    } else {
        "idle"
    };
    let grant = if let Player::Spawned(grant) = &member.player { Some(grant) } else { None };
    ListedMember {
        name,
        description: one_line(&member.role, 120),
        skills: member.skills.iter().map(|skill| clip(skill.as_str(), 100)).collect(),
        status,
        open_tasks: world.tasks.by().load.iter(&(run, name.clone())).take(TASKS_SHOWN).copied().collect(),
        usage: world.runs[&run].usage.get(name).map(|used| Spent { turns: used.turns, tokens: used.tokens }),
        spawned: grant.is_some(),
        tools: grant.map(|grant| &grant.tools[..]),
        model: grant.and_then(|grant| grant.model.as_deref()),
    }
}
