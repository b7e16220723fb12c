//! The ways in which a group's members get tools that the group's own agent lacks.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::audience::{Crowd, crowds};
use super::policy::{Policy, Seat};
use super::{Case, Finding, warning};
use crate::handoff;
use crate::teams::{CliKind, Member, Team};
use crate::text::list;

/// A way from a group to other tools.
struct Door {
    name: String,
    powers: Vec<&'static str>,
    fix: String,
}

/// What one door adds, over all groups.
#[derive(Default)]
struct Gain {
    powers: BTreeSet<&'static str>,
    groups: BTreeSet<String>,
    agents: BTreeSet<String>,
}

pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let mut gains = IndexMap::<_, Gain>::new();
    for crowd in crowds(case) {
        let own = Policy::of(case.host, &crowd.origin.agent).powers(Seat::Group(crowd.settings));
        // Whoever can run commands can do all the rest.
        if own.contains(&"exec") {
            continue;
        }
        let doors = [switches(case, &crowd), teams(case, &crowd), handoffs(case, &crowd)];
        for Door { name, mut powers, fix } in doors.into_iter().flatten() {
            powers.retain(|power| !own.contains(power));
            if !powers.is_empty() {
                let gain = gains.entry((name, fix)).or_default();
                gain.powers.extend(powers);
                gain.groups.insert(crowd.label());
                gain.agents.insert(crowd.origin.agent.clone());
            }
        }
    }
    let report = |((door, fix), gain): ((String, String), Gain)| {
        let (powers, groups, agents) = (list(gain.powers), list(gain.groups), list(gain.agents));
        warning(
            format!(
                "{door} opens {powers} to all who may talk in {groups}, where {agents} has no such tools."
            ),
            fix,
        )
    };
    gains.into_iter().map(report).collect()
}

fn switches(case: &Case<'_>, crowd: &Crowd<'_>) -> Vec<Door> {
    let Some(switching) = case.config.switching.valid() else { return Vec::new() };
    let Crowd { origin, place, .. } = crowd;
    let door = |way: &str, agent: &str| Door {
        name: format!("{way} to {agent}"),
        powers: Policy::of(case.host, agent).powers(Seat::Group(crowd.settings)),
        fix: allow_list(agent),
    };
    let rules = switching.rules_open_to(origin, place);
    let mut doors: Vec<_> =
        rules.map(|(label, agent)| door(&format!("Switching rule {label}"), agent)).collect();
    let catalog = &case.config.catalog;
    for agent in catalog.agents.iter().map(|agent| &agent.id).filter(|agent| switching.admits(agent, origin))
    {
        if switching.default_agent.as_ref() == Some(agent) && !catalog.is_bound(place, &origin.agent) {
            doors.push(door("Switching by default", agent));
        } else if crowd.may_command {
            doors.push(door("Switching with /agent", agent));
        }
    }
    doors
}

fn teams(case: &Case<'_>, crowd: &Crowd<'_>) -> Vec<Door> {
    let door = |team: &Team| {
        let mut powers: Vec<_> = team.members.iter().flat_map(|member| member_powers(case, member)).collect();
        // The command may run what a member wrote.
        powers.extend(team.workflow.completion().and_then(|gate| gate.verify.as_ref()).map(|_| "exec"));
        let fix = format!("List who may start it in the team's \"requesters\", as \"{SENDER}\".");
        Door { name: format!("Team {}", team.name), powers, fix }
    };
    let open = case.config.teams.valid.iter().filter(|team| team.admits_agent(&crowd.origin));
    open.filter(|_| can_call(case, crowd, "team_run")).map(door).collect()
}

fn member_powers(case: &Case<'_>, member: &Member) -> Vec<&'static str> {
    if member.is_bare() {
        return Vec::new();
    }
    let Some(cli) = member.cli() else {
        return Policy::of(&case.mended, &member.agent).powers(Seat::Subagent);
    };
    let powers =
        [("read", true), ("write", cli.edit), ("edit", cli.edit), ("exec", cli.kind == CliKind::Codex)];
    powers.into_iter().filter_map(|(power, has_it)| has_it.then_some(power)).collect()
}

fn handoffs(case: &Case<'_>, crowd: &Crowd<'_>) -> Vec<Door> {
    let Some(section) = case.config.handoff.valid() else { return Vec::new() };
    let sender = crowd.origin.agent.as_str();
    if !section.includes(sender) || !can_call(case, crowd, handoff::TOOL) {
        return Vec::new();
    }
    let is_open = |agent: &&str| {
        *agent != sender
            && section.policy.obstacle([sender, agent]).is_none()
            && case.config.switching.valid().is_none_or(|switching| switching.admits(agent, &crowd.origin))
    };
    let door = |agent: &str| Door {
        name: format!("A hand-off to {agent}"),
        powers: Policy::of(case.host, agent).powers(Seat::Subagent),
        // A new switching section would turn on /agent, which opens every other agent.
        fix: match case.config.switching.is_absent() {
            true => format!("List the agents that take part in handoff.agents, and leave out {agent}."),
            false => allow_list(agent),
        },
    };
    case.participants().filter(is_open).map(door).collect()
}

fn can_call(case: &Case<'_>, crowd: &Crowd<'_>, tool: &str) -> bool {
    Policy::of(&case.mended, &crowd.origin.agent).block(tool, Seat::Group(crowd.settings)).is_none()
}

const SENDER: &str = "<channel>:<id>";

fn allow_list(agent: &str) -> String {
    format!("List who may reach it in switching.allow.{agent}, as \"{SENDER}\".")
}
