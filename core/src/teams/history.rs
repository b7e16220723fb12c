//! What is kept of a run beyond its work: a record of each turn, until the run is pruned.

use super::ids::{AttemptId, RunId, TaskId};
use super::state::{Run, Task};
use super::status::Status;
use super::tx::Tx;
use crate::base::refusal::{Result, refusal};
use crate::base::time::Timestamp;
use crate::protocol::view::{TurnEnd, TurnRecord};
use crate::store::storage::{Change, Record};
use crate::store::table::Row;

const TURN: &str = "turn";

fn turn_key(run: RunId, number: u64) -> String {
    format!("{run}/{number}")
}

impl Tx<'_> {
    /// Archives an attempt's latest turn. An aborted one is archived again when its tokens are known.
    pub(super) fn record_turn(&mut self, attempt: AttemptId, end: TurnEnd, tokens: u64) {
        let now = self.ledger.now;
        self.state.sessions.update(&attempt, |session| {
            if let Some(turn) = &mut session.latest {
                (turn.ended_at, turn.end) = (turn.ended_at.or(Some(now)), turn.end.or(Some(end)));
                turn.tokens = tokens;
            }
        });
        let session = &self.state.sessions[&attempt];
        self.changes.extend(session.latest.iter().map(|turn| {
            let body = serde_json::to_string(turn).expect("a turn is plain data");
            Change::Archive(Record { kind: TURN.to_owned(), key: turn_key(session.run, turn.number), body })
        }));
    }

    pub(super) fn turns_in(&self, run: &Run) -> Result<Vec<TurnRecord>> {
        let sessions = &self.state.sessions;
        let running = sessions.by().running_in_run.iter(&run.id);
        let mut turns: Vec<_> = running.filter_map(|attempt| sessions[attempt].latest.clone()).collect();
        for key in (1..=run.total_usage().turns).map(|number| turn_key(run.id, number)) {
            let turn = self.read_archive(TURN, &key)?.map(|body| serde_json::from_str(&body)).transpose();
            turns.extend(
                turn.map_err(|error| refusal!(Storage, "The stored turn {key} is damaged: {error}"))?,
            );
        }
        turns.sort_by_key(|turn| turn.number);
        Ok(turns)
    }

    /// Deletes a run with its tasks, turns and activity, if it ended before a time. Says whether it did.
    pub fn prune_run(&mut self, number: u64, ended_before: Timestamp, dry_run: bool) -> Result<bool> {
        let id = RunId(number);
        let is_old = |run: &Run| run.end.as_ref().is_some_and(|end| end.at < ended_before);
        let Some(run) = self.load_run(id)?.filter(|run| is_old(run) && self.is_over(id)) else {
            return Ok(false);
        };
        if !dry_run {
            self.discard_run(&run);
            self.note_pruned(number)?;
        }
        Ok(true)
    }

    /// Whether its last turn has ended, and its last notice has been delivered or given up.
    fn is_over(&self, run: RunId) -> bool {
        self.state.runs.get(&run).is_none() && !self.outbox.has_unsent(&run.to_string())
    }

    /// When the oldest run goes, lists need look no further back than the next that is left.
    fn note_pruned(&mut self, number: u64) -> Result<()> {
        if number == self.ledger.pruned_runs + 1 {
            let mut gone = number;
            while gone < self.ledger.runs.last() && self.load_run(RunId(gone + 1))?.is_none() {
                gone += 1;
            }
            self.ledger.pruned_runs = gone;
        }
        Ok(())
    }

    fn discard_run(&mut self, run: &Run) {
        let id = run.id;
        let tasks = self.task_ids(run, &Status::ALL, TaskId(0)).map(|task| (Task::KIND, task.to_string()));
        let tasks: Vec<_> = tasks.collect();
        let turns = (1..=run.total_usage().turns).map(|number| (TURN, turn_key(id, number)));
        let records = tasks.into_iter().chain(turns).chain([(Run::KIND, id.to_string())]);
        self.changes.extend(records.map(|(kind, key)| Change::Discard { kind: kind.to_owned(), key }));
        self.changes.push(Change::Unlog { run: id.to_string() });
        let mut team = self.state.team_record(&run.team);
        if team.last_ended_run.take_if(|last| *last == id).is_some() {
            self.state.teams.put(team);
        }
    }
}
