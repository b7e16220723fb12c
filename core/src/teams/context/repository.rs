//! Finds what a run has in its repository, whether the run is live or archived.

use super::world::World;
use crate::base::ids::{RunId, TaskId};
use crate::base::refusal::{Result, refusal, refuse};
use crate::protocol::view::Diff;
use crate::teams::branches::{Branch, DIFF_KIND, Place, Worktree};
use crate::teams::terms::Job;

impl World<'_> {
    pub fn load_branch(&self, run: RunId) -> Result<Option<Branch>> {
        match self.runs.get(&run) {
            Some(_) => Ok(self.branches.get(&run).cloned()),
            None => self.load(&self.branches, &run),
        }
    }

    pub fn load_worktree(&self, place: Place) -> Result<Option<Worktree>> {
        match self.runs.get(&place.run) {
            Some(_) => Ok(self.worktrees.get(&place).cloned()),
            None => self.load(&self.worktrees, &place),
        }
    }

    /// All that has reached a run's branch, or a task's latest hand-in.
    pub fn load_diff(&self, run: RunId, task: Option<TaskId>) -> Result<Option<Diff>> {
        // If its latest hand-in had no files, what is stored is from an earlier one.
        if let Some(id) = task
            && self.load_worktree(Place::of_task(run, id))?.is_none_or(|it| it.changes.is_none())
        {
            return Ok(None);
        }
        let key = task.map_or_else(|| run.to_string(), String::from);
        // An approver may be asked in the very request that brings the diff.
        match self.journal.archived(DIFF_KIND, &key) {
            Some(body) => Ok(serde_json::from_str(body).ok()),
            None => self.load_archived(DIFF_KIND, &key),
        }
    }

    pub fn required_diff(&self, run: RunId, task: Option<TaskId>) -> Result<Diff> {
        if self.load_branch(run)?.is_none() {
            refuse!(NotFound, "Run {run} works in no project, so it has no diff.");
        }
        self.load_diff(run, task)?.ok_or_else(|| match task {
            Some(id) => {
                refusal!(NotFound, "{id} has no diff. A task gets one when its work is handed in and merged.")
            }
            None => refusal!(NotFound, "Run {run} has no diff, since its branch has not been made."),
        })
    }

    /// Whether a live run works in a project, and has yet to put its worktrees away.
    pub fn has_worktrees(&self, run: RunId) -> bool {
        self.branches.get(&run).is_some_and(|branch| branch.closed.is_none())
    }

    /// The worktree in which a turn for this job runs. None outside a project.
    pub fn place_of(&self, run: RunId, job: &Job) -> Option<Place> {
        self.branches.get(&run)?;
        let task = match *job {
            Job::Work(id) => Some(id),
            Job::Review(id) => {
                self.worktrees.get(&Place::of_task(run, id)).filter(|it| it.has_handed_in_files).map(|_| id)
            }
            Job::Lead(_) | Job::Reply(_) | Job::Mail(..) => None,
        };
        Some(Place { run, task })
    }
}
