//! The values that a stage's formulas read.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::order::earlier_stages;
use crate::teams::config::{Formula, Scope};
use crate::teams::context::World;
use crate::teams::tasks::{Kind, Status, Task};

/// The goal, the inputs, its item, and those of the earlier stages that the formula names.
pub(super) fn scope_for(world: &World<'_>, task: &Task, formula: &Formula) -> Scope {
    scope_with(world, task, formula, earlier_values(world, task, formula))
}

/// The same, and the task's own output.
pub(super) fn own_scope(world: &World<'_>, task: &Task, formula: &Formula) -> Scope {
    let (mut stages, output) = (earlier_values(world, task, formula), own_output(task));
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

fn earlier_values(world: &World<'_>, task: &Task, formula: &Formula) -> Map<String, Value> {
    let value_of = |earlier: &Task| {
        // The config's spelling, should that have changed its letter case.
        let name = world.stage_of(earlier).map(|stage| &stage.name).or(earlier.stage.as_ref())?.to_string();
        let paths = Vec::from_iter(formula.paths_in("stages", &name));
        paths.first()?;
        let has_output = !earlier.flow.is_skipped && !earlier.flow.is_output_lost;
        let value = if has_output { of_completed(world, earlier) } else { without_output(earlier, &paths) };
        Some((name, value))
    };
    earlier_stages(&world.tasks, task.id).into_iter().filter_map(|id| value_of(world.task(id))).collect()
}

fn of_completed(world: &World<'_>, stage: &Task) -> Value {
    let mut value = json!({ "output": output_of(world, stage), "skipped": false });
    if stage.flow.kind == Kind::FanOut {
        let entries = |status, key: &str, of: fn(&Task) -> Value| {
            let entry =
                |item: &Task| json!({ "item": item.flow.item.as_ref().map(|it| &it.value), key: of(item) });
            Value::from_iter(world.tasks.items_in(stage.id, status).map(entry))
        };
        value["items"] = entries(Status::Completed, "output", own_output);
        value["failed"] = entries(Status::Failed, "cause", |item| json!(item.failure));
    }
    value
}

/// `default` helps only if all before the last key of a path is there.
fn without_output(stage: &Task, paths: &[&[String]]) -> Value {
    let mut value = hollow(&Vec::from_iter(paths.iter().copied().filter(|path| !path.is_empty())));
    value.insert("skipped".to_owned(), stage.flow.is_skipped.into());
    value.into()
}

/// Empty objects along these paths, up to where the first of them ends.
fn hollow(paths: &[&[String]]) -> Map<String, Value> {
    let entry = |key: &String| {
        let below = Vec::from_iter(paths.iter().filter(|path| path[0] == *key).map(|path| &path[1..]));
        below.iter().all(|path| !path.is_empty()).then(|| (key.clone(), hollow(&below).into()))
    };
    BTreeSet::from_iter(paths.iter().map(|path| &path[0])).into_iter().filter_map(entry).collect()
}

/// That of a stage with `for_each` is a list, of its completed items' outputs.
pub(super) fn output_of(world: &World<'_>, stage: &Task) -> Value {
    match stage.flow.kind {
        Kind::FanOut => world.tasks.items_in(stage.id, Status::Completed).map(own_output).collect(),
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
