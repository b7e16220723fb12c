//! The one check of rights: what the words in the table of commands mean.

use super::finding;
use crate::base::reading::is_nothing;
use crate::base::refusal::{Result, refuse};
use crate::chat::rights::Asker;
use crate::protocol::teams::Subject;
use crate::protocol::{Actor, Role, RunStatus};
use crate::teams::callers::{self, Caller, Seated};
use crate::teams::config::{Member, Team};
use crate::teams::context::{World, WritesRuns};
use crate::teams::runs::Run;
use crate::teams::tasks::{Status, Task};
use crate::teams::terms::Author;

/// What an actor must be.
#[derive(Clone, Copy)]
pub(super) enum Who {
    Anyone,
    /// Anyone but a member, which is told this.
    Requester(&'static str),
    /// A member.
    Teammate,
    /// The orchestrator of a dynamic team.
    Spawner,
    /// Someone who wrote it themselves, and no model on their behalf.
    Person,
    /// A person whom the host lets run commands. This and the next hold the word after `/team`.
    Authorised(&'static str),
    /// An authorised person who keeps the gateway.
    Owner(&'static str),
}

/// What they must be able to reach, of the command's [`Subject`].
#[derive(Clone, Copy)]
pub(super) enum Reach<'c> {
    /// The handler shows only what they may see.
    Nothing,
    /// A team that admits them.
    Team,
    TeamIfNamed,
    /// A team that admits them, and has no tool that they lack.
    TeamsTools,
    /// A configured member of a team that admits them. This holds the word after `/team`.
    Member(&'static str),
    /// A member's own run, while it lasts.
    OwnLiveRun,
    Run(Level),
    /// A task, by its run. A member that names none means the one that it has in hand.
    Task(Level),
    TaskOrRun(Level),
    /// A task that waits for a person in this status, to put these words before its members.
    Waiting(Status, &'c str),
    /// Their own memory, or that of the run which they name.
    MemoryToRead,
    MemoryToWrite,
}

/// How much of a run must be theirs.
#[derive(Clone, Copy)]
pub(super) enum Level {
    /// To see how it stands.
    See,
    /// To read its work.
    Read,
    /// To end it. It must be under way.
    Stop,
    /// To put words before its members, or set them going. It must be under way.
    Steer,
    /// The same, though it may have ended.
    Resume,
    /// To steer it, and to be in charge of it. One that is complete they need only see.
    Close,
}

/// What the check found and granted. A handler takes from it only what its row in the table reaches.
pub(super) struct Permit<'a> {
    pub asker: Asker<'a>,
    pub about: &'a Subject,
    /// None for a person who named no team, or a run whose team is gone.
    pub caller: Option<Caller<'a>>,
    pub run: Option<Run>,
    pub task: Option<Task>,
    member: Option<&'a Member>,
}

impl<'a> Permit<'a> {
    pub fn caller(&self) -> &Caller<'a> {
        self.caller.as_ref().expect("its row reaches a team")
    }

    pub fn team(&self) -> &'a Team {
        self.caller().team
    }

    pub fn seat(&self) -> &Seated<'a> {
        self.seat_if_any().expect("its row is for members")
    }

    pub fn run(&self) -> &Run {
        self.run.as_ref().expect("its row reaches a run")
    }

    pub fn task(&self) -> &Task {
        self.task.as_ref().expect("its row reaches a task")
    }

    pub fn member(&self) -> &'a Member {
        self.member.expect("its row reaches a member")
    }

    fn seat_if_any(&self) -> Option<&Seated<'a>> {
        self.caller.as_ref()?.seat()
    }
}

