//! The values that a stage's formulas read.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::order::earlier_stages;
use crate::teams::config::{Formula, Scope};
use crate::teams::context::World;
use crate::teams::tasks::{Kind, Status, Task};

/// The goal, the inputs, its item, and those of the earlier stages that the formula names.
pub(super) fn scope_for(world: &World<'_>, task: &Task, formula: &Formula) -> Scope {
    scope_with(world, task, formula, earlier_values(world, task, formula, None))
}

/// A stage's instructions, and the values for them. Their author need not have foreseen that a person would skip
/// an earlier stage, so where they have no default for its output, that is left blank.
pub(super) struct Filling<'t> {
    template: &'t Formula,
    scope: Scope,
    with_blanks: Option<Scope>,
}

impl<'t> Filling<'t> {
    pub fn new(world: &World<'_>, task: &Task, template: &'t Formula) -> Self {
        let with_blanks =
            || scope_with(world, task, template, earlier_values(world, task, template, Some("")));
        let with_blanks = world.tasks.by().waived.any(&task.run).then(with_blanks);
        Self { template, scope: scope_for(world, task, template), with_blanks }
    }

    pub fn render(&self, item: Option<&Value>) -> Result<String, String> {
        let render = |scope: &Scope| {
            self.template.render(&item.iter().fold(scope.clone(), |it, item| it.with("item", item)))
        };
        render(&self.scope).or_else(|why| self.with_blanks.as_ref().map_or(Err(why), render))
    }
}

/// The same, and the task's own output.
pub(super) fn own_scope(world: &World<'_>, task: &Task, formula: &Formula) -> Scope {
    let (mut stages, output) = (earlier_values(world, task, formula, None), own_output(task));
    stages.extend(
        task.stage.iter().map(|name| (name.to_string(), json!({ "output": output, "skipped": false }))),
    );
    scope_with(world, task, formula, stages).with("output", &output)
}

fn scope_with(world: &World<'_>, task: &Task, formula: &Formula, stages: Map<String, Value>) -> Scope {
    let run = &world.runs[&task.run];
    let inputs = world.team_of(run.id).with_defaults(&run.inputs);
    let inputs =
        BTreeMap::from_iter(inputs.filter(|(name, _)| formula.paths_in("inputs", name).next().is_some()));
    let scope = Scope::default().with("goal", &run.goal).with("inputs", &inputs).with("stages", &stages);
    task.flow.item.iter().fold(scope, |scope, item| scope.with("item", &item.value))
}

fn earlier_values(
    world: &World<'_>,
    task: &Task,
    formula: &Formula,
    blank: Option<&str>,
) -> Map<String, Value> {
    let value_of = |earlier: &Task| {
        // The config's spelling, should that have changed its letter case.
        let name = world.stage_of(earlier).map(|stage| &stage.name).or(earlier.stage.as_ref())?.to_string();
        let paths = Vec::from_iter(formula.paths_in("stages", &name));
        paths.first()?;
        let has_output = !earlier.flow.is_skipped && !earlier.flow.is_output_lost;
        let value =
            if has_output { of_completed(world, earlier) } else { without_output(earlier, &paths, blank) };
        Some((name, value))
    };
    earlier_stages(&world.tasks, task.id).into_iter().filter_map(|id| value_of(world.task(id))).collect()
}

fn of_completed(world: &World<'_>, stage: &Task) -> Value {
    let mut value = json!({ "output": output_of(world, stage), "skipped": false });
    if stage.flow.kind == Kind::FanOut {
        let entry = |item: &Task, key: &str, of: Value| json!({ "item": item.flow.item.as_ref().map(|it| &it.value), key: of });
        let failed = world.tasks.items_in(stage.id, Status::Failed);
        value["items"] =
            world.tasks.done_items(stage.id).map(|item| entry(item, "output", own_output(item))).collect();
        value["failed"] = failed.map(|item| entry(item, "cause", json!(item.failure))).collect();
    }
    value
}

/// `default` helps only if all before the last key of a path is there.
fn without_output(stage: &Task, paths: &[&[String]], blank: Option<&str>) -> Value {
    let paths = Vec::from_iter(paths.iter().copied().filter(|path| !path.is_empty()));
    let mut value = hollow(&paths, blank.filter(|_| stage.flow.is_waived));
    value.insert("skipped".to_owned(), stage.flow.is_skipped.into());
    value.into()
}

/// Empty objects along these paths, up to where the first of them ends. With a `blank`, that is at each end.
fn hollow(paths: &[&[String]], blank: Option<&str>) -> Map<String, Value> {
    let entry = |key: &String| {
        let below = Vec::from_iter(paths.iter().filter(|path| path[0] == *key).map(|path| &path[1..]));
        let (ended, deeper): (Vec<_>, Vec<_>) = below.into_iter().partition(|path| path.is_empty());
        match blank {
            None if !ended.is_empty() => None,
            Some(blank) if deeper.is_empty() => Some((key.clone(), blank.into())),
            _ => Some((key.clone(), hollow(&deeper, blank).into())),
        }
    };
    BTreeSet::from_iter(paths.iter().map(|path| &path[0])).into_iter().filter_map(entry).collect()
}

/// That of a stage with `for_each` is a list, of its completed items' outputs.
pub(super) fn output_of(world: &World<'_>, stage: &Task) -> Value {
    match stage.flow.kind {
        Kind::FanOut => world.tasks.done_items(stage.id).map(own_output).collect(),
        Kind::Member | Kind::Command => own_output(stage),
    }
}

fn own_output(task: &Task) -> Value {
    if task.flow.is_output_lost {
        return Value::Null;
    }
    let note = task.message.as_deref().filter(|_| task.is_for_member());
    let text = task.result.as_deref().or(note).unwrap_or_default();
    task.flow.is_structured.then(|| serde_json::from_str(text).ok()).flatten().unwrap_or_else(|| text.into())
}
