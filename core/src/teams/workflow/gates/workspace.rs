//! A member that takes one turn at a time has its workspace to itself, and so has the check of its work.
//! Otherwise `verify` would judge another task's half-done files.

use crate::base::ids::{RunId, TaskId};
use crate::base::name::Name;
use crate::store::table::Groups;
use crate::teams::config::{Member, Team};
use crate::teams::context::World;
use crate::teams::terms::Job;

/// Where a member works.
#[derive(Clone, Copy)]
pub(crate) struct Workspace<'w> {
    pub team: &'w Team,
    pub member: &'w Member,
    /// A spawned member belongs to one run, and shares nothing with one of its name in another.
    pub only_run: Option<RunId>,
}

impl<'w> Workspace<'w> {
    pub fn of(world: &World<'_>, team: &'w Team, member: &'w Member, run: RunId) -> Self {
        Self { team, member, only_run: world.members.is_spawned(run, &member.name).then_some(run) }
    }

    fn serves(self, run: RunId) -> bool {
        self.only_run.is_none_or(|only| only == run)
    }

    pub fn is_being_checked(self, world: &World<'_>) -> bool {
        self.member.max_parallel == 1 && self.first_of(world, &world.tasks.by().checking_for).is_some()
    }

    pub fn is_kept_for_check(self, world: &World<'_>) -> bool {
        self.is_being_checked(world) || self.next_to_check(world).is_some()
    }

    pub fn next_to_check(self, world: &World<'_>) -> Option<TaskId> {
        self.first_of(world, &world.tasks.by().to_check_for)
    }

    fn has_work_under_way(self, world: &World<'_>) -> bool {
        let seat = (self.team.name.clone(), self.member.name.clone());
        let turns = match self.only_run {
            Some(run) => world.sessions.turns_of(run, &self.member.name),
            None => world.sessions.by().running_for_seat.all(&seat),
        };
        turns.into_iter().any(|id| !world.duties.active_in(id).iter().all(Job::is_mail))
            || self.first_of(world, &world.tasks.by().commanding_for).is_some()
    }

    fn first_of(self, world: &World<'_>, index: &Groups<Name, (RunId, TaskId)>) -> Option<TaskId> {
        let is_own = |run: RunId| {
            world.runs[&run].team == self.team.name
                && world.can_move(run)
                && !world.runs[&run].may_crash_gateway()
        };
        let of_name = index.iter_from(&self.member.name, (self.only_run.unwrap_or(RunId(0)), TaskId(0)));
        of_name.take_while(|(run, _)| self.serves(*run)).find(|(run, _)| is_own(*run)).map(|(_, id)| *id)
    }
}

/// Whether another check, a command, or a turn that has something left to do, uses the folder of this task's check.
pub(super) fn is_workspace_busy(world: &World<'_>, team: &Team, id: TaskId) -> bool {
    let task = world.task(id);
    let Some(member) = world.members.member(team, task.run, &task.assignee) else { return false };
    let workspace = Workspace::of(world, team, &member, task.run);
    workspace.is_being_checked(world) || (member.max_parallel == 1 && workspace.has_work_under_way(world))
}
