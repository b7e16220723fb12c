//! One transaction: the state that a request works on, and all that it puts out.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::config::{NotifyLevel, Team};
use super::ids::{RunId, TaskId};
use super::state::{Author, Run, RunEnd, State, Task};
use super::status::Status;
use crate::base::name::Name;
use crate::base::refusal::{Refusal, Result, refusal};
use crate::base::text::{clip, is_longer_than, one_line};
use crate::protocol::{Effect, NoticeKind};
use crate::store::ledger::Ledger;
use crate::store::outbox::Outbox;
use crate::store::storage::{Activity, ActivityQuery, Archive, Change};
use crate::store::table::{Row, Table};
use crate::teams::config::Settings;

const PROGRESS_CHARS: usize = 3500;

pub(crate) struct Tx<'a> {
    pub(super) config: Settings<'a>,
    pub(super) state: &'a mut State,
    pub(super) outbox: &'a mut Outbox,
    pub(super) ledger: &'a mut Ledger,
    pub(super) archive: &'a dyn Archive,
    /// Who the activity log credits.
    pub(super) author: Author,
    /// The run of the member who acts.
    pub(super) acting_in: Option<RunId>,
    /// Changes to the archive and the log. Those to live tables are tracked by the tables.
    pub(super) changes: Vec<Change>,
    pub(super) effects: Vec<Effect>,
    progress: BTreeMap<RunId, Vec<String>>,
}

impl<'a> Tx<'a> {
    pub fn new(
        config: Settings<'a>,
        state: &'a mut State,
        outbox: &'a mut Outbox,
        ledger: &'a mut Ledger,
        archive: &'a dyn Archive,
    ) -> Self {
        let (author, (acting_in, changes, effects, progress)) = (Author::Engine, Default::default());
        Self { config, state, outbox, ledger, archive, author, acting_in, changes, effects, progress }
    }

    /// Lets the scheduler act on what changed, and hands over the output.
    pub fn finish(mut self) -> (Vec<Change>, Vec<Effect>) {
        self.settle();
        self.archive_drained_runs();
        for (run, lines) in std::mem::take(&mut self.progress) {
            // A run that has just ended has said it all in its result.
            if let Some(live) = self.state.runs.get(&run).filter(|run| run.end.is_none()) {
                let news = lines.join(" ").replace("\n ", "\n");
                let mut text = format!("{} {run}: {}", live.team, clip(&news, PROGRESS_CHARS).trim_end());
                if is_longer_than(&news, PROGRESS_CHARS) {
                    text += &format!("\n/team status {run} has the board.");
                }
                self.post(run, NoticeKind::Progress, text);
            }
        }
        (self.changes, self.effects)
    }

