//! Tasks. Only this folder writes one: its status by a [`Transition`], and the rest by an [`Edit`].
//! Both return [`TaskEvent`]s, and what follows from those is for other folders to say.

mod drafts;
mod edits;
mod events;
mod flow;
mod gaps;
mod index;
mod kept;
mod naming;
mod redoing;
mod status;
mod task;
mod task_set;
mod transitions;
mod verdict;

pub(crate) use edits::Edit;
pub(crate) use events::TaskEvent;
pub(crate) use flow::{Flow, Item, Kind, Redraft, Try};
pub(crate) use gaps::{Gap, SHARED_BYTES, Source, cut_out, fill};
pub(crate) use index::merged;
pub(crate) use kept::{Kept, KeptFile};
#[cfg(test)]
pub(crate) use status::diagram;
pub(crate) use status::{Party, Status};
pub(crate) use task::{Deliverable, Note, Placement, Route, Task, Waiting};
pub(crate) use task_set::TaskSet;
pub(crate) use transitions::{Transition, feedback_on_failure};
pub(crate) use verdict::Verdict;

use crate::base::ids::{AttemptId, RunId, TaskId};
use crate::base::limits::NAME_CHARS;
use crate::base::name::Name;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{clip, list, quoted};
use crate::store::storage::Change;
use crate::store::table::{Row, Table, read_only};

/// The tasks of the live runs. Anyone may read the table.
#[derive(Default)]
pub(crate) struct Tasks(Table<Task>);

read_only!(Tasks, Task);

impl Tasks {
    /// Adds a task to its run, ready if nothing holds it back.
    #[must_use]
    pub fn add(&mut self, mut task: Task) -> Vec<TaskEvent> {
        if self.is_ready(&task) {
            task.status = Status::Pending;
        }
        let created = TaskEvent::Created { id: task.id, status: task.status };
        self.0.put(task);
        vec![created]
    }

    /// Moves the tasks of an ended run out of memory.
    pub fn archive(&mut self, run: RunId) -> Vec<Change> {
        let ids = self.by().run.all(&run);
        let records = ids.iter().map(|id| Change::Archive(self[id].record())).collect();
        ids.iter().for_each(|id| self.0.remove(id));
        records
    }

    pub fn of_run(&self, run: RunId) -> impl Iterator<Item = &Task> {
        self.by().run.iter(&run).map(|id| &self[id])
    }

    /// Whether it is BLOCKED, and need not be.
    pub fn is_ready(&self, task: &Task) -> bool {
        task.status == Status::Blocked && !task.is_held_item() && self.dependencies_met(task)
    }

    /// The items of a stage, in the order of its list.
    pub fn items_of(&self, whole: TaskId) -> impl DoubleEndedIterator<Item = &Task> {
        self.by().items.iter(&whole).map(|(_, id)| &self[id])
    }

    /// Those of them that have this status.
    pub fn items_in(&self, whole: TaskId, status: Status) -> impl Iterator<Item = &Task> {
        self.by().item_status.iter(&(whole, status)).map(|(_, id)| &self[id])
    }

    /// Those that are completed, and that no person has skipped.
    pub fn done_items(&self, whole: TaskId) -> impl Iterator<Item = &Task> {
        self.items_in(whole, Status::Completed).filter(|item| !item.flow.is_skipped)
    }

    /// The tasks that a run has gone on without, since a person skipped them.
    pub fn missing(&self, run: RunId) -> impl Iterator<Item = TaskId> {
        self.by().waived.iter(&run).copied().filter(|id| self[id].status == Status::Completed)
    }

    pub fn count_items(&self, whole: TaskId, statuses: &[Status]) -> usize {
        statuses.iter().map(|status| self.by().item_status.count(&(whole, *status))).sum()
    }

    pub fn dependencies_met(&self, task: &Task) -> bool {
        let is_done = |id| self.get(id).is_some_and(|task| task.status == Status::Completed);
        // The newest is the likeliest to be unfinished.
        task.depends_on.iter().rev().all(is_done)
    }

    /// The tasks of a run that this attempt handed in with no result.
    pub fn awaiting_words_of(&self, run: RunId, attempt: AttemptId) -> Vec<TaskId> {
        let awaiting = self.by().awaiting_words.iter(&run);
        awaiting.copied().filter(|id| self[id].awaits_words == Some(attempt)).collect()
    }

    /// The task of a run that has this label or stage. A canceled one gives way to one that replaced it.
    pub fn named(&self, run: RunId, name: &str) -> Result<Option<TaskId>> {
        let named = || self.by().named.iter(&(run, Name::new(&clip(name, NAME_CHARS)))).copied();
        match &Vec::from_iter(named().filter(|id| self[id].status != Status::Canceled))[..] {
            [] => Ok(named().next_back()),
            [only] => Ok(Some(*only)),
            several => {
                refuse!(Invalid, "Several tasks are named {}. Give one id: {}.", quoted(name), list(several))
            }
        }
    }

    /// The tasks that wait for a teammate's answer, oldest first, each with the one who was asked.
    pub fn open_questions(&self, run: RunId) -> impl Iterator<Item = (&Task, &Name)> {
        let tasks = self.by().for_member.iter(&run).map(|id| &self[id]);
        tasks.filter_map(|task| Some((task, task.asked_member()?)))
    }

    /// The ids of a member's tasks that are in these states, from `first` on.
    pub fn ids_of<'s>(
        &'s self,
        (run, member): (RunId, &'s Name),
        statuses: &'s [Status],
        first: TaskId,
    ) -> impl Iterator<Item = TaskId> + 's {
        merged(statuses, first, move |status, from| {
            self.by().assignee.iter_from(&(run, member.clone(), status), from).next().copied()
        })
    }
}
