//! What a person sees of configured members, and stopping and starting them.

use super::finding::{address, visible_teams};
use super::rights::Permit;
use crate::base::limits::REPLY_CHARS;
use crate::base::refusal::{Result, refuse};
use crate::protocol::teams::members::{Held, HoldMember, ListMembers, ReleaseMember, Released, ShowLog};
use crate::protocol::{CommandReply, ProcessFact, ProcessQuery};
use crate::teams::config::{Member, Team};
use crate::teams::context::{TakesTurns, World, WritesTeams};
use crate::teams::prompts::{self, pages};
use crate::teams::scheduling;

/// About what the host adds to a reply for a process: its state, its folder and the path of its log.
const PROCESS_CHARS: usize = 300;
const NARROW_DOWN: &str = "/team agents with a team's name shows only that team.";

fn process_query(seat: (&Team, &Member), show: ProcessFact) -> Option<ProcessQuery> {
    Some(ProcessQuery { member: address(seat), cli: seat.1.cli()?.clone(), show })
}

pub(super) fn list(world: &World<'_>, permit: &Permit<'_>, _: ListMembers) -> Result<CommandReply> {
    let person = permit.asker;
    let teams =
        permit.caller.as_ref().map_or_else(|| visible_teams(world, person), |caller| vec![caller.team]);
    if teams.is_empty() {
        refuse!(NotFound, "There is no team that you may see. /team list shows what is configured.");
    }
    let lines: Vec<_> = teams.iter().flat_map(|team| prompts::member_lines(world, person, team)).collect();
    let seats = teams.iter().flat_map(|team| team.members.iter().map(move |member| (*team, member)));
    let mut processes = Vec::from_iter(seats.filter_map(|seat| process_query(seat, ProcessFact::Status)));
    let mut text = pages::fitted(lines.join("\n"), NARROW_DOWN);
    let room = REPLY_CHARS.saturating_sub(text.chars().count()) / PROCESS_CHARS;
    if processes.len() > room {
        processes.truncate(room.saturating_sub(1));
        text = pages::fitted(text + "\nSome processes are left out.", NARROW_DOWN);
    }
    Ok(CommandReply { processes, ..text.into() })
}

pub(super) fn show_log(world: &World<'_>, permit: &Permit<'_>, _: ShowLog) -> Result<CommandReply> {
    let (person, seat) = (permit.asker, (permit.team(), permit.member()));
    // A log holds the work of every chat's runs.
    let show = if person.sees_all() { ProcessFact::LogTail } else { ProcessFact::LogPath };
    let Some(query) = process_query(seat, show) else {
        refuse!(
            Invalid,
            "{} is not a command-line member, so it has no log. The host keeps its sessions under agent {}.",
            address(seat),
            seat.1.agent
        );
    };
    Ok(CommandReply { processes: vec![query], ..prompts::member_line(world, person, seat.0, seat.1).into() })
}

pub(super) fn hold<'a>(
    cx: &mut (impl TakesTurns<'a> + WritesTeams<'a>),
    permit: &Permit<'_>,
    _: HoldMember,
) -> Result<Held> {
    let (team, member) = (permit.team(), permit.member());
    let address = address((team, member));
    if cx.teams.is_held(&team.name, &member.name) {
        refuse!(Conflict, "{address} is already stopped. /team start {address} lets it work again.");
    }
    Ok(Held { member: address, turns_ended: scheduling::hold(cx, team, &member.name) })
}

pub(super) fn release<'a>(
    cx: &mut (impl TakesTurns<'a> + WritesTeams<'a>),
    permit: &Permit<'_>,
    _: ReleaseMember,
) -> Result<Released> {
    let (team, member) = (permit.team(), permit.member());
    if !cx.teams.is_held(&team.name, &member.name) {
        return Ok(Released::NotHeld { member: address((team, member)) });
    }
    scheduling::release(cx, team, &member.name);
    scheduling::settle(cx);
    Ok(Released::Now { doing: prompts::member_line(cx, permit.asker, team, member) })
}
