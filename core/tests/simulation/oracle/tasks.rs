//! Follows each task through the log, and holds it to its dependencies.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use troupe_core::storage::{Activity, Change};
use troupe_core::view::TaskStatus::{self, *};
use troupe_core::{CheckOutcome, Effect, Request};

use super::Step;
use super::gates::Review;
use super::turns::Turns;
use crate::coverage::Coverage;

pub struct Task {
    pub id: String,
    pub run: String,
    pub team: String,
    pub status: TaskStatus,
    pub assignee: String,
    /// The notice that put it before a person, since it came to its status.
    pub question: Option<u64>,
    /// The session that was last woken to work on it, or took it up.
    pub(super) worker: Option<String>,
    pub(super) has_failed: bool,
    /// It was handed in with no result, by a turn that goes on.
    pub(super) awaits_words: bool,
    pub(super) is_in_project: bool,
    pub(super) review: Review,
    pub(super) stage: Option<String>,
    pub(super) item: Option<Item>,
    pub is_for_member: bool,
    pub(super) is_fan_out: bool,
    pub(super) is_waived: bool,
    pub(super) result: Option<String>,
    /// The check that runs its stage's command, while that is wanted.
    pub(super) command: Option<String>,
}

/// A task as it is stored.
#[derive(Deserialize)]
pub(super) struct Row {
    pub status: TaskStatus,
    assignee: String,
    depends_on: Vec<String>,
    pub result: Option<String>,
    #[serde(default)]
    pub said: Vec<String>,
    awaits_words: Option<IgnoredAny>,
    #[serde(default)]
    waiting: Value,
    pub deliverables: Vec<IgnoredAny>,
    stage: Option<String>,
    #[serde(default)]
    flow: Flow,
}

#[derive(Default, Deserialize)]
struct Flow {
    kind: Option<String>,
    item: Option<Item>,
    #[serde(default)]
    is_waived: bool,
}

#[derive(Clone, Deserialize)]
pub(super) struct Item {
    pub of: String,
    pub position: Option<usize>,
    pub value: Value,
}

#[derive(Default)]
pub struct Tasks {
    pub(super) by_id: BTreeMap<String, Task>,
    /// Those that this step stores.
    pub(super) rows: BTreeMap<String, Row>,
    /// What a task's creator asked for. For a stage or a resumed task, what was first stored.
    pub(super) dependencies: BTreeMap<String, Vec<String>>,
}

impl Tasks {
    pub fn all(&self) -> impl Iterator<Item = &Task> {
        self.by_id.values()
    }

