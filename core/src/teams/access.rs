//! Who is calling. Identity comes from the session, never from arguments.

use std::borrow::Cow;

use super::config::{Member, Settings, Team};
use super::state::{Author, Job, Rank, Session, State, Task, Waiting};
use super::status::Party;
use super::tx::Tx;
use crate::base::ids::{AttemptId, RunId};
use crate::base::name::Name;
use crate::base::refusal::{Result, refusal, refuse};
use crate::chat::rights::Asker;

use crate::protocol::{Actor, Attempt, Origin, Role};
use crate::store::ledger::Ledger;

/// An actor, in the team that its command is about.
pub(super) struct Caller<'a> {
    pub team: &'a Team,
    pub asker: Asker<'a>,
    /// None for the requester.
    seat: Option<Seated<'a>>,
}

/// A member, in one of its attempts.
#[derive(Clone)]
pub(super) struct Seated<'a> {
    pub member: Cow<'a, Member>,
    pub attempt: AttemptId,
    pub run: RunId,
}

impl<'a> Caller<'a> {
    pub fn requester(team: &'a Team, asker: Asker<'a>) -> Self {
        Self { team, asker, seat: None }
    }

    /// The member that an attempt plays, unless it has lost its seat.
    pub fn member(tx: &Tx<'a>, asker: Asker<'a>, attempt: AttemptId) -> Result<Self> {
        let session = &tx.state.sessions[&attempt];
        let team = tx.config.teams.get(&session.team);
        let seated = team.and_then(|team| Some((team, tx.state.member(team, session.run, &session.member)?)));
        let Some((team, member)) = seated.filter(|_| !session.replaced) else {
            refuse!(
                Conflict,
                "This attempt was replaced or canceled, so it can change nothing. End your turn."
            );
        };
        Ok(Self { team, asker, seat: Some(Seated { member, attempt, run: session.run }) })
    }

    pub fn seat(&self) -> Option<&Seated<'a>> {
        self.seat.as_ref()
    }

    pub fn author(&self) -> Author {
        self.seat().map_or(Author::Requester, |seat| Author::Member(seat.member.name.clone()))
    }

    /// The requester or the orchestrator.
    pub fn is_in_charge(&self) -> bool {
        self.seat().is_none_or(|seat| self.team.is_led_by(&seat.member.name))
    }

    pub fn may_delegate(&self) -> bool {
        self.is_in_charge() || self.seat().is_some_and(|seat| seat.member.can_delegate)
    }

    pub fn is(&self, party: Party, task: &Task) -> bool {
        let name = self.seat().map(|seat| &seat.member.name);
        let reviewer = self.team.workflow.reviewer();
        match party {
            Party::Assignee => name == Some(&task.assignee),
            Party::Manager => self.is_in_charge() || self.author() == task.creator,
            Party::Approver => {
                matches!(&task.waiting, Some(Waiting::Approver(approver)) if name == Some(approver))
            }
            Party::Reviewer if reviewer.is_some() => name == reviewer,
            Party::Reviewer => self.is_in_charge() || self.team.orchestrator.is_none(),
        }
    }
}

/// Who calls a tool, or makes a call in a program.
pub(super) fn actor_of<'o>(tx: &Tx<'_>, origin: &'o Origin) -> Result<Actor<'o>> {
    let Some(part) = origin.session.as_deref().and_then(Session::member_part) else {
        return Ok(Actor { origin, role: Role::Agent });
    };
    let attempt = tx.ledger.id_in(Rank::split_off(part).0).and_then(AttemptId::parse);
    match attempt.and_then(|id| tx.state.sessions.get(&id)) {
        Some(session) if origin.session == Some(session.host_key(tx.ledger)) => {
            Ok(Actor { origin, role: Role::Member(session.id) })
        }
        _ => refuse!(Conflict, "This session's run has ended, so it can change nothing. End your turn."),
    }
}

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
        state.is_spawned(*run, &name)
            || state.sessions.by().run.iter(run).any(|id| state.sessions[id].member == name)
    };
    let mut runs = state.runs.rows().filter(|run| run.team == team.name).map(|run| &run.id);
    let is_known = team.member(&name).is_some() || runs.any(has_sat);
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