/// Refuses an actor who may not do this. One who may is credited with what follows.
pub(super) fn check<'a: 'p, 'p>(
    cx: &mut impl WritesRuns<'a>,
    actor: Actor<'p>,
    about: &'p Subject,
    who: Who,
    reach: Reach<'_>,
) -> Result<Permit<'p>> {
    let asker = cx.config.asker(actor.origin);
    let caller = match actor.role {
        Role::Member(attempt) => Some(Caller::member(cx, asker, attempt)?),
        Role::Agent => Some(Caller::requester(finding::requested_team(cx, asker, about)?, asker)),
        Role::Person => None,
    };
    cx.journal_mut().author = caller.as_ref().map_or(Author::Person, Caller::author);
    let mut permit = Permit { asker, about, caller, run: None, task: None, member: None };
    cx.journal_mut().acting_in = permit.seat_if_any().map(|seat| seat.run);
    require_being(who, actor.role, &permit)?;
    match actor.role {
        Role::Person => find_for_person(cx, reach, &mut permit)?,
        Role::Agent | Role::Member(_) => find_for_agent(cx, reach, &mut permit)?,
    }
    require_reach(cx, reach, &permit)?;
    Ok(permit)
}

fn require_being(who: Who, role: Role, permit: &Permit<'_>) -> Result<()> {
    let (seat, asker) = (permit.seat_if_any(), permit.asker);
    match who {
        Who::Requester(instead) if seat.is_some() => refuse!(Forbidden, "{instead}"),
        Who::Teammate if seat.is_none() => {
            refuse!(Forbidden, "Only members send and read team messages. Use team_run or team_task instead.")
        }
        Who::Spawner if seat.is_none_or(|seat| seat.member.spawning.is_none()) => refuse!(
            Forbidden,
            "Only the orchestrator of a dynamic team has team_member. Work with the members that there are."
        ),
        Who::Person | Who::Authorised(_) | Who::Owner(_) if role != Role::Person => {
            refuse!(Forbidden, "Only a person may do that, with /team.")
        }
        Who::Authorised(verb) | Who::Owner(verb) if !asker.is_authorized() => {
            refuse!(Forbidden, "Only an authorised sender may use /team {verb}.")
        }
        Who::Owner(verb) if !asker.keeps_gateway() => {
            refuse!(
                Forbidden,
                "/team {verb} acts on everyone's runs, so it is for the owner (commands.ownerAllowFrom)."
            )
        }
        _ => Ok(()),
    }
}

/// An agent's team is known by now, and what it names is looked for there.
fn find_for_agent(world: &World<'_>, reach: Reach<'_>, permit: &mut Permit<'_>) -> Result<()> {
    let (caller, Subject { run, task, .. }) = (permit.caller(), permit.about);
    match reach {
        Reach::Task(_) | Reach::TaskOrRun(_) if task.is_some() || matches!(reach, Reach::Task(_)) => {
            let (task, run) = finding::select_task(world, caller, task.as_ref())?;
            (permit.task, permit.run) = (Some(task), Some(run));
        }
        Reach::Run(_) | Reach::TaskOrRun(_) => {
            permit.run = Some(finding::select_run(world, caller, run.as_deref())?);
        }
        Reach::MemoryToRead | Reach::MemoryToWrite if !caller.team.memory.enabled => refuse!(
            Config,
            "Team {} has shared memory turned off. Pass what others need in your task's result.",
            caller.team.name
        ),
        // A member has the memory of its own run.
        Reach::MemoryToRead | Reach::MemoryToWrite if caller.seat().is_none() => {
            let named = run.as_deref().filter(|id| !is_nothing(id));
            permit.run = named.map(|id| finding::select_run(world, caller, Some(id))).transpose()?;
        }
        _ => {}
    }
    Ok(())
}

