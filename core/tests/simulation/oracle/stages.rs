//! Holds the stages of a run to the graph that its config had when it began.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use troupe_core::storage::Activity;
use troupe_core::view::TaskStatus::{self, *};
use troupe_core::{CheckOutcome, Effect, Request};

use super::Step;
use super::tasks::{Task, Tasks};
use crate::coverage::Coverage;

#[derive(Clone, Default)]
struct Graph {
    /// For each stage, those that it depends on, directly or through others.
    earlier: BTreeMap<String, BTreeSet<String>>,
    /// How often each stage has had a new result.
    versions: BTreeMap<String, u32>,
    /// For each stage, the versions that it last began with.
    built_on: BTreeMap<String, BTreeMap<String, u32>>,
    /// The first of the runs that go on from each other.
    first_run: String,
}

#[derive(Default)]
pub(super) struct Stages {
    by_run: BTreeMap<String, Graph>,
    /// The stages of this step whose results have stopped standing, each with its run.
    reopened: BTreeSet<(String, String)>,
    /// The stages that this step has blocked, each with the status that it had. The log names the cause later.
    blocked: Vec<(String, TaskStatus)>,
    /// The commands that were started and have not reported in time: by check, what each was for, and its task.
    unreported: BTreeMap<String, (Work, String)>,
}

/// A first run, a stage and an item's place and value: the same work, in whichever run it is resumed.
type Work = (String, String, String);

pub(super) fn spec_of<'t>(team: &'t Value, stage: Option<&str>) -> &'t Value {
    let mut stages = team["workflow"]["template"]["stages"].as_array().into_iter().flatten();
    stages.find(|it| it["name"].as_str() == stage).unwrap_or(&Value::Null)
}

fn graph_of(team: &Value, run: &str) -> Graph {
    let stages = team["workflow"]["template"]["stages"].as_array().map_or(&[][..], Vec::as_slice);
    let name = |value: &Value| value.as_str().expect("it is a name").to_owned();
    let direct = |(place, stage): (usize, &Value)| {
        let before = || stages[..place].last().map(|it| name(&it["name"])).into_iter().collect();
        (
            name(&stage["name"]),
            stage["depends_on"].as_array().map_or_else(before, |it| it.iter().map(name).collect()),
        )
    };
    let mut earlier: BTreeMap<String, BTreeSet<String>> = stages.iter().enumerate().map(direct).collect();
    for _ in stages {
        let known = earlier.clone();
        earlier.values_mut().for_each(|set| set.extend(set.clone().iter().flat_map(|it| known[it].clone())));
    }
    Graph { earlier, first_run: run.to_owned(), ..Graph::default() }
}

fn whole<'t>(tasks: &'t Tasks, run: &str, stage: &str) -> &'t Task {
    tasks
        .of(run)
        .find(|task| task.stage.as_deref() == Some(stage) && task.item.is_none())
        .expect("it has a task")
}

fn items<'t>(tasks: &'t Tasks, whole: &'t Task) -> impl Iterator<Item = &'t Task> {
    tasks
        .of(&whole.run)
        .filter(|task| task.item.as_ref().is_some_and(|it| it.of == whole.id && it.position.is_some()))
}

/// What a formula of [`crate::graphs`] gives. Null if it cannot be worked out.
fn value_of(formula: &Value, tasks: &Tasks, run: &str) -> Value {
    let formula = formula.as_str().expect("it is a formula");
    let (path, default) = formula.split_once(" | default(").unwrap_or((formula, "null)"));
    let path = Vec::from_iter(path.split('.'));
    let output = tasks.of(run).find(|task| task.stage.as_deref() == Some(path[1]) && task.item.is_none());
    let output: Value =
        output.and_then(|it| serde_json::from_str(it.result.as_ref()?).ok()).unwrap_or_default();
    let default = || serde_json::from_str(default.trim_end_matches(')')).expect("it is JSON");
    output.get(path[3]).cloned().unwrap_or_else(default)
}

