//! Chooses a task's assignee, in three layers: the member named, then skills, then the fallback.

use std::cmp::Reverse;

use super::config::{Fallback, Member, Stage, Team};
use super::ids::RunId;
use super::state::{Placement, Task};
use super::tx::Tx;
use crate::base::name::Name;
use crate::base::refusal::{Result, refuse};
use crate::base::text::list;

/// How the `routing_reason` of a stage begins, if the template chose its member.
const BY_ROLE: &str = "workflow_role:";

pub(super) type Route = (Name, Placement);

pub(super) fn route_to(member: &Name, reason: &str, explanation: String) -> Route {
    (member.clone(), Placement { reason: reason.into(), explanation: explanation.into() })
}

pub(super) fn direct(member: &Name) -> Route {
    route_to(member, "direct_assign", format!("It was assigned to {member} by name."))
}

impl Tx<'_> {
    /// Places a task that names no assignee.
    pub(super) fn route(&self, team: &Team, run: RunId, skills: &[Name]) -> Result<Route> {
        if let Some(route) = self.route_by_skills(team, run, skills) {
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
            Fallback::LeastLoaded => self.route_by_load(team, run, &unmatched),
            Fallback::Reject => {
                let roster = self.state.roster(team, run);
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
    pub(super) fn route_anywhere(&self, team: &Team, run: RunId, skills: &[Name]) -> Route {
        self.route(team, run, skills).unwrap_or_else(|_| self.route_by_load(team, run, "No skill matched"))
    }

    pub(super) fn route_stage(&self, team: &Team, run: RunId, stage: &Stage) -> Route {
        let Some((role, member)) = &stage.role else { return self.route_anywhere(team, run, &stage.skills) };
        let explanation = format!("Stage {} is for the role {role}, which is {member}'s.", stage.name);
        route_to(member, &format!("{BY_ROLE}{role}"), explanation)
    }

    /// Where a task goes if its assignee has left, or if it `follows_template` and that now names another.
    pub(super) fn new_route(&self, team: &Team, task: &Task, follows_template: bool) -> Option<Route> {
        let has_left = self.state.member(team, task.run, &task.assignee).is_none();
        let stage = task.stage.as_ref().and_then(|name| team.workflow.stage(name));
        let is_anothers = |stage: &Stage| {
            task.placement.reason.starts_with(BY_ROLE)
                && stage.role.as_ref().is_some_and(|(_, member)| *member != task.assignee)
        };
        match stage {
            Some(stage) if has_left || (follows_template && is_anothers(stage)) => {
                Some(self.route_stage(team, task.run, stage))
            }
            _ => has_left.then(|| self.route_anywhere(team, task.run, &task.skills)),
        }
    }

    fn route_by_skills(&self, team: &Team, run: RunId, skills: &[Name]) -> Option<Route> {
        let roster = self.state.roster(team, run);
        let overlap = |member: &Member| skills.iter().filter(|skill| member.skills.contains(skill)).count();
        let best = roster.iter().min_by_key(|member| {
            (Reverse(overlap(member)), self.is_held(&team.name, &member.name), self.load_of(run, member))
        })?;
        let held = list(skills.iter().filter(|skill| best.skills.contains(skill)));
        let (reason, share) = match overlap(best) {
            0 => return None,
            all if all == skills.len() => ("skill_exact_match", "every required skill"),
            _ => ("skill_best_fit", "the most of the required skills"),
        };
        let tied = roster.iter().filter(|member| overlap(member) == overlap(best)).count() > 1;
        let tie =
            if tied { " Of the members that do, it had the fewest open tasks or comes first." } else { "" };
        Some(route_to(&best.name, reason, format!("{} has {share} ({held}).{tie}", best.name)))
    }

    fn route_by_load(&self, team: &Team, run: RunId, unmatched: &str) -> Route {
        // The orchestrator comes last: while it works, it cannot decide for the others.
        let key = |member: &&Member| {
            (self.is_held(&team.name, &member.name), team.is_led_by(&member.name), self.load_of(run, member))
        };
        let roster = self.state.roster(team, run);
        let least = &roster.iter().min_by_key(key).expect("a valid team has members").name;
        let reason = if team.orchestrator.is_some() { "fallback_least_loaded" } else { "peer_auto_assign" };
        route_to(least, reason, format!("{unmatched}, so it went to {least}, who had the fewest open tasks."))
    }

    /// Blocked tasks count too, or a whole plan would pile up on the first member that fits.
    fn load_of(&self, run: RunId, member: &Member) -> usize {
        self.state.tasks.by().load.count(&(run, member.name.clone()))
    }
}
