//! When a run was at work. A member keeps one workspace for all of its runs, so a file that was written there at
//! any other time may be another chat's.

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use crate::base::time::Timestamp;
use crate::protocol::WakeReason;
use crate::protocol::view::TurnRecord;
use crate::teams::context::World;
use crate::teams::runs::Run;
use crate::teams::tasks::{Kind, Task};

/// A file system's clock moves in steps.
const SLACK_MS: u64 = 100;

type Span = RangeInclusive<u64>;

pub(super) struct OwnTimes<'o, 'a> {
    world: &'o World<'a>,
    run: &'o Run,
    /// When the turn that hands in began.
    latest: Option<Timestamp>,
    /// Read from the archive only for a file from before that turn.
    earlier: OnceCell<Vec<Span>>,
}

impl<'o, 'a> OwnTimes<'o, 'a> {
    pub fn new(world: &'o World<'a>, run: &'o Run, task: &Task) -> Self {
        let running = world.sessions.turns_of(run.id, task.submitted_by.as_ref().unwrap_or(&task.assignee));
        let starts = running.iter().filter_map(|id| Some(world.sessions[id].latest.as_ref()?.started_at));
        Self { world, run, latest: starts.min(), earlier: OnceCell::new() }
    }

    pub fn include(&self, time: Timestamp) -> bool {
        self.latest.is_some_and(|start| span(start, None).contains(&time.0))
            || self.earlier.get_or_init(|| self.spans()).iter().any(|span| span.contains(&time.0))
    }

    /// With those of the runs that this one resumes.
    fn spans(&self) -> Vec<Span> {
        let load = |id| self.world.load_run(id).ok().flatten();
        let chain = std::iter::successors(load(self.run.first_id()), |run| load(run.resumed_as?));
        let earlier = Vec::from_iter(chain.take_while(|run| run.id != self.run.id));
        let of_run = |run| [self.turns_and_waits(run), self.commands(run)];
        earlier.iter().chain([self.run]).flat_map(of_run).flatten().collect()
    }

    /// A member that declares a wait has left a program running.
    fn turns_and_waits(&self, run: &Run) -> Vec<Span> {
        let turns = self.world.load_turns(run).unwrap_or_default();
        let of_turn = |(index, turn): (usize, &TurnRecord)| {
            let mut before = turns[..index].iter().rev().take_while(|_| turn.reason == WakeReason::WaitOver);
            let first = before.find(|earlier| earlier.task == turn.task).unwrap_or(turn);
            span(first.started_at, turn.ended_at.filter(|end| *end < self.world.now()))
        };
        turns.iter().enumerate().map(of_turn).collect()
    }

    fn commands(&self, run: &Run) -> Vec<Span> {
        let of_command = |task: Task| {
            let sources = task.depends_on.iter().filter_map(|id| self.world.load_task(*id).ok()?);
            span(sources.map(|it| it.updated_at).fold(task.created_at, Ord::max), Some(task.updated_at))
        };
        let tasks = self.world.load_tasks(run).flatten();
        tasks.filter(|task| task.flow.kind == Kind::Command).map(of_command).collect()
    }
}

fn span(start: Timestamp, end: Option<Timestamp>) -> Span {
    start.0.saturating_sub(SLACK_MS)..=end.map_or(u64::MAX, |end| end.0)
}
