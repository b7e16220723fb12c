//! A git job or a check that the host has been asked for, and has not yet reported on.

use serde::{Deserialize, Serialize};

use super::worktree::Place;
use crate::base::ids::{RunId, TaskId};
use crate::base::text::Text;
use crate::base::time::Uptime;
use crate::protocol::Origin;
use crate::protocol::git::{GitJob, GitStep};
use crate::store::table::{Groups, Row, Table, read_only};

/// What an operation has to itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Lane {
    /// A run's branch, and the folder in which merged work is checked.
    Branch(RunId),
    Worktree(Place),
}

impl Lane {
    pub fn run(self) -> RunId {
        match self {
            Self::Branch(run) | Self::Worktree(Place { run, .. }) => run,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Work {
    Git(Box<GitJob>),
    Check { command: Vec<String>, cwd: String, timeout_ms: u64 },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Operation {
    pub lane: Lane,
    pub work: Work,
    /// The task that it is for.
    pub task: Option<TaskId>,
    /// The number of the try that the host has. None between two tries.
    pub serial: Option<u64>,
    /// When to give up on that try, or to make the next.
    pub due: Uptime,
    /// What stood in the way of its last try.
    pub obstacle: Option<Text>,
    /// How many obstacles the chat has been told of.
    pub times_told: u8,
    /// Nothing waits for it any more. It keeps its lane until it has ended.
    pub is_dropped: bool,
    /// How many of the stash's entries were known when the try began.
    pub stash_known: usize,
    /// Who asked to ship.
    pub asked_by: Option<Origin>,
}

impl Operation {
    pub fn new(lane: Lane, task: Option<TaskId>, work: Work) -> Self {
        let due = Uptime::default();
        Self {
            lane,
            work,
            task,
            serial: None,
            due,
            obstacle: None,
            times_told: 0,
            is_dropped: false,
            stash_known: 0,
            asked_by: None,
        }
    }

    pub fn step(&self) -> Option<&GitStep> {
        if let Work::Git(job) = &self.work { Some(&job.step) } else { None }
    }

    pub fn is_shipping(&self) -> bool {
        matches!(self.step(), Some(GitStep::Ship { .. }))
    }

    pub fn is_moving_branch(&self) -> bool {
        self.serial.is_some() && matches!(self.step(), Some(GitStep::Advance { .. }))
    }
}

#[derive(Default)]
pub(crate) struct OperationIndex {
    pub run: Groups<RunId, Lane>,
    pub serial: Groups<u64, Lane>,
    pub due: Groups<Uptime, Lane>,
    pub blocked: Groups<RunId, Lane>,
}

impl Row for Operation {
    const KIND: &'static str = "operation";
    type Key = Lane;
    type Index = OperationIndex;

    fn key(&self) -> Lane {
        self.lane
    }

    fn storage_key(&self) -> String {
        match self.lane {
            Lane::Branch(run) => run.to_string(),
            Lane::Worktree(place) => place.to_string(),
        }
    }

    fn index(&self, index: &mut OperationIndex, present: bool) {
        index.run.set(self.lane.run(), self.lane, present);
        index.due.set(self.due, self.lane, present);
        self.serial.into_iter().for_each(|serial| index.serial.set(serial, self.lane, present));
        if self.obstacle.is_some() {
            index.blocked.set(self.lane.run(), self.lane, present);
        }
    }
}

#[derive(Default)]
pub(crate) struct Operations(Table<Operation>);

read_only!(Operations, Operation);

impl Operations {
    /// Whether the host is busy with something for this run that nothing has stood in the way of.
    pub fn are_under_way(&self, run: RunId) -> bool {
        self.by().run.count(&run) > self.by().blocked.count(&run)
    }

    pub fn obstacle_in(&self, run: RunId) -> Option<&str> {
        self[self.by().blocked.iter(&run).next()?].obstacle.as_deref()
    }

    pub fn put(&mut self, operation: Operation) {
        self.0.put(operation);
    }

    pub fn mark_dropped(&mut self, lane: Lane) {
        self.0.update(&lane, |operation| (operation.is_dropped, operation.obstacle) = (true, None));
    }

    pub fn take(&mut self, lane: Lane) -> Operation {
        let operation = self[&lane].clone();
        self.0.remove(&lane);
        operation
    }
}