    pub fn of<'s>(&'s self, run: &str) -> impl Iterator<Item = &'s Task> {
        self.all().filter(move |task| task.run == run)
    }

    pub(super) fn get(&mut self, id: &str) -> &mut Task {
        self.by_id.get_mut(id).unwrap_or_else(|| panic!("{id} was never logged as created"))
    }

    /// Takes in what a step says before its log does.
    pub(super) fn hear(&mut self, step: &Step<'_>, turns: &Turns, coverage: &mut Coverage) {
        if let Some((_, args, reply)) = step.accepted_call() {
            self.note_plan(args, reply);
        }
        self.rows.clear();
        for change in &step.outcome.changes {
            if let Change::Put(record) | Change::Archive(record) = change
                && record.kind == "task"
            {
                let row: Row = serde_json::from_str(&record.body).expect("it is a task");
                self.dependencies.entry(record.key.clone()).or_insert_with(|| row.depends_on.clone());
                self.by_id.get_mut(&record.key).into_iter().for_each(|task| task.take_in(&row));
                self.rows.insert(record.key.clone(), row);
            }
        }
        for task in self.by_id.values_mut().filter(|task| task.status == InReview && task.is_in_project) {
            let (team, was_asked) = (step.team(&task.team), task.question.is_some() || step.was_due);
            task.review.is_approved |=
                task.review.approvals_in(step, &task.id, team, turns, was_asked) != (false, false);
        }
        let mut reviews = self.by_id.values_mut().filter(|task| task.status == InReview);
        match step.request() {
            Some(Request::CheckEnded { id, outcome, .. }) => {
                let is_wanted =
                    reviews.any(|task| task.review.end_check(id, *outcome == CheckOutcome::Passed));
                coverage.note_if(!is_wanted, "stale verdict");
            }
            None => reviews.for_each(|task| task.review.fit_to(step.team(&task.team))),
            Some(_) => {}
        }
    }

    fn note_plan(&mut self, args: &Value, reply: &Value) {
        let (Some(asked), Some(made)) = (args["tasks"].as_array(), reply["tasks"].as_array()) else { return };
        let id_of = |name: &Value| {
            let named = asked.iter().position(|task| task["name"] == *name);
            named.map_or(name, |index| &made[index]["task_id"]).as_str().expect("it is an id").to_owned()
        };
        for task in asked {
            let after = task["depends_on"].as_array().into_iter().flatten();
            self.dependencies.insert(id_of(&task["name"]), after.map(id_of).collect());
        }
    }

    pub(super) fn read(&mut self, entry: &Activity, step: &Step<'_>, turns: &Turns, coverage: &mut Coverage) {
        let (Some(status), Some(id)) = (entry.metadata.get("status"), &entry.target_id) else { return };
        let status = TaskStatus::deserialize(status).expect("it is a status");
        let task =
            self.by_id.entry(id.clone()).or_insert_with(|| Task::new(entry, status, step, &self.rows[id]));
        // The log does not say in whose workspace a command runs.
        let doer = entry.metadata["assigned_to"].as_str().expect("it is a name");
        let stored = self.rows.get(id).map(|row| row.assignee.as_str()).unwrap_or(&task.assignee);
        task.assignee = if doer == "Troupe" { stored } else { doer }.to_owned();
        let before = std::mem::replace(&mut task.status, status);
        if before == status {
            return;
        }
        require!(before != Canceled || step.reopens_work(), "a canceled task stays so", "{id} is {status}");
        coverage.note_if((before, status) == (Working, Pending), "task tried again");
        let was_asked = task.question.take().is_some();
        task.has_failed = status == Failed || (task.has_failed && status != Completed);
        if before == Working && matches!(status, InReview | Completed) && !task.is_fan_out {
            task.review = Review::begin(task, &self.rows[id], step.team(&task.team));
        }
        // The oracle of stages judges one that is skipped, and one whose items have had the gates.
        let has_no_work = (task.stage.is_some() || task.is_waived)
            && (matches!(before, Pending | RevisionRequested) || task.is_fan_out);
        if status == Completed && !has_no_work {
            require!(
                matches!(before, Working | InReview),
                "no gate is passed unchecked",
                "{id} was {before}"
            );
            if task.is_in_project {
                require!(
                    before == InReview && task.review.is_cleared(),
                    "no gate is passed unchecked",
                    "{id}"
                );
            } else {
                task.review.require_passed(id, step.team(&task.team), step, turns, was_asked, coverage);
            }
        }
        if matches!((before, status), (Pending | RevisionRequested, Working) | (Completed, RevisionRequested))
        {
            self.require_ready(id);
        }
    }

    fn unmet_dependency(&self, id: &str) -> Option<&String> {
        let is_done = |id: &&String| self.by_id.get(*id).is_some_and(|task| task.status == Completed);
        self.dependencies[id].iter().find(|id| !is_done(id))
    }

    pub(super) fn builds_on_words_to_come(&self, id: &str) -> bool {
        self.dependencies[id].iter().any(|id| self.by_id.get(id).is_some_and(|task| task.awaits_words))
    }

    fn require_ready(&self, id: &str) {
        let unmet = self.unmet_dependency(id);
        require!(unmet.is_none(), "no task starts before its dependencies", "{id} needs {unmet:?}");
    }

    pub(super) fn watch(&mut self, step: &Step<'_>) {
        for (id, row) in &self.rows {
            let task = self.by_id.get_mut(id).expect("a stored task was logged");
            require!(task.status == row.status, "the log tells what is stored", "{id} is {}", row.status);
            task.assignee.clone_from(&row.assignee);
            task.awaits_words = row.awaits_words.is_some();
            task.question
                .take_if(|_| (task.is_in_project && row.waiting != "person") || row.waiting == "workspace");
        }
        if !self.rows.is_empty() {
            let is_stuck = |task: &&Task| {
                task.status == Blocked && task.item.is_none() && self.unmet_dependency(&task.id).is_none()
            };
            let stuck = self.all().find(is_stuck).map(|task| &task.id);
            require!(stuck.is_none(), "a ready task is not left blocked", "{stuck:?}");
        }
        for effect in &step.outcome.effects {
            match effect {
                Effect::Check { id, task, given: None, .. } if !self.by_id[task].is_in_project => {
                    let task = self.get(task);
                    task.review.begin_check(id);
                    // A change of gates may start a review again, which withdraws its question.
                    task.question = None;
                }
                Effect::CancelCheck { id, .. } => {
                    self.by_id.values_mut().for_each(|task| _ = task.review.end_check(id, false));
                }
                _ => {}
            }
        }
    }
}

impl Task {
    pub(super) fn is_being_checked(&self) -> bool {
        self.status == InReview && self.review.has_check()
    }

    fn take_in(&mut self, row: &Row) {
        self.is_waived = row.flow.is_waived;
        (self.stage, self.item, self.result) = (row.stage.clone(), row.flow.item.clone(), row.result.clone());
        (self.is_for_member, self.is_fan_out) =
            (row.flow.kind.is_none(), row.flow.kind.as_deref() == Some("fan_out"));
    }

    fn new(entry: &Activity, status: TaskStatus, step: &Step<'_>, row: &Row) -> Self {
        let (stage, item, is_for_member, is_fan_out, is_waived, result, command) = Default::default();
        let (assignee, question, worker, has_failed, awaits_words, review) = Default::default();
        let [id, run] = [&entry.target_id, &entry.run].map(|id| id.clone().expect("a task's entry has it"));
        let mut task = Self {
            stage,
            item,
            is_for_member,
            is_fan_out,
            is_waived,
            result,
            command,
            id,
            run,
            team: entry.team.clone(),
            status,
            assignee,
            question,
            worker,
            has_failed,
            awaits_words,
            is_in_project: step.settings["teams"][&entry.team]["projects"].is_array(),
            review,
        };
        task.take_in(row);
        task
    }
}
