//! The look-ups that keep a call's cost apart from the size of its run.

use std::collections::{BTreeMap, BTreeSet};

use super::flow::{Item, Kind};
use super::status::Status;
use super::task::{Task, Waiting};
use crate::base::ids::{RunId, TaskId};
use crate::base::name::Name;
use crate::base::time::Uptime;
use crate::store::table::{Groups, Row};
use crate::teams::terms::Job;

#[derive(Default)]
pub(crate) struct TaskIndex {
    pub run: Groups<RunId, TaskId>,
    pub status: Groups<(RunId, Status), TaskId>,
    /// A member's tasks that have not ended.
    pub load: Groups<(RunId, Name), TaskId>,
    pub assignee: Groups<(RunId, Name, Status), TaskId>,
    /// By skill: the tasks that nobody had the skills for, and that nobody has begun.
    pub unmatched: Groups<(RunId, Name), TaskId>,
    pub given_up: Groups<RunId, TaskId>,
    pub waived: Groups<RunId, TaskId>,
    pub dependents: Groups<TaskId, TaskId>,
    pub stage: Groups<RunId, TaskId>,
    pub to_open: Groups<RunId, TaskId>,
    /// The stages whose items are under way.
    pub gathering: Groups<RunId, TaskId>,
    /// These two are by the stage's task, and give each item's position too.
    pub items: Groups<TaskId, (usize, TaskId)>,
    pub item_status: Groups<(TaskId, Status), (usize, TaskId)>,
    pub to_launch: Groups<RunId, TaskId>,
    /// By its label, or its stage's name.
    pub named: Groups<(RunId, Name), TaskId>,
    pub created_for: Groups<Job, TaskId>,
    pub awaiting_words: Groups<RunId, TaskId>,
    pub for_orchestrator: Groups<RunId, TaskId>,
    pub for_person: Groups<RunId, TaskId>,
    pub for_member: Groups<RunId, TaskId>,
    pub reply_deadline: Groups<Uptime, TaskId>,
    pub checking: Groups<RunId, TaskId>,
    pub check_deadline: Groups<Uptime, TaskId>,
    pub to_check: Groups<RunId, TaskId>,
    pub merging: Groups<RunId, TaskId>,
    /// Those of them that have passed every gate.
    pub cleared: Groups<RunId, TaskId>,
    /// These three are by the assignee's name, which members of several teams may have.
    pub checking_for: Groups<Name, (RunId, TaskId)>,
    pub to_check_for: Groups<Name, (RunId, TaskId)>,
    pub commanding_for: Groups<Name, (RunId, TaskId)>,
}

impl TaskIndex {
    pub fn counts(&self, run: RunId) -> BTreeMap<Status, usize> {
        let count = |status| (status, self.status.count(&(run, status)));
        Status::ALL.map(count).into_iter().filter(|(_, count)| *count > 0).collect()
    }

    /// The tasks that can still move by themselves: neither ended nor blocked.
    pub fn active(&self, run: RunId) -> impl Iterator<Item = TaskId> {
        active_statuses().flat_map(move |status| self.status.iter(&(run, status)).copied())
    }

    pub fn active_count(&self, run: RunId) -> usize {
        active_statuses().map(|status| self.status.count(&(run, status))).sum()
    }
}

fn active_statuses() -> impl Iterator<Item = Status> {
    Status::ALL.into_iter().filter(|status| !status.has_ended() && *status != Status::Blocked)
}

impl Row for Task {
    const KIND: &'static str = "task";
    type Key = TaskId;
    type Index = TaskIndex;

    fn key(&self) -> TaskId {
        self.id
    }

    fn storage_key(&self) -> String {
        self.id.to_string()
    }

    fn index(&self, index: &mut TaskIndex, present: bool) {
        let (id, run) = (self.id, self.run);
        index.run.set(run, id, present);
        index.status.set((run, self.status), id, present);
        index.assignee.set((run, self.assignee.clone(), self.status), id, present);
        if matches!(self.status, Status::Blocked | Status::Pending) && self.placement.is_fallback() {
            self.skills.iter().for_each(|skill| index.unmatched.set((run, skill.clone()), id, present));
        }
        if !self.status.has_ended() && self.is_for_member() {
            index.load.set((run, self.assignee.clone()), id, present);
        }
        if self.stage.is_some() && self.whole().is_none() {
            index.stage.set(run, id, present);
        }
        if self.was_given_up() {
            index.given_up.set(run, id, present);
        }
        if self.flow.is_waived && !self.is_left_out() {
            index.waived.set(run, id, present);
        }
        if self.awaits_opening() {
            index.to_open.set(run, id, present);
        }
        if self.flow.kind == Kind::FanOut && self.status == Status::Working {
            index.gathering.set(run, id, present);
        }
        if let Some(Item { of, position: Some(position), .. }) = self.flow.item {
            index.items.set(of, (position, id), present);
            index.item_status.set((of, self.status), (position, id), present);
        }
        if let Some(name) = self.given_name() {
            index.named.set((run, name.clone()), id, present);
        }
        if let Some(job) = &self.created_for {
            index.created_for.set(job.clone(), id, present);
        }
        if self.awaits_words.is_some() {
            index.awaiting_words.set(run, id, present);
        }
        for dependency in &self.depends_on {
            index.dependents.set(*dependency, id, present);
        }
        match self.waiting {
            Some(Waiting::Orchestrator { .. }) => index.for_orchestrator.set(run, id, present),
            Some(Waiting::Person) => index.for_person.set(run, id, present),
            Some(Waiting::Member { deadline, .. }) => {
                index.for_member.set(run, id, present);
                deadline.into_iter().for_each(|at| index.reply_deadline.set(at, id, present));
            }
            Some(Waiting::Check { deadline, .. }) => {
                index.checking.set(run, id, present);
                index.checking_for.set(self.assignee.clone(), (run, id), present);
                index.check_deadline.set(deadline, id, present);
            }
            Some(Waiting::Launch) => index.to_launch.set(run, id, present),
            Some(Waiting::Command { deadline, .. }) => {
                index.commanding_for.set(self.assignee.clone(), (run, id), present);
                index.checking.set(run, id, present);
                index.check_deadline.set(deadline, id, present);
            }
            Some(Waiting::Workspace) => {
                index.to_check.set(run, id, present);
                index.to_check_for.set(self.assignee.clone(), (run, id), present);
            }
            Some(Waiting::Merge { is_cleared }) => {
                index.merging.set(run, id, present);
                if is_cleared {
                    index.cleared.set(run, id, present);
                }
            }
            Some(Waiting::Approver(_)) | None => {}
        }
    }
}

/// Walks the ids of several states in order, given the lowest of each from some id on.
pub(crate) fn merged(
    statuses: &[Status],
    first: TaskId,
    lowest: impl Fn(Status, TaskId) -> Option<TaskId>,
) -> impl Iterator<Item = TaskId> {
    let asked = Status::ALL.into_iter().filter(|status| statuses.contains(status));
    let mut heads: BTreeSet<_> = asked.filter_map(|status| Some((lowest(status, first)?, status))).collect();
    std::iter::from_fn(move || {
        let (id, status) = heads.pop_first()?;
        heads.extend(id.0.checked_add(1).and_then(|next| Some((lowest(status, TaskId(next))?, status))));
        Some(id)
    })
}
