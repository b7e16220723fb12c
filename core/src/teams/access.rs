//! Who is calling, and what they may see. Identity comes from the session, never from arguments.

use std::borrow::Cow;

use super::config::{Member, Team};
use super::ids::{AttemptId, RunId, TaskId};
use super::state::{Author, Job, Rank, Run, Session, State, Task, Waiting};
use super::status::Party;
use super::tx::Tx;
use crate::base::name::Name;
use crate::base::reading::is_nothing;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{list, quoted};
use crate::chat::rights::{Asker, Claim};
use crate::protocol::{Attempt, Origin};
use crate::store::ledger::Ledger;
use crate::teams::config::Settings;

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

/// The arguments that can tell which team a requester means.
#[derive(Default)]
pub(super) struct TeamHints<'h> {
    pub team: Option<&'h str>,
    pub run: Option<&'h str>,
    pub task: Option<&'h str>,
}

impl<'a> Caller<'a> {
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

impl<'a> Tx<'a> {
    /// Works out who calls, and credits them with what follows.
    pub(super) fn identify<'c>(&mut self, origin: &'c Origin, hints: &TeamHints<'_>) -> Result<Caller<'c>>
    where
        'a: 'c,
    {
        let caller = match origin.session.as_deref().and_then(Session::member_part) {
            Some(part) => self.identify_member(origin, part)?,
            None => Caller {
                team: self.requested_team(origin, hints)?,
                asker: self.config.asker(origin),
                seat: None,
            },
        };
        (self.author, self.acting_in) = (caller.author(), caller.seat().map(|seat| seat.run));
        Ok(caller)
    }

    fn identify_member<'c>(&self, origin: &'c Origin, part: &str) -> Result<Caller<'c>>
    where
        'a: 'c,
    {
        let session = self
            .ledger
            .id_in(Rank::split_off(part).0)
            .and_then(AttemptId::parse)
            .and_then(|id| self.state.sessions.get(&id));
        let Some(session) = session.filter(|session| origin.session == Some(session.host_key(self.ledger)))
        else {
            refuse!(Conflict, "This session's run has ended, so it can change nothing. End your turn.");
        };
        let team = self.config.teams.get(&session.team);
        let seated =
            team.and_then(|team| Some((team, self.state.member(team, session.run, &session.member)?)));
        let Some((team, member)) = seated.filter(|_| !session.replaced) else {
            refuse!(
                Conflict,
                "This attempt was replaced or canceled, so it can change nothing. End your turn."
            );
        };
        let seat = Some(Seated { member, attempt: session.id, run: session.run });
        Ok(Caller { team, asker: self.config.asker(origin), seat })
    }

