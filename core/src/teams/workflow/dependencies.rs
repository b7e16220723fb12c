//! Reads `depends_on`, whose entries are ids or names, of tasks in the run or in the same batch.

use std::collections::BTreeMap;

use crate::base::ids::{RunId, TaskId};
use crate::base::reading::{entries_in, is_nothing};
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{fold, one_line, quoted, suggest};
use crate::protocol::teams::tasks::NewTask;
use crate::teams::tasks::{Status, Tasks};

/// The ids that a batch's tasks will get, by their folded names.
pub(crate) type Names = BTreeMap<String, TaskId>;

pub(super) fn batch_names(specs: &[NewTask], id_at: impl Fn(usize) -> TaskId) -> Result<Names> {
    let mut names = Names::new();
    for (index, name) in specs.iter().enumerate().filter_map(|(index, spec)| Some((index, spec.label()?))) {
        if names.insert(fold(name), id_at(index)).is_some() {
            refuse!(Invalid, "Two tasks are named {}. Give each its own name.", quoted(name));
        }
    }
    Ok(names)
}
/// One entry of `depends_on`. It may be several in one text, or a word for none.
pub(super) fn resolve_dependencies(
    tasks: &Tasks,
    run: RunId,
    wanted: &str,
    names: &Names,
) -> Result<Vec<TaskId>> {
    let unknown = |entry: &str| {
        let ids: Vec<_> = tasks.by().run.iter(&run).rev().take(20).map(TaskId::to_string).collect();
        let known = suggest(entry, names.keys().chain(&ids).map(String::as_str));
        refusal!(
            NotFound,
            "depends_on has {}, which is no task id in this run and no task's name. {known}",
            quoted(entry)
        )
    };
    match find_dependency(tasks, run, wanted, names)? {
        Some(id) => Ok(vec![id]),
        None if is_nothing(wanted) => Ok(Vec::new()),
        None if entries_in(wanted).nth(1).is_none() => Err(unknown(wanted)),
        None => entries_in(wanted)
            .map(|entry| find_dependency(tasks, run, entry, names)?.ok_or_else(|| unknown(entry)))
            .collect(),
    }
}

fn find_dependency(tasks: &Tasks, run: RunId, wanted: &str, names: &Names) -> Result<Option<TaskId>> {
    if let Some(id) = names.get(&fold(wanted)) {
        return Ok(Some(*id));
    }
    let by_id = TaskId::parse(wanted).and_then(|id| tasks.get(&id)).filter(|task| task.run == run);
    let task = match by_id {
        Some(task) => Some(task),
        None => tasks.named(run, wanted)?.map(|id| &tasks[&id]),
    };
    match task {
        Some(task) if task.status == Status::Canceled => {
            refuse!(
                Conflict,
                "{} ({}) was canceled, so nothing can depend on it.",
                task.id,
                one_line(&task.description, 60)
            )
        }
        task => Ok(task.map(|task| task.id)),
    }
}
