//! All that teams hold in memory. The rows are the stored format, so a change to one may need a migration.

use crate::base::ids::RunId;
use crate::store::table::AnyTable;
use crate::teams::branches::{Branches, Operations, Worktrees};
use crate::teams::costs::{Totals, UnreportedTurns};
use crate::teams::members::{Members, TeamRecords};
use crate::teams::memory::{Documents, Learnings, Mail, Topics, Values};
use crate::teams::runs::{Run, Runs};
use crate::teams::schedules::{Reports, Timetable};
use crate::teams::tasks::Tasks;
use crate::teams::turns::{Duties, Outages, Rotations, Sessions};

#[derive(Default)]
pub(crate) struct State {
    pub runs: Runs,
    pub tasks: Tasks,
    pub duties: Duties,
    pub sessions: Sessions,
    pub rotations: Rotations,
    pub outages: Outages,
    pub totals: Totals,
    pub unreported: UnreportedTurns,
    pub timetable: Timetable,
    pub reports: Reports,
    pub branches: Branches,
    pub worktrees: Worktrees,
    pub operations: Operations,
    pub members: Members,
    pub mail: Mail,
    pub topics: Topics,
    pub values: Values,
    pub documents: Documents,
    pub learnings: Learnings,
    pub teams: TeamRecords,
}

impl State {
    /// Whether a person owes the run an answer, an approval, the start of a stopped member, leave to
    /// spend more, a mended config, or a clear way for git.
    pub fn waits_for_person(&self, run: RunId) -> bool {
        let waits = |run: &Run| {
            !run.held_up_by.is_empty()
                || run.open_proposal().is_some()
                || run.paused_since().is_some()
                || run.awaits_config
        };
        self.tasks.by().for_person.any(&run)
            || self.operations.obstacle_in(run).is_some()
            || (self.runs.is_working(run) && waits(&self.runs[&run]))
    }

    pub fn tables(&mut self) -> [&mut dyn AnyTable; 20] {
        [
            self.runs.storage(),
            self.tasks.storage(),
            self.duties.storage(),
            self.sessions.storage(),
            self.rotations.storage(),
            self.outages.storage(),
            self.totals.storage(),
            self.unreported.storage(),
            self.timetable.storage(),
            self.reports.storage(),
            self.branches.storage(),
            self.worktrees.storage(),
            self.operations.storage(),
            self.members.storage(),
            self.mail.storage(),
            self.topics.storage(),
            self.values.storage(),
            self.documents.storage(),
            self.learnings.storage(),
            self.teams.storage(),
        ]
    }
}
