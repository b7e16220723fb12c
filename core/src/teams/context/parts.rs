//! One trait for each part that a rule may be allowed to change.

use std::ops::Deref;

use serde_json::json;

use super::events::Event;
use super::journal::Journal;
use super::world::World;
use crate::base::ids::{RunId, TaskId};
use crate::protocol::Effect;
use crate::teams::branches::{Branches, Operations, Worktrees};
use crate::teams::costs::{Totals, UnreportedTurns};
use crate::teams::members::{Members, TeamRecords};
use crate::teams::memory::{Documents, Learnings, Mail, Topics, Values};
use crate::teams::runs::Runs;
use crate::teams::schedules::{Reports, Timetable};
use crate::teams::tasks::{Edit, Route, Status, Task, Transition};
use crate::teams::turns::{Duties, Outages, Rotations, Sessions};

/// What every rule may do: read, write the journal, and say what has happened.
pub(crate) trait Context<'a>: Deref<Target = World<'a>> {
    fn journal_mut(&mut self) -> &mut Journal<'a>;

    /// Has the other folders react.
    fn announce(&mut self, event: Event);

    fn log_run(&mut self, run: RunId, kind: &str, description: &str) {
        let team = self.runs[&run].team.clone();
        self.journal_mut().log(&team, kind, run, description, json!({ "run_id": run }));
    }

    fn log_task(&mut self, id: TaskId, kind: &str, description: &str) {
        self.log_task_as(id, self.task(id).status, kind, description);
    }

    fn log_task_as(&mut self, id: TaskId, status: Status, kind: &str, description: &str) {
        let task = self.task(id);
        let details = json!({ "run_id": task.run, "status": status, "assigned_to": task.doer() });
        let team = self.runs[&task.run].team.clone();
        self.journal_mut().log(&team, kind, id, description, details);
    }
}

/// Has the host start or stop a turn, a check or a git job.
pub(crate) trait DirectsHost<'a>: Context<'a> {
    fn add_effect(&mut self, effect: Effect);
}

/// [`Tasks`] is never handed out, so none of its events can go unheard.
pub(crate) trait WritesTasks<'a>: Context<'a> {
    fn add_task(&mut self, task: Task) -> TaskId;
    fn move_task(&mut self, id: TaskId, transition: Transition<'_>);
    fn edit_task(&mut self, id: TaskId, edit: Edit<'_>);
    fn reassign_task(&mut self, id: TaskId, route: Route);
    fn archive_tasks(&mut self, run: RunId);
}

pub(crate) trait WritesRuns<'a>: Context<'a> {
    fn runs_mut(&mut self) -> &mut Runs;
}

pub(crate) trait WritesMembers<'a>: Context<'a> {
    fn members_mut(&mut self) -> &mut Members;
}

pub(crate) trait WritesTeams<'a>: Context<'a> {
    fn teams_mut(&mut self) -> &mut TeamRecords;
}

pub(crate) trait WritesTurns<'a>: DirectsHost<'a> {
    fn duties_mut(&mut self) -> &mut Duties;
    fn sessions_mut(&mut self) -> &mut Sessions;
    fn rotations_mut(&mut self) -> &mut Rotations;
    fn outages_mut(&mut self) -> &mut Outages;
}

pub(crate) trait WritesCosts<'a>: Context<'a> {
    fn totals_mut(&mut self) -> &mut Totals;
    fn unreported_mut(&mut self) -> &mut UnreportedTurns;
}

pub(crate) trait WritesSchedules<'a>: Context<'a> {
    fn timetable_mut(&mut self) -> &mut Timetable;
    fn reports_mut(&mut self) -> &mut Reports;
}

pub(crate) trait WritesBranches<'a>: DirectsHost<'a> {
    fn branches_mut(&mut self) -> &mut Branches;
    fn worktrees_mut(&mut self) -> &mut Worktrees;
    fn operations_mut(&mut self) -> &mut Operations;
}

pub(crate) trait WritesMail<'a>: Context<'a> {
    fn mail_mut(&mut self) -> &mut Mail;
    fn topics_mut(&mut self) -> &mut Topics;
}

pub(crate) trait WritesShelves<'a>: Context<'a> {
    fn values_mut(&mut self) -> &mut Values;
    fn documents_mut(&mut self) -> &mut Documents;
}

pub(crate) trait WritesLearnings<'a>: Context<'a> {
    fn learnings_mut(&mut self) -> &mut Learnings;
}

/// The parts that starting or ending a turn changes.
pub(crate) trait TakesTurns<'a>:
    WritesTurns<'a> + WritesTasks<'a> + WritesRuns<'a> + WritesBranches<'a>
{
}

impl<'a, T: WritesTurns<'a> + WritesTasks<'a> + WritesRuns<'a> + WritesBranches<'a>> TakesTurns<'a> for T {}
