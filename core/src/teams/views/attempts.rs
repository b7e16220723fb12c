//! A member's attempts, for a harness that plays it.

use crate::base::ids::{AttemptId, RunId};
use crate::base::name::Name;
use crate::base::refusal::{Result, refusal};
use crate::protocol::{Attempt, Origin};
use crate::store::ledger::Ledger;
use crate::teams::config::Settings;
use crate::teams::context::State;
use crate::teams::terms::Job;
use crate::teams::turns::Session;

pub(crate) fn attempts(
    config: Settings<'_>,
    state: &State,
    ledger: &Ledger,
    address: &str,
    id: Option<&str>,
) -> Result<Vec<Attempt>> {
    let (team, member) =
        address.split_once('/').ok_or_else(|| refusal!(Invalid, "Write a member as team/member."))?;
    let team = config.teams.find(team)?;
    let name = Name::new(member);
    let has_sat = |run: &RunId| {
        state.members.is_spawned(*run, &name)
            || state.sessions.by().run.iter(run).any(|id| state.sessions[id].member == name)
    };
    let mut runs = state.runs.rows().filter(|run| run.team == team.name).map(|run| &run.id);
    let is_known = team.member(&name).is_some()
        || state.sessions.by().unreplaced_for_seat.any(&(team.name.clone(), name.clone()))
        || runs.any(has_sat);
    let name = if is_known { name } else { team.find_member(member)?.name.clone() };
    let describe = |session: &Session| Attempt {
        id: session.id.to_string(),
        origin: Origin { session: Some(session.host_key(ledger)), ..Origin::agent(&session.agent) },
        turn: session.turn_id(ledger),
        running: session.running.is_some(),
        tasks: state.duties.by().attempt.iter(&session.id).filter_map(Job::task).map(String::from).collect(),
    };
    let (seat, index) = ((team.name.clone(), name), state.sessions.by());
    let ids = match id {
        Some(id) => Vec::from_iter(AttemptId::parse(id)),
        None if index.running_for_seat.any(&seat) => index.running_for_seat.all(&seat),
        None => Vec::from_iter(index.unreplaced_for_seat.iter(&seat).next_back().copied()),
    };
    let sessions = ids.iter().filter_map(|id| state.sessions.get(id));
    Ok(sessions
        .filter(|session| (&session.team, &session.member) == (&seat.0, &seat.1))
        .map(describe)
        .collect())
}
