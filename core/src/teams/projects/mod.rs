//! A run's work in a git repository. Each task has a worktree, and its work reaches the run's branch by
//! these steps:
//!
//! ```text
//! commit → merge with the branch → verify, in a clean checkout → approver → move the branch
//! ```
//!
//! One task at a time is merged and verified, and none holds the branch while it waits for its approver. If
//! the branch has moved by then, the work is merged and verified again.
//!
//! Reports are only recorded. [`drive`] then asks for whatever is next, so a restart needs no rules of its own.

mod closing;
mod merging;
mod opening;
mod operations;
mod preparing;
mod reactions;
mod reports;
mod shipping;
mod verdicts;

pub(crate) use closing::{close_ended_runs, discard_records};
pub(crate) use merging::{drive, require_not_landing};
pub(crate) use opening::{add_branch, carry_over_branch, has_its_project};
pub(crate) use preparing::{can_have_turns, make_ready, make_ready_for_command};
pub(crate) use reactions::{halt_checks, keep_repository_in_step, restart_operations};
pub(crate) use reports::{end_git, end_project_check, fire_timer};
pub(crate) use shipping::ship;

use crate::base::ids::RunId;
use crate::teams::branches::Place;
use crate::teams::config::Project;
use crate::teams::context::World;

/// The project of a run that [can move](World::can_move).
fn project_of<'a>(world: &World<'a>, run: RunId) -> &'a Project {
    world.team_of(run).project(&world.branches[&run].project).expect("a run without its project stands still")
}

/// Whether a turn runs in this worktree.
fn is_in_use(world: &World<'_>, place: Place) -> bool {
    let mut turns = world.sessions.by().running_in_run.iter(&place.run);
    turns.any(|id| world.place_of(place.run, &world.sessions[id].job) == Some(place))
}
