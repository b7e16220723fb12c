//! Judges an update that asks for a wait.

use super::parties::require_own_attempt;
use crate::base::limits::WAIT_SECONDS;
use crate::base::refusal::{Result, refuse};
use crate::feature::tools::required;
use crate::protocol::teams::tasks::UpdateTask;
use crate::teams::callers::Caller;
use crate::teams::context::World;
use crate::teams::tasks::{Party, Status, Task};

/// The seconds that the task is to wait, if any.
pub(super) fn declared_wait(
    world: &World<'_>,
    caller: &Caller<'_>,
    task: &Task,
    command: &UpdateTask,
) -> Result<Option<u64>> {
    let Some(seconds) = command.wait_seconds else { return Ok(None) };
    if let Some(status) = command.status.filter(|status| *status != Status::Working) {
        refuse!(
            Invalid,
            "To set {} to {status}, leave wait_seconds out. To wait, leave status out.",
            task.id
        );
    }
    if task.status != Status::Working || !caller.is(Party::Assignee, task) {
        refuse!(Conflict, "Only a task that you are working on can wait. Leave wait_seconds out.");
    }
    require_own_attempt(world, caller, task)?;
    if seconds > WAIT_SECONDS {
        refuse!(Limit, "wait_seconds is at most {WAIT_SECONDS}, which is 90 days.");
    }
    required(command.message.as_ref(), "message", "what the task waits for")?;
    Ok(Some(seconds))
}
