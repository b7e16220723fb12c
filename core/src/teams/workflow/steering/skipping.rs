//! Goes on without a task. It is marked here, and skipped when its turn comes, so what follows still waits for
//! all that came before it.

use super::{built_on, require_wanted, revive, set_going, whole_of};
use crate::base::ids::TaskId;
use crate::base::refusal::{Result, refuse};
use crate::teams::context::{World, WritesTasks};
use crate::teams::tasks::{Edit, Status, Task, Transition};

pub(crate) fn require_skippable(world: &World<'_>, task: &Task) -> Result<()> {
    require_wanted(world, task)?;
    let name = task.id_and_name();
    if task.flow.is_waived || task.flow.is_skipped {
        refuse!(Conflict, "{name} is already skipped.");
    }
    if task.status == Status::Completed {
        refuse!(
            Conflict,
            "{name} is completed, so there is nothing to skip. /team redo {} has it done again.",
            task.id
        );
    }
    if whole_of(world, task)?.is_some_and(|whole| whole.status == Status::Completed) {
        refuse!(Conflict, "The stage of {name} has already gone on without it.");
    }
    Ok(())
}

pub(crate) fn skip<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) {
    let why = &format!("a person has skipped {id}");
    cx.edit_task(id, Edit::Flow(&|flow| flow.is_waived = true));
    cx.log_task(id, "task_skipped", "A person chose to go on without it");
    if cx.task(id).status != Status::Blocked {
        cx.move_task(id, Transition::Reopen { why });
    }
    let later = built_on(&cx.tasks, id);
    revive(cx, later, why);
    set_going(cx, id, why);
}
