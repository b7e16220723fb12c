//! Finds runs, tasks and turns, whether they are live or archived.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use super::world::World;
use crate::base::ids::{RunId, TaskId};
use crate::base::refusal::{Refusal, Result, refusal};
use crate::base::text::Text;
use crate::protocol::view::TurnRecord;
use crate::store::storage::{Activity, ActivityQuery};
use crate::store::table::{Row, Table};
use crate::teams::runs::{Run, RunEnd};
use crate::teams::tasks::{Source, Status, Task, fill, merged};
use crate::teams::turns::{TURN_KIND, turn_key};

impl World<'_> {
    pub fn load_run(&self, id: RunId) -> Result<Option<Run>> {
        self.load(&self.runs, &id)
    }

    pub fn load_task(&self, id: TaskId) -> Result<Option<Task>> {
        self.load(&self.tasks, &id)
    }

    /// The task whose id someone wrote.
    pub fn load_named_task(&self, id: &str) -> Result<Option<Task>> {
        TaskId::parse(id).map_or(Ok(None), |id| self.load_task(id))
    }

    /// The run whose id someone wrote, or that of one of its tasks.
    pub fn load_named_run(&self, id: &str) -> Result<Option<Run>> {
        let of_task = self.load_named_task(id)?.map(|task| task.run);
        RunId::parse(id).or(of_task).map_or(Ok(None), |id| self.load_run(id))
    }

    /// A stage's description has the goal, which is stored only with its run.
    pub fn whole_description(&self, task: &Task) -> Result<Text> {
        match task.stage.as_ref().filter(|_| task.flow.is_description_cut) {
            Some(stage) => Ok(format!("[{stage}] {}", self.run_of(task)?.goal).into()),
            None => Ok(task.description.clone()),
        }
    }

    pub fn whole_instructions(&self, task: &Task) -> Result<Option<Text>> {
        let (Some(left), gaps @ [_, ..]) = (&task.flow.instructions, &task.flow.gaps[..]) else {
            return Ok(task.flow.instructions.clone());
        };
        let (run, whole) = (self.run_of(task)?, task.whole().map_or(Ok(None), |id| self.load_task(id))?);
        let text_of = |source: &Source| match source {
            Source::Goal => Some(&*run.goal),
            Source::Input(name) => run.inputs.get(name)?.as_str(),
            Source::Stage(place) => Some(&**whole.as_ref()?.flow.shared.get(*place)?),
        };
        let damaged = || refusal!(Storage, "The stored instructions of {} are damaged.", task.id);
        fill(left, gaps, text_of).map(Some).ok_or_else(damaged)
    }

    fn run_of(&self, task: &Task) -> Result<Run> {
        self.load_run(task.run)?.ok_or_else(|| refusal!(Storage, "The run of {} is not stored.", task.id))
    }

    /// How many tasks a run has in each state.
    pub fn task_counts(&self, run: &Run) -> BTreeMap<Status, usize> {
        run.end.as_ref().map_or_else(|| self.tasks.by().counts(run.id), RunEnd::counts)
    }

    /// The ids of a run's tasks that are in these states, from `first` on.
    pub fn task_ids<'s>(
        &'s self,
        run: &'s Run,
        statuses: &'s [Status],
        first: TaskId,
    ) -> impl Iterator<Item = TaskId> + 's {
        merged(statuses, first, |status, from| match &run.end {
            Some(end) => end.tasks.get(&status)?.first_from(from),
            None => self.tasks.by().status.iter_from(&(run.id, status), from).next().copied(),
        })
    }

    pub fn load_tasks<'s>(&'s self, run: &'s Run) -> impl Iterator<Item = Result<Task>> + 's {
        self.task_ids(run, &Status::ALL, TaskId(0)).filter_map(|id| self.load_task(id).transpose())
    }

    pub fn load_turns(&self, run: &Run) -> Result<Vec<TurnRecord>> {
        let running = self.sessions.by().running_in_run.iter(&run.id);
        let mut turns: Vec<_> = running.filter_map(|attempt| self.sessions[attempt].latest.clone()).collect();
        for number in 1..=run.total_usage().turns {
            turns.extend(self.load_archived(TURN_KIND, &turn_key(run.id, number))?);
        }
        turns.sort_by_key(|turn| turn.number);
        Ok(turns)
    }

    pub fn read_archive(&self, kind: &str, key: &str) -> Result<Option<String>> {
        self.archive.record(kind, key).map_err(unreadable)
    }

    pub fn read_log(&self, query: &ActivityQuery) -> Result<Vec<Activity>> {
        self.archive.activity(query).map_err(unreadable)
    }

    pub(super) fn load<R: Row<Key: ToString>>(&self, live: &Table<R>, key: &R::Key) -> Result<Option<R>> {
        live.get(key)
            .map_or_else(|| self.load_archived(R::KIND, &key.to_string()), |row| Ok(Some(row.clone())))
    }

    pub fn load_archived<T: DeserializeOwned>(&self, kind: &str, key: &str) -> Result<Option<T>> {
        let row = self.read_archive(kind, key)?.map(|body| serde_json::from_str(&body)).transpose();
        row.map_err(|error| refusal!(Storage, "The stored {kind} {key} is damaged: {error}"))
    }
}

fn unreadable(why: String) -> Refusal {
    refusal!(Storage, "Troupe could not read its database: {why}")
}
