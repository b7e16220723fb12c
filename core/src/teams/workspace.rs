//! A member that takes one turn at a time has its workspace to itself, and so has the check of its work.
//! Otherwise `verify` would judge another task's half-done files.

use super::config::{Member, Team};
use super::ids::{RunId, TaskId};
use super::state::Job;
use super::tx::Tx;
use crate::base::name::Name;
use crate::store::table::Groups;

impl Tx<'_> {
    /// Whether another check, or a turn that has something left to do, uses the folder of this task's check.
    pub(super) fn is_workspace_busy(&self, team: &Team, id: TaskId) -> bool {
        let task = self.task(id);
        let Some(member) = self.state.member(team, task.run, &task.assignee) else { return false };
        let only_run = Some(task.run).filter(|run| self.state.is_spawned(*run, &member.name));
        let turns = self.state.sessions.by().running_for_seat.iter(&(team.name.clone(), member.name.clone()));
        let mut turns = turns.filter(|id| only_run.is_none_or(|run| self.state.sessions[id].run == run));
        self.is_being_checked(team, &member, only_run)
            || (member.max_parallel == 1 && turns.any(|id| !self.active_duties(*id).iter().all(Job::is_mail)))
    }

    /// A spawned member belongs to `only_run`.
    pub(super) fn is_being_checked(&self, team: &Team, member: &Member, only_run: Option<RunId>) -> bool {
        member.max_parallel == 1
            && self.first_of(&self.state.tasks.by().checking_for, team, member, only_run).is_some()
    }

    pub(super) fn is_kept_for_check(&self, team: &Team, member: &Member, only_run: Option<RunId>) -> bool {
        self.is_being_checked(team, member, only_run)
            || self.first_of(&self.state.tasks.by().to_check_for, team, member, only_run).is_some()
    }

    pub(super) fn start_waiting_checks(&mut self, team: &Team, member: &Member, only_run: Option<RunId>) {
        while let Some(id) = self.first_of(&self.state.tasks.by().to_check_for, team, member, only_run)
            && !self.is_workspace_busy(team, id)
        {
            self.begin_review(id);
        }
    }

    fn first_of(
        &self,
        index: &Groups<Name, TaskId>,
        team: &Team,
        member: &Member,
        only_run: Option<RunId>,
    ) -> Option<TaskId> {
        let is_own = |run: RunId| {
            self.state.runs[&run].team == team.name
                && self.can_move(run)
                && only_run.is_none_or(|it| it == run)
        };
        index.iter(&member.name).copied().find(|id| is_own(self.task(*id).run))
    }
}
