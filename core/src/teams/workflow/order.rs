//! What a task builds on and what is built on it. All order among tasks comes from their dependencies.

use std::collections::BTreeSet;

use crate::base::graph;
use crate::base::ids::{RunId, TaskId};
use crate::teams::tasks::{Task, Tasks};

/// A run's stages, each after those that it depends on.
pub(crate) fn stages_in_order(tasks: &Tasks, run: RunId) -> Vec<TaskId> {
    in_order(tasks, &tasks.by().stage.iter(&run).copied().collect())
}

/// The stages that this one depends on, directly or through others.
pub(super) fn earlier_stages(tasks: &Tasks, id: TaskId) -> Vec<TaskId> {
    stages_reached(tasks, id, |task| task.depends_on.clone())
}

/// The stages that depend on this one, directly or through others.
pub(crate) fn later_stages(tasks: &Tasks, id: TaskId) -> Vec<TaskId> {
    stages_reached(tasks, id, |task| tasks.by().dependents.all(&task.id))
}

/// The tasks whose results this one is given. A stage needs more than the last one's word: what to ship is in
/// the build, not the review.
pub(crate) fn inputs_of(tasks: &Tasks, task: &Task) -> Vec<TaskId> {
    if task.stage.is_some() { earlier_stages(tasks, task.id) } else { task.depends_on.clone() }
}

/// Whether a task builds on one whose answer may still come.
pub(crate) fn awaits_input(tasks: &Tasks, id: TaskId) -> bool {
    let task = &tasks[&id];
    tasks.by().awaiting_words.iter(&task.run).any(|other| task.depends_on.contains(other))
}

/// A cycle among these tasks, with its first task repeated at the end.
pub(super) fn find_cycle(tasks: &Tasks, ids: &[TaskId]) -> Option<Vec<TaskId>> {
    graph::find_cycle(ids.iter().copied().collect(), |id| &tasks[&id].depends_on)
}

/// A task that is no stage reaches none. An item reaches those that its stage does.
fn stages_reached(tasks: &Tasks, from: TaskId, neighbours: impl Fn(&Task) -> Vec<TaskId>) -> Vec<TaskId> {
    let is_stage = |id: &TaskId| tasks.get(id).is_some_and(|task| task.stage.is_some());
    let next = |id: TaskId| neighbours(&tasks[&id]).into_iter().filter(is_stage);
    if is_stage(&from) { in_order(tasks, &graph::reached(tasks[&from].node(), next)) } else { Vec::new() }
}

fn in_order(tasks: &Tasks, ids: &BTreeSet<TaskId>) -> Vec<TaskId> {
    graph::in_order(ids, |id| &tasks[&id].depends_on)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::name::Name;
    use crate::base::time::Timestamp;
    use crate::teams::staffing::direct;
    use crate::teams::terms::Author;

    const RUN: RunId = RunId(1);

    /// Each is an id, whether it is a stage, and what it depends on.
    fn tasks(graph: &[(u64, bool, &[u64])]) -> Tasks {
        let mut tasks = Tasks::default();
        for (id, is_stage, depends_on) in graph {
            let route = direct(&Name::new("member"));
            let draft = Task::draft((TaskId(*id), RUN), "".into(), route, Author::Engine, Timestamp(0));
            let stage = is_stage.then(|| Name::new("stage"));
            drop(tasks.add(Task { stage, depends_on: ids(depends_on), ..draft }));
        }
        tasks
    }

    fn ids(numbers: &[u64]) -> Vec<TaskId> {
        numbers.iter().copied().map(TaskId).collect()
    }

    #[test]
    fn stages_follow_their_dependencies_whatever_their_ids() {
        let tasks = tasks(&[(1, true, &[3]), (2, true, &[4]), (3, true, &[2]), (4, true, &[])]);
        assert_eq!(stages_in_order(&tasks, RUN), ids(&[4, 2, 3, 1]));
        assert_eq!(earlier_stages(&tasks, TaskId(1)), ids(&[4, 2, 3]));
        assert_eq!(later_stages(&tasks, TaskId(2)), ids(&[3, 1]));
    }

    #[test]
    fn a_stage_on_another_branch_is_neither_earlier_nor_later() {
        let tasks =
            tasks(&[(1, true, &[]), (2, true, &[1]), (3, true, &[1]), (4, true, &[2, 3]), (5, false, &[2])]);
        assert_eq!(earlier_stages(&tasks, TaskId(3)), ids(&[1]));
        assert_eq!(later_stages(&tasks, TaskId(2)), ids(&[4]));
        assert_eq!(earlier_stages(&tasks, TaskId(4)), ids(&[1, 2, 3]));
        assert_eq!(inputs_of(&tasks, &tasks[&TaskId(5)]), ids(&[2]));
    }
}
