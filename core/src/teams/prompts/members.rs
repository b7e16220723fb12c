//! What members are doing, in words.

use crate::base::text::list;
use crate::chat::rights::{Asker, Claim};
use crate::teams::callers;
use crate::teams::config::{Member, Team};
use crate::teams::context::World;
use crate::teams::members::Spawned;
use crate::teams::terms::Job;
use crate::teams::turns::Session;

pub(crate) fn member_lines(world: &World<'_>, asker: Asker<'_>, team: &Team) -> Vec<String> {
    let spawned = callers::working_runs(world, asker, &team.name)
        .into_iter()
        .flat_map(|run| world.members.spawned_in(run));
    let configured = team.members.iter().map(|member| member_line(world, asker, team, member));
    configured.chain(spawned.map(|spawned| spawned_line(world, team, spawned))).collect()
}

fn spawned_line(world: &World<'_>, team: &Team, Spawned { run, name, .. }: &Spawned) -> String {
    let turn =
        world.sessions.turns_of(*run, name).first().map(|id| describe_turn(world, &world.sessions[id]));
    format!("{}/{name} (spawned in {run}): {}.", team.name, turn.as_deref().unwrap_or("idle"))
}

pub(crate) fn member_line(world: &World<'_>, asker: Asker<'_>, team: &Team, member: &Member) -> String {
    let address = format!("{}/{}", team.name, member.name);
    let player =
        member.cli().map_or_else(|| format!("agent {}", member.agent), |cli| cli.kind.command().into());
    let index = &world.sessions.by().running_for_seat;
    let turns: Vec<_> = index
        .iter(&(team.name.clone(), member.name.clone()))
        .map(|id| &world.sessions[id])
        .map(|session| match asker.claim_to(&world.runs[&session.run].origin) {
            Claim::None => "working for another chat".to_owned(),
            _ => describe_turn(world, session),
        })
        .collect();
    let state = match &turns[..] {
        [] if world.teams.is_held(&team.name, &member.name) => format!("stopped until /team start {address}"),
        [] => "idle".to_owned(),
        turns => list(turns),
    };
    format!("{address} ({player}): {state}.")
}

fn describe_turn(world: &World<'_>, session: &Session) -> String {
    let what = match &session.job {
        Job::Lead(run) => format!("leading {run}"),
        Job::Reply(task) => format!("answering a question about {task}"),
        Job::Review(task) => format!("reviewing {task}"),
        Job::Work(task) => format!("working on {task}"),
        Job::Mail(run, _) => format!("reading messages in {run}"),
    };
    let ms = session.running.map_or(0, |turn| world.uptime().since(turn.started));
    format!("{what} for {} s", ms / 1000)
}