impl Stages {
    pub fn hear(&mut self, step: &Step<'_>, tasks: &mut Tasks) {
        self.reopened.clear();
        if let Some(Request::CheckEnded { id, outcome, .. }) = step.request()
            && tasks.by_id.values_mut().any(|task| task.command.take_if(|it| it == id).is_some())
            && *outcome != CheckOutcome::Unclear
        {
            self.unreported.remove(id);
        }
    }

    /// `before` is the status that the entry's task had.
    pub fn read(
        &mut self,
        entry: &Activity,
        before: Option<TaskStatus>,
        step: &Step<'_>,
        tasks: &Tasks,
        coverage: &mut Coverage,
    ) {
        let Some(id) = &entry.target_id else { return };
        match entry.kind.as_str() {
            "run_started" => self.begin_run(id, step.team(&entry.team), step.earlier_run(tasks)),
            "run_completed" => self.require_nothing_stale(id),
            _ => {}
        }
        let Some((task, before)) =
            tasks.by_id.get(id).zip(before).filter(|(task, before)| task.status != *before)
        else {
            return;
        };
        let Some(stage) = &task.stage else { return };
        let spec = spec_of(step.team(&task.team), Some(stage));
        if matches!(before, Pending | RevisionRequested) && matches!(task.status, Working | Completed) {
            self.judge_start(task, spec, tasks, coverage);
            if spec["repeatable"] == true {
                coverage.note_if(self.was_cut_off(task), "command: repeated by itself");
                self.forget_command_of(task);
            }
        }
        if before == Completed || (task.item.is_some() && matches!(task.status, Completed | Canceled)) {
            self.reopened.insert((task.run.clone(), stage.clone()));
        }
        match task.status {
            Blocked if task.item.is_none() => self.blocked.push((id.clone(), before)),
            Completed if task.is_fan_out && before == Working => judge_list(task, spec, tasks, coverage),
            Completed if !(matches!(before, Pending | RevisionRequested) && task.is_fan_out) => {
                self.bump(task)
            }
            Canceled => {
                coverage.note_if(entry.description.contains("no longer has it"), "list: item left out")
            }

            _ => {}
        }
        if before == InputRequired && !task.is_for_member {
            let is_persons = matches!(step.request(), Some(Request::Command { .. }));
            require!(
                is_persons || task.status != Working,
                "a person decides on a command that was cut off",
                "{id}"
            );
            if task.status == Working {
                coverage.note_if(entry.description.contains("run again"), "command: repeated by a person");
                self.forget_command_of(task);
            }
        }
    }

    fn begin_run(&mut self, run: &str, team: &Value, earlier: Option<String>) {
        let resumed = earlier.map(|old| self.by_run[&old].clone());
        self.by_run.insert(run.to_owned(), resumed.unwrap_or_else(|| graph_of(team, run)));
    }

    fn bump(&mut self, task: &Task) {
        let graph = self.by_run.get_mut(&task.run).expect("it has begun");
        *graph.versions.entry(task.stage.clone().expect("it is a stage")).or_default() += 1;
    }

    fn judge_start(&mut self, task: &Task, spec: &Value, tasks: &Tasks, coverage: &mut Coverage) {
        let (graph, stage) =
            (self.by_run.get_mut(&task.run).expect("it has begun"), task.stage.clone().expect("it is one"));
        for earlier in &graph.earlier[&stage] {
            let status = whole(tasks, &task.run, earlier).status;
            require!(
                status == Completed,
                "no stage starts before what it depends on has passed its gates",
                "{} needs {earlier}",
                task.id
            );
        }
        let versions =
            graph.earlier[&stage].iter().map(|it| (it.clone(), graph.versions.get(it).copied().unwrap_or(0)));
        graph.built_on.insert(stage.clone(), versions.collect());
        let is_other =
            |other: &Task| other.status == Working && other.stage.is_some() && other.stage != task.stage;
        coverage.note_if(tasks.of(&task.run).any(is_other), "stage: beside another");
        coverage.note_if(spec["depends_on"].as_array().is_some_and(|it| it.len() > 1), "stage: joins");
        if task.status == Completed && !task.is_waived {
            coverage.note("stage: skipped");
            let holds = spec["when"].is_null() || value_of(&spec["when"], tasks, &task.run) != false;
            require!(!holds, "only a false condition skips a stage", "{}", task.id);
        }
    }

