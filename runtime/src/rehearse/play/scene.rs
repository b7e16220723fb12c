//! One engine with one run, its clock, and the record of what happens in it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use troupe_core::calls::{self, Call};
use troupe_core::storage::Activity;
use troupe_core::view::Task;
use troupe_core::{Effect, Engine, Outcome, Refusal, Request, Timestamp};

use super::record::{Ending, Moment, Record};
use super::store::Store;
use crate::rehearse::dice::Dice;
use crate::rehearse::script::Script;

/// 2026-01-01T00:00:00Z.
const START: Timestamp = Timestamp(1_767_225_600_000);
/// The kinds of log entry that a timeline leaves out, since it tells the same in its own lines.
const ROUTINE: [&str; 9] = [
    "approval_requested",
    "run_started",
    "task_created",
    "task_revision_restarted",
    "dependency_resolved",
    "workflow_stage_advanced",
    "learning_captured",
    "deliverable_added",
    "message_sent",
];

pub(super) struct Scene<'a> {
    pub script: &'a Script<'a>,
    pub dice: Dice<'a>,
    pub record: Record,
    pub run: String,
    /// Since the start.
    pub now_ms: u64,
    /// Not yet carried out.
    pub effects: VecDeque<Effect>,
    /// The inputs and the latest outputs, as a formula reads them.
    pub values: Value,
    /// The tasks that the run has had, each with its stage once that has been looked up.
    pub tasks: BTreeMap<String, Option<Option<usize>>>,
    /// The tasks that the orchestrator has had tried again.
    pub retried: Vec<String>,
    /// Those that have been set up.
    pub worktrees: BTreeSet<String>,
    /// Who has asked a teammate, and when.
    pub question: Option<(String, u64)>,
    pub is_watched: bool,
    engine: Engine,
    store: Store,
}

impl<'a> Scene<'a> {
    pub fn new(script: &'a Script<'a>, dice: Dice<'a>, is_watched: bool) -> Self {
        let store = Store::default();
        Self {
            engine: engine_on(script, &store),
            store,
            script,
            dice,
            record: Record::default(),
            run: String::new(),
            now_ms: 0,
            effects: VecDeque::new(),
            values: json!({ "inputs": {}, "stages": {} }),
            tasks: BTreeMap::new(),
            retried: Vec::new(),
            worktrees: BTreeSet::new(),
            question: None,
            is_watched,
        }
    }

    pub fn call<R: DeserializeOwned>(&mut self, call: Call<R>) -> Result<R, Refusal> {
        let outcome = self.engine.call(call, &self.store, START.plus(self.now_ms));
        self.take(outcome)
    }

    /// Makes a call whose reply does not matter, and says whether it was taken.
    pub fn send(&mut self, call: impl Into<Request>) -> bool {
        let outcome = self.engine.handle(call.into(), &self.store, START.plus(self.now_ms));
        self.take(outcome).inspect_err(|why| self.tell("Troupe", |_| format!("refuses: {why}"))).is_ok()
    }

    pub fn restart(&mut self) {
        self.engine = engine_on(self.script, &self.store);
        let outcome = self.engine.recover(&self.store, START.plus(self.now_ms));
        self.take(outcome).expect("an engine recovers from its own records");
    }

    pub fn next_deadline_ms(&self) -> Option<u64> {
        self.engine.next_deadline().map(|deadline| deadline.since(START))
    }

    pub fn all_tasks(&mut self) -> Vec<Task> {
        self.call(calls::tasks(&self.run).max_chars(1)).map(|view| view.tasks).unwrap_or_default()
    }

    pub fn place_of_member(&self, name: &str) -> Option<usize> {
        self.script.team.members.iter().position(|member| member.name == name)
    }

    pub fn place_of_stage(&self, task: &Task) -> Option<usize> {
        let name = task.stage.as_ref()?;
        self.script.team.stages.iter().position(|stage| stage.name == *name)
    }

    pub fn stage_of(&mut self, id: &str) -> Option<usize> {
        self.script.team.stages.first()?;
        if let Some(Some(known)) = self.tasks.get(id) {
            return *known;
        }
        let stage = self.call(calls::task(id)).ok().and_then(|task| self.place_of_stage(&task));
        self.tasks.insert(id.to_owned(), Some(stage));
        stage
    }

    /// Whether the task's work is redone if a gate turns it down. A command's is not, unless a handler says so.
    pub fn is_redone(&mut self, task: &str) -> bool {
        let stage = self.stage_of(task).map(|stage| &self.script.team.stages[stage]);
        stage.is_none_or(|stage| !stage.is_command || stage.has_handler)
    }

    /// What people call a task.
    pub fn title(&mut self, task: &str) -> String {
        match self.stage_of(task).map(|stage| &self.script.team.stages[stage]) {
            Some(stage) if stage.for_each.is_some() => format!("{} ({task})", stage.name),
            Some(stage) => stage.name.clone(),
            None => task.to_owned(),
        }
    }

    /// Adds a line to the timeline, if there is one.
    pub fn tell(&mut self, who: &str, what: impl FnOnce(&mut Self) -> String) {
        if self.is_watched {
            let moment = Moment { seconds: self.now_ms / 1000, who: who.to_owned(), what: what(self) };
            self.record.moments.push(moment);
        }
    }

    fn take<R>(&mut self, outcome: Outcome<R>) -> Result<R, Refusal> {
        self.effects.extend(outcome.effects);
        for entry in self.store.apply(outcome.changes) {
            self.note(&entry);
        }
        outcome.reply
    }

    fn note(&mut self, entry: &Activity) {
        let (kind, target) = (entry.kind.as_str(), entry.target_id.as_deref().unwrap_or_default());
        if let Some(ending) = Ending::logged_as(kind) {
            (self.record.ending, self.record.elapsed_ms) = (ending, self.now_ms);
        } else if kind == "task_created" {
            self.tasks.entry(target.to_owned()).or_default();
        } else if let Some(stage) = (kind == "task_failed").then(|| self.stage_of(target)).flatten() {
            self.record.failures.entry(stage).or_insert_with(|| entry.description.clone());
        }
        if !ROUTINE.contains(&kind) {
            self.tell("Troupe", |scene| match scene.tasks.contains_key(target) {
                true => format!("{}: {}", scene.title(target), entry.description),
                false => entry.description.clone(),
            });
        }
    }
}

fn engine_on(script: &Script<'_>, store: &Store) -> Engine {
    Engine::restore(script.config.clone(), "play", store.live()).expect("an engine reads its own records")
}