/// A person's team follows from what they name.
fn find_for_person<'t: 'a, 'a>(world: &World<'t>, reach: Reach<'_>, permit: &mut Permit<'a>) -> Result<()> {
    let (person, about) = (permit.asker, permit.about);
    let written = |name: &'a Option<String>| name.as_deref().unwrap_or_default();
    let mut team = None;
    match reach {
        Reach::Nothing => {}
        Reach::TeamIfNamed if about.team.is_none() => {}
        Reach::Member(verb) => {
            let (own, member) = finding::named_member(world, person, verb, written(&about.member))?;
            (team, permit.member) = (Some(own), Some(member));
        }
        Reach::Waiting(status, _) => {
            let task = finding::waiting_task(world, person, status, about.task.as_deref())?;
            (permit.run, permit.task) = (Some(world.runs[&task.run].clone()), Some(task));
        }
        Reach::Task(_) | Reach::TaskOrRun(_) if about.run.is_none() => {
            let (task, run) = finding::named_task(world, person, written(&about.task))?;
            (permit.task, permit.run) = (Some(task), Some(run));
        }
        Reach::Run(_) | Reach::TaskOrRun(_) => {
            permit.run = Some(finding::visible_run(world, person, written(&about.run))?);
        }
        _ => team = Some(finding::named_team(world, person, written(&about.team))?),
    }
    let team = team.or_else(|| world.config.teams.get(&permit.run.as_ref()?.team));
    permit.caller = team.map(|team| Caller::requester(team, person));
    Ok(())
}

fn require_reach<'a>(cx: &mut impl WritesRuns<'a>, reach: Reach<'_>, permit: &Permit<'_>) -> Result<()> {
    match reach {
        Reach::Nothing | Reach::Team | Reach::TeamIfNamed | Reach::Member(_) => Ok(()),
        Reach::TeamsTools => permit.team().require_tools(permit.asker),
        Reach::OwnLiveRun => require_live(permit, &cx.runs[&permit.seat().run]),
        Reach::Run(level) | Reach::Task(level) | Reach::TaskOrRun(level) => require_level(cx, level, permit),
        Reach::Waiting(_, words) => {
            cx.config.teams.find(permit.run().team.as_str())?;
            // A bare approval puts no words of theirs before a member.
            require_level(cx, if words.is_empty() { Level::Stop } else { Level::Steer }, permit)
        }
        Reach::MemoryToRead => {
            permit.run.iter().try_for_each(|run| callers::require_claim(permit.asker, run))
        }
        Reach::MemoryToWrite if permit.seat_if_any().is_some() => Ok(()),
        // Members act on what they read there.
        Reach::MemoryToWrite => {
            require_reach(cx, Reach::TeamsTools, permit)?;
            require_reach(cx, Reach::MemoryToRead, permit)
        }
    }
}

fn require_level<'a>(cx: &mut impl WritesRuns<'a>, level: Level, permit: &Permit<'_>) -> Result<()> {
    let run = permit.run();
    match level {
        Level::See => return Ok(()),
        Level::Close if run.status() == RunStatus::Completed => return Ok(()),
        // All that a member can find is its own chat's.
        _ if permit.seat_if_any().is_some() => {}
        Level::Read | Level::Stop => callers::require_claim(permit.asker, run)?,
        Level::Steer | Level::Resume | Level::Close => callers::require_say(cx, permit.asker, run)?,
    }
    if matches!(level, Level::Stop | Level::Steer | Level::Close) {
        require_live(permit, run)?;
    }
    if matches!(level, Level::Close)
        && let Some(lead) = permit.team().orchestrator.as_ref().filter(|_| !permit.caller().is_in_charge())
    {
        refuse!(Forbidden, "Only {lead} completes the run. Report on your own task with team_task update.");
    }
    Ok(())
}

/// Refuses a change to a run that has ended, or by a member from another run.
fn require_live(permit: &Permit<'_>, run: &Run) -> Result<()> {
    if run.end.is_some() {
        refuse!(
            Conflict,
            "Run {} has ended as {}, so it cannot be changed. New work needs a new run.",
            run.id,
            run.status()
        );
    }
    match permit.seat_if_any() {
        Some(seat) if seat.run != run.id => {
            refuse!(Forbidden, "This turn belongs to run {}, and cannot change run {}.", seat.run, run.id)
        }
        _ => Ok(()),
    }
}