    fn judge_redoing(&self, task: &Task, before: TaskStatus, step: &Step<'_>, coverage: &mut Coverage) {
        let (graph, stage) = (&self.by_run[&task.run], task.stage.as_ref().expect("it is a stage"));
        let is_reopened = |stage: &String| self.reopened.contains(&(task.run.clone(), stage.clone()));
        let is_resumed = step.log().any(|entry| entry.kind == "run_started");
        require!(
            is_resumed || step.reopens_work() || graph.earlier[stage].iter().any(is_reopened),
            "only what was built on redone work is redone",
            "{} was {before}",
            task.id
        );
        coverage.note_if(matches!(before, Working | InReview), "stage: stopped to be redone");
        let is_aside = |(other, earlier): (&String, &BTreeSet<String>)| {
            graph.versions.contains_key(other) && !is_reopened(other) && !earlier.iter().any(is_reopened)
        };
        coverage.note_if(graph.earlier.iter().any(is_aside), "stage: left standing");
    }

    fn require_nothing_stale(&self, run: &str) {
        let graph = &self.by_run[run];
        for (stage, built_on) in &graph.built_on {
            let stale = built_on
                .iter()
                .find(|(earlier, version)| graph.versions.get(*earlier).unwrap_or(&0) != *version);
            require!(
                stale.is_none(),
                "all that was built on redone work is redone",
                "{stage} of {run} has {stale:?}"
            );
        }
    }

    fn work_of(&self, task: &Task) -> Work {
        let item =
            task.item.as_ref().map(|item| format!("{:?} {}", item.position, item.value)).unwrap_or_default();
        (self.by_run[&task.run].first_run.clone(), task.stage.clone().expect("it is a stage"), item)
    }

    fn was_cut_off(&self, task: &Task) -> bool {
        self.unreported.values().any(|(other, _)| *other == self.work_of(task))
    }

    /// It is repeatable, or someone has said what became of it.
    fn forget_command_of(&mut self, task: &Task) {
        let work = self.work_of(task);
        self.unreported.retain(|_, (other, id)| *other != work && *id != task.id);
    }

    pub fn watch(&mut self, step: &Step<'_>, tasks: &mut Tasks, coverage: &mut Coverage) {
        for (id, before) in std::mem::take(&mut self.blocked) {
            self.judge_redoing(&tasks.by_id[&id], before, step, coverage);
        }
        // A new list may have put an item in another place.
        for (check, (_, id)) in self.unreported.clone() {
            let task = &tasks.by_id[&id];
            if task.status != Canceled {
                self.unreported.insert(check, (self.work_of(task), id));
            }
        }
        for effect in &step.outcome.effects {
            match effect {
                Effect::Check { id, task, command, given: Some(_), .. } => {
                    require!(command == &["./do"], "no value is part of a command line", "{command:?}");
                    self.judge_command(id, tasks.get(task), coverage);
                }
                Effect::CancelCheck { id, .. } => {
                    tasks.by_id.values_mut().for_each(|task| _ = task.command.take_if(|it| it == id));
                }
                _ => {}
            }
        }
    }

    fn judge_command(&mut self, check: &str, task: &mut Task, coverage: &mut Coverage) {
        coverage.note("command: started");
        require!(
            !self.was_cut_off(task),
            "a command that was cut off is not repeated unasked",
            "{}",
            task.id
        );
        self.unreported.insert(check.to_owned(), (self.work_of(task), task.id.clone()));
        task.command = Some(check.to_owned());
    }
}

fn judge_list(task: &Task, spec: &Value, tasks: &Tasks, coverage: &mut Coverage) {
    let failed = items(tasks, task).filter(|item| item.status == Failed).count() as u64;
    let is_over = items(tasks, task).all(|item| item.status.has_ended());
    require!(
        is_over && failed <= spec["max_failures"].as_u64().unwrap_or(0),
        "a list is whole, but for max_failures",
        "{}",
        task.id
    );
    coverage.note(match (items(tasks, task).count(), failed) {
        (0, _) => "list: empty",
        (_, 0) => "list: complete",
        _ => "list: gone on without some",
    });
}
