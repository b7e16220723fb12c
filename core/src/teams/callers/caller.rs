//! Who is calling. Identity comes from the session, never from arguments.

use std::borrow::Cow;

use crate::base::ids::{AttemptId, RunId};
use crate::base::refusal::{Result, refuse};
use crate::chat::rights::Asker;
use crate::protocol::{Actor, Origin, Role};
use crate::teams::config::{Member, Team};
use crate::teams::context::World;
use crate::teams::tasks::{Party, Task, Waiting};
use crate::teams::terms::Author;
use crate::teams::turns::{Rank, Session};

/// An actor, in the team that its command is about.
pub(crate) struct Caller<'a> {
    pub team: &'a Team,
    pub asker: Asker<'a>,
    /// None for the requester.
    seat: Option<Seated<'a>>,
}

/// A member, in one of its attempts.
#[derive(Clone)]
pub(crate) struct Seated<'a> {
    pub member: Cow<'a, Member>,
    pub attempt: AttemptId,
    pub run: RunId,
}

impl<'a> Caller<'a> {
    pub fn requester(team: &'a Team, asker: Asker<'a>) -> Self {
        Self { team, asker, seat: None }
    }

    /// The member that an attempt plays, unless it has lost its seat.
    pub fn member(world: &World<'a>, asker: Asker<'a>, attempt: AttemptId) -> Result<Self> {
        let session = &world.sessions[&attempt];
        let team = world.config.teams.get(&session.team);
        let seated =
            team.and_then(|team| Some((team, world.members.member(team, session.run, &session.member)?)));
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
        let reviewer = self.team.workflow.reviewer(task.stage.as_ref());
        match party {
            Party::Assignee => task.is_for_member() && name == Some(&task.assignee),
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
pub(crate) fn actor_of<'o>(world: &World<'_>, origin: &'o Origin) -> Result<Actor<'o>> {
    let Some(part) = origin.session.as_deref().and_then(Session::member_part) else {
        return Ok(Actor { origin, role: Role::Agent });
    };
    let attempt = world.ledger().id_in(Rank::split_off(part).0).and_then(AttemptId::parse);
    match attempt.and_then(|id| world.sessions.get(&id)) {
        Some(session) if origin.session == Some(session.host_key(world.ledger())) => {
            Ok(Actor { origin, role: Role::Member(session.id) })
        }
        _ => refuse!(Conflict, "This session's run has ended, so it can change nothing. End your turn."),
    }
}