    /// The team of a run that [can move](Self::can_move).
    pub(super) fn team_of(&self, run: RunId) -> &'a Team {
        self.config.teams.get(&self.state.runs[&run].team).expect("a working run's team is configured")
    }

    pub(super) fn task(&self, id: TaskId) -> &Task {
        &self.state.tasks[&id]
    }

    pub(super) fn is_working(&self, run: RunId) -> bool {
        self.state.runs.get(&run).is_some_and(|run| run.end.is_none())
    }

    /// Whether it has not ended, and its team's config can be used.
    pub(super) fn can_move(&self, run: RunId) -> bool {
        self.is_working(run)
            && !self.state.runs[&run].awaits_config
            && self.config.teams.get(&self.state.runs[&run].team).is_some()
    }

    pub(super) fn waits_for_person(&self, run: RunId) -> bool {
        self.state.waits_for_person(run)
    }

    /// A run, live or archived.
    pub(super) fn load_run(&self, id: RunId) -> Result<Option<Run>> {
        self.load(&self.state.runs, &id)
    }

    /// A task, live or archived.
    pub(super) fn load_task(&self, id: TaskId) -> Result<Option<Task>> {
        self.load(&self.state.tasks, &id)
    }

    /// The task, live or archived, whose id someone wrote.
    pub(super) fn load_named_task(&self, id: &str) -> Result<Option<Task>> {
        TaskId::parse(id).map_or(Ok(None), |id| self.load_task(id))
    }

    /// How many tasks a run, live or ended, has in each state.
    pub(super) fn task_counts(&self, run: &Run) -> BTreeMap<Status, usize> {
        run.end.as_ref().map_or_else(|| self.state.tasks.by().counts(run.id), RunEnd::counts)
    }

    /// The ids of a run's tasks that are in these states, from `first` on.
    pub(super) fn task_ids<'s>(
        &'s self,
        run: &'s Run,
        statuses: &'s [Status],
        first: TaskId,
    ) -> impl Iterator<Item = TaskId> + 's {
        merged(statuses, first, |status, from| match &run.end {
            Some(end) => end.tasks.get(&status)?.first_from(from),
            None => self.state.tasks.by().status.iter_from(&(run.id, status), from).next().copied(),
        })
    }

    /// As [`task_ids`](Self::task_ids), for one member in a live run.
    pub(super) fn task_ids_of<'s>(
        &'s self,
        (run, member): (RunId, &'s Name),
        statuses: &'s [Status],
        first: TaskId,
    ) -> impl Iterator<Item = TaskId> + 's {
        merged(statuses, first, move |status, from| {
            self.state.tasks.by().assignee.iter_from(&(run, member.clone(), status), from).next().copied()
        })
    }

    /// The tasks of a run, live or archived.
    pub(super) fn load_tasks<'s>(&'s self, run: &'s Run) -> impl Iterator<Item = Result<Task>> + 's {
        self.task_ids(run, &Status::ALL, TaskId(0)).filter_map(|id| self.load_task(id).transpose())
    }

    fn load<R: Row<Key: ToString>>(&self, live: &Table<R>, key: &R::Key) -> Result<Option<R>> {
        if let Some(row) = live.get(key) {
            return Ok(Some(row.clone()));
        }
        let key = key.to_string();
        let parse = |body: String| serde_json::from_str(&body);
        let row = self.read_archive(R::KIND, &key)?.map(parse).transpose();
        row.map_err(|error| refusal!(Storage, "The stored {} {key} is damaged: {error}", R::KIND))
    }

    pub(super) fn read_archive(&self, kind: &str, key: &str) -> Result<Option<String>> {
        self.archive.record(kind, key).map_err(unreadable)
    }

    pub(super) fn read_log(&self, query: &ActivityQuery) -> Result<Vec<Activity>> {
        self.archive.activity(query).map_err(unreadable)
    }

    pub(super) fn log(
        &mut self,
        team: &Name,
        kind: &str,
        target: impl ToString,
        description: &str,
        details: Value,
    ) {
        self.changes.push(Change::Log(Activity {
            id: self.ledger.activity.next(),
            timestamp: self.ledger.now,
            team: team.to_string(),
            run: details["run_id"].as_str().map(str::to_owned).or(self.acting_in.map(String::from)),
            agent: self.author.to_string(),
            kind: kind.to_owned(),
            description: one_line(description, 300),
            target_id: Some(target.to_string()),
            metadata: if let Value::Object(details) = details { details } else { Default::default() },
        }));
    }

    pub(super) fn log_run(&mut self, run: RunId, kind: &str, description: &str) {
        let team = self.state.runs[&run].team.clone();
        self.log(&team, kind, run, description, serde_json::json!({ "run_id": run }));
    }

    pub(super) fn log_task(&mut self, id: TaskId, kind: &str, description: &str) {
        let task = self.task(id);
        let details =
            serde_json::json!({ "run_id": task.run, "status": task.status, "assigned_to": task.assignee });
        let team = self.state.runs[&task.run].team.clone();
        self.log(&team, kind, id, description, details);
    }

    /// Adds a sentence to this transaction's progress notice, if the team reports at that level.
    pub(super) fn report(&mut self, run: RunId, level: NotifyLevel, sentence: String) {
        if self.can_move(run) && self.team_of(run).notify >= level {
            self.progress.entry(run).or_default().push(sentence);
        }
    }
}

/// Walks the ids of several states in order, given the lowest of each from some id on.
fn merged(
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

fn unreadable(why: String) -> Refusal {
    refusal!(Storage, "Troupe could not read its database: {why}")
}
