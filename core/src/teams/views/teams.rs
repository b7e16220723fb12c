//! The teams and their members.

use super::fields::names;
use crate::base::name::Name;
use crate::protocol::view;
use crate::teams::config::{Member, Team};
use crate::teams::context::World;

pub(crate) fn view_teams(world: &World<'_>) -> view::Teams {
    let disabled = world.config.teams.disabled.iter().map(|(name, errors)| view::Team {
        name: name.to_string(),
        obstacle: Some(format!("It is disabled: {errors}")),
        working: names(world.runs.by().working.iter(name)),
        ..view::Team::default()
    });
    let valid = world.config.teams.valid.iter().map(|team| team_view(world, team));
    view::Teams { teams: valid.chain(disabled).collect() }
}

fn team_view(world: &World<'_>, team: &Team) -> view::Team {
    let member = |member: &Member| view::Member {
        name: member.name.to_string(),
        agent: member.agent.clone(),
        running: world.sessions.by().running_for_seat.count(&(team.name.clone(), member.name.clone())),
        stopped: world.teams.is_held(&team.name, &member.name),
    };
    view::Team {
        name: team.name.to_string(),
        description: team.description.clone(),
        orchestrator: team.orchestrator.as_ref().map(Name::to_string),
        members: team.members.iter().map(member).collect(),
        obstacle: team.not_ready.clone(),
        working: names(world.runs.by().working.iter(&team.name)),
        last_run: world.teams.last_ended_run(&team.name).map(String::from),
    }
}