    fn requested_team(&self, origin: &Origin, hints: &TeamHints<'_>) -> Result<&'a Team> {
        let teams = self.config.teams;
        let open: Vec<_> =
            teams.valid.iter().filter(|team| team.admits_agent(self.config.asker(origin))).collect();
        let named = hints.team.filter(|name| !is_nothing(name) || teams.knows(name));
        let team = match (named, self.hinted_run(hints)?, &open[..], &teams.valid[..], &teams.disabled[..]) {
            (Some(name), ..) => teams.find(name)?,
            (None, Some(run), ..) => teams.find(run.team.as_str())?,
            (None, None, [only], ..) => only,
            (None, None, [], [only], _) => only,
            (None, None, [], [], [(disabled, _), ..]) => teams.find(disabled.as_str())?,
            (None, None, [], [], []) => {
                refuse!(Config, "No team is configured. Add one under plugins.entries.troupe.config.teams.")
            }
            (None, None, [], ..) => {
                refuse!(
                    Forbidden,
                    "You may not use any team. The operator can list you in a team's requesters."
                )
            }
            _ => {
                refuse!(Invalid, "Say which team, in \"team\": {}.", list(open.iter().map(|team| &team.name)))
            }
        };
        if !team.admits_agent(self.config.asker(origin)) {
            refuse!(
                Forbidden,
                "You may not use team {0}. The operator can list you in teams.{0}.requesters.",
                team.name
            );
        }
        Ok(team)
    }

    fn hinted_run(&self, hints: &TeamHints<'_>) -> Result<Option<Run>> {
        let task = hints.task.map_or(Ok(None), |id| self.load_named_task(id))?;
        let run = task.map(|task| task.run).or(hints.run.and_then(RunId::parse));
        Ok(run.map(|id| self.load_run(id)).transpose()?.flatten())
    }

    pub(super) fn claim(&self, caller: &Caller<'_>, run: &Run) -> Claim {
        match caller.seat() {
            _ if run.team != caller.team.name => Claim::None,
            Some(seat) if self.are_from_one_chat(&self.state.runs[&seat.run], run) => Claim::Full,
            Some(_) => Claim::None,
            None => caller.asker.claim_to(&run.origin),
        }
    }

    /// The run with this id, if the caller may know of it.
    pub(super) fn team_run(&self, caller: &Caller<'_>, id: &str) -> Result<Option<Run>> {
        let run = RunId::parse(id).map(|id| self.load_run(id)).transpose()?.flatten();
        Ok(run.filter(|run| self.claim(caller, run) > Claim::None))
    }

    pub(super) fn working_for(&self, caller: &Caller<'_>) -> Vec<RunId> {
        caller
            .seat()
            .map_or_else(|| self.working_runs(caller.asker, &caller.team.name), |seat| vec![seat.run])
    }

    /// Refuses a requester who may only see how the run stands.
    pub(super) fn require_work_in_view(&self, caller: &Caller<'_>, run: &Run) -> Result<()> {
        caller.seat().map_or_else(|| self.require_claim(caller.asker, run), |_| Ok(()))
    }

    /// The run that a call is about: the one named, else the member's own, else the only one
    /// working, else the last one that ended.
    pub(super) fn select_run(&self, caller: &Caller<'_>, id: Option<&str>) -> Result<Run> {
        let team = &caller.team.name;
        let working = self.working_for(caller);
        let chosen = match (id, caller.seat(), &working[..]) {
            (Some(id), ..) => {
                let unknown = || {
                    refusal!(
                        NotFound,
                        "Team {team} has no run {}. Working now: {}.",
                        quoted(id),
                        list(&working)
                    )
                };
                return self.team_run(caller, id)?.ok_or_else(unknown);
            }
            (None, Some(seat), _) => Some(seat.run),
            (None, None, [only]) => Some(*only),
            (None, None, []) => self.last_ended_run(caller.asker, team)?,
            (None, None, _) => {
                refuse!(Invalid, "Team {team} has several runs. Give run_id: {}.", list(&working))
            }
        };
        let run = chosen.map(|id| self.load_run(id)).transpose()?.flatten();
        run.ok_or_else(|| refusal!(NotFound, "Team {team} has no run. Start one with team_run."))
    }

    /// Refuses a change by a requester who has no say in the run, besides what `require_live` refuses.
    pub(super) fn require_open(&mut self, caller: &Caller<'_>, run: &Run) -> Result<RunId> {
        if caller.seat().is_none() {
            self.require_say(caller.asker, run)?;
        }
        self.require_live(caller, run)
    }

    /// Refuses a change to a run that has ended, or by a member from another run.
    pub(super) fn require_live(&self, caller: &Caller<'_>, run: &Run) -> Result<RunId> {
        if run.end.is_some() {
            refuse!(
                Conflict,
                "Run {} has ended as {}, so it cannot be changed. New work needs a new run.",
                run.id,
                run.status()
            );
        }
        match caller.seat() {
            Some(seat) if seat.run != run.id => {
                refuse!(Forbidden, "This turn belongs to run {}, and cannot change run {}.", seat.run, run.id)
            }
            _ => Ok(run.id),
        }
    }

    /// The task with this id and its run, if they are the team's. A member may also give a task's name.
    pub(super) fn find_task(&self, caller: &Caller<'_>, id: &str) -> Result<(Task, Run)> {
        let team = caller.team;
        let by_name =
            caller.seat().filter(|_| TaskId::parse(id).is_none()).map(|seat| self.task_named(seat.run, id));
        let by_name = by_name.transpose()?.flatten().map(|id| self.task(id).clone());
        if let Some(task) = self.load_named_task(id)?.or(by_name)
            && let Some(run) = self.load_run(task.run)?.filter(|run| self.claim(caller, run) > Claim::None)
        {
            return Ok((task, run));
        }
        refuse!(
            NotFound,
            "Team {} has no task {}. Give the exact id; team_task query lists them.",
            team.name,
            quoted(id)
        )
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
