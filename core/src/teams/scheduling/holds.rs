//! A member that a person has stopped. It keeps its tasks, and takes no turn until it is started.

use std::collections::BTreeSet;

use serde_json::Value;

use super::attempts::interrupt;
use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::teams::config::Team;
use crate::teams::context::{Event, TakesTurns, World, WritesRuns, WritesTeams};
use crate::teams::turns::DutyState;

/// Returns how many turns that ended.
pub(crate) fn hold<'a>(
    cx: &mut (impl TakesTurns<'a> + WritesTeams<'a>),
    team: &Team,
    member: &Name,
) -> usize {
    set_held(cx, team, member, true);
    let running = cx.sessions.by().running_for_seat.all(&(team.name.clone(), member.clone()));
    for attempt in &running {
        interrupt(cx, *attempt, "a person stopped the last turn, so part of the work may already be done");
    }
    running.len()
}

pub(crate) fn release<'a>(cx: &mut (impl WritesRuns<'a> + WritesTeams<'a>), team: &Team, member: &Name) {
    set_held(cx, team, member, false);
}

fn set_held<'a>(cx: &mut (impl WritesRuns<'a> + WritesTeams<'a>), team: &Team, member: &Name, held: bool) {
    cx.teams_mut().set_held(&team.name, member, held);
    let (kind, verb) = if held { ("member_stopped", "stopped") } else { ("member_started", "started") };
    cx.journal_mut().log(&team.name, kind, member, &format!("{member} was {verb}"), Value::Null);
    for run in cx.runs.by().working.all(&team.name) {
        cx.runs_mut().touch(run);
    }
}

/// Whether the run needs a turn of someone who is not stopped.
pub(super) fn is_owed_by_a_free_member(world: &World<'_>, run: RunId) -> bool {
    let (duties, held) = (world.duties.by(), world.teams.held(&world.runs[&run].team));
    duties.owed.count(&run) > held.map(|member| duties.owed_by.count(&(run, member.clone()))).sum()
}

/// Says, once for each stop, that the run needs a member who is stopped.
pub(super) fn announce_holds<'a>(cx: &mut impl WritesRuns<'a>, run: RunId) {
    let is_needed = |member: &&Name| {
        let mut owed = cx.duties.by().owed_by.iter(&(run, (*member).clone()));
        owed.any(|job| cx.duties[job].state == DutyState::Queued)
    };
    let needed: BTreeSet<_> = cx.teams.held(&cx.runs[&run].team).filter(is_needed).cloned().collect();
    let known = cx.runs[&run].held_up_by.clone();
    if needed != known {
        needed
            .difference(&known)
            .for_each(|member| cx.announce(Event::HeldUp { run, member: member.clone() }));
        cx.runs_mut().set_held_up_by(run, needed);
    }
}
