//! What one request stores besides the rows that it changes, and the ids and the time that it goes by.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::base::ids::{AttemptId, RunId, TaskId};
use crate::base::name::Name;
use crate::base::text::one_line;
use crate::store::ledger::Ledger;
use crate::store::outbox::Outbox;
use crate::store::storage::{Activity, Change};
use crate::teams::terms::Author;

pub(crate) struct Journal<'a> {
    ledger: &'a mut Ledger,
    /// Who the activity log credits.
    pub author: Author,
    /// The run of the member who acts.
    pub acting_in: Option<RunId>,
    /// Runs that the scheduler is to look at, though nothing of theirs has changed.
    pub stirred: BTreeSet<RunId>,
    /// Changes to the archive and the log. Those to live tables are tracked by the tables.
    changes: Vec<Change>,
}

impl<'a> Journal<'a> {
    pub fn new(ledger: &'a mut Ledger) -> Self {
        Self {
            ledger,
            author: Author::Engine,
            acting_in: None,
            stirred: BTreeSet::new(),
            changes: Vec::new(),
        }
    }

    pub fn stir(&mut self, runs: impl IntoIterator<Item = RunId>) {
        self.stirred.extend(runs);
    }

    pub fn store(&mut self, changes: impl IntoIterator<Item = Change>) {
        self.changes.extend(changes);
    }

    /// The body of a record that this request has put in the archive.
    pub fn archived(&self, kind: &str, key: &str) -> Option<&str> {
        self.changes.iter().rev().find_map(|change| match change {
            Change::Archive(record) if record.kind == kind && record.key == key => Some(&*record.body),
            _ => None,
        })
    }

    pub fn ledger(&self) -> &Ledger {
        self.ledger
    }

    pub fn next_run_id(&mut self) -> RunId {
        RunId(self.ledger.runs.next())
    }

    pub fn next_task_id(&mut self) -> TaskId {
        TaskId(self.ledger.tasks.next())
    }

    pub fn next_attempt_id(&mut self) -> AttemptId {
        AttemptId(self.ledger.attempts.next())
    }

    pub fn note_runs_pruned(&mut self, up_to: u64) {
        self.ledger.pruned_runs = up_to;
    }

    pub fn next_serial(&mut self) -> u64 {
        self.ledger.serial.next()
    }

    pub fn log(&mut self, team: &Name, kind: &str, target: impl ToString, description: &str, details: Value) {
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

    /// For whoever holds the outbox, which numbers its posts.
    pub fn ledger_for(&mut self, _: &Outbox) -> &mut Ledger {
        self.ledger
    }

    pub fn into_changes(self) -> Vec<Change> {
        self.changes
    }
}
