//! What one request puts out besides the rows that it changes, and the ids and the time that it goes by.

use serde_json::Value;

use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::base::text::one_line;
use crate::protocol::Effect;
use crate::store::ledger::Ledger;
use crate::store::storage::{Activity, Change};
use crate::teams::terms::Author;

pub(crate) struct Journal<'a> {
    pub ledger: &'a mut Ledger,
    /// Who the activity log credits.
    pub author: Author,
    /// The run of the member who acts.
    pub acting_in: Option<RunId>,
    /// Changes to the archive and the log. Those to live tables are tracked by the tables.
    changes: Vec<Change>,
    effects: Vec<Effect>,
}

impl<'a> Journal<'a> {
    pub fn new(ledger: &'a mut Ledger) -> Self {
        Self { ledger, author: Author::Engine, acting_in: None, changes: Vec::new(), effects: Vec::new() }
    }

    pub fn store(&mut self, changes: impl IntoIterator<Item = Change>) {
        self.changes.extend(changes);
    }

    pub fn add_effect(&mut self, effect: Effect) {
        self.effects.push(effect);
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

    pub fn ledger_and_effects(&mut self) -> (&mut Ledger, &mut Vec<Effect>) {
        (self.ledger, &mut self.effects)
    }

    pub fn into_output(self) -> (Vec<Change>, Vec<Effect>) {
        (self.changes, self.effects)
    }
}
