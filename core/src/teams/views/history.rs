//! What members were told and did.

use super::fields::{no_such, required_run};
use crate::base::ids::RunId;
use crate::base::refusal::Result;
use crate::protocol::view;
use crate::teams::context::World;
use crate::teams::prompts;
use crate::teams::recording::{Viewer, attempts_at};
use crate::teams::runs::Run;
use crate::teams::tasks::Task;

pub(crate) fn view_attempts(world: &World<'_>, id: &str) -> Result<view::Attempts> {
    let (run, task) = find(world, id)?;
    attempts_at(world, Viewer::Anyone, &run, task.as_ref())
}

pub(crate) fn view_attempts_in_words(world: &World<'_>, id: &str) -> Result<String> {
    let (run, task) = find(world, id)?;
    let attempts = attempts_at(world, Viewer::Anyone, &run, task.as_ref())?;
    Ok(prompts::attempts_text(world, &run, task.as_ref(), &attempts))
}

fn find(world: &World<'_>, id: &str) -> Result<(Run, Option<Task>)> {
    let task = world.load_named_task(id)?;
    if task.is_none() && RunId::parse(id).is_none() {
        return Err(no_such("task", id));
    }
    Ok((required_run(world, id)?, task))
}
