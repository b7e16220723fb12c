//! A run's branch, and diffs.

use super::fields::{no_such, required_run};
use crate::base::ids::TaskId;
use crate::base::refusal::Result;
use crate::protocol::view;
use crate::teams::branches::Lane;
use crate::teams::context::World;
use crate::teams::prompts::hand_over;
use crate::teams::runs::Run;

pub(super) fn branch_view(world: &World<'_>, run: &Run) -> Result<Option<view::Branch>> {
    Ok(world.load_branch(run.id)?.map(|branch| view::Branch {
        project: branch.project.to_string(),
        name: branch.name(),
        base: branch.head.as_ref().map(|head| head.base.clone()),
        files_changed: branch.changes.files_changed,
        hand_over: hand_over::hand_over(run, &branch),
        is_shipping: branch.closed.is_some() && world.operations.get(&Lane::Branch(run.id)).is_some(),
        shipment: branch.shipment,
    }))
}

pub(crate) fn view_diff(world: &World<'_>, id: &str) -> Result<view::Diff> {
    if TaskId::parse(id).is_none() {
        return world.required_diff(required_run(world, id)?.id, None);
    }
    let task = world.load_named_task(id)?.ok_or_else(|| no_such("task", id))?;
    world.required_diff(task.run, Some(task.id))
}
