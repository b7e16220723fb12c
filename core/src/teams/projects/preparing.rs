//! Makes a worktree ready just before the turn that needs it, so that it has the branch as it stands.

use super::operations::{ask_git, drop_operation};
use super::{is_in_use, project_of};
use crate::base::ids::{RunId, TaskId};
use crate::protocol::git::GitStep;
use crate::teams::branches::{Lane, Place};
use crate::teams::config::Member;
use crate::teams::context::{World, WritesBranches};
use crate::teams::terms::Job;

/// Whether a member can be woken for this job now. If not, what it waits for has been asked for.
pub(crate) fn make_ready<'a>(cx: &mut impl WritesBranches<'a>, member: &Member, job: &Job) -> bool {
    let Some(place) = cx.place_of(cx.duties[job].run, job) else { return true };
    if member.is_bare() {
        if matches!(job, Job::Work(_)) {
            drop_operation(cx, Lane::Worktree(place));
            cx.worktrees_mut().mark_stale(place);
        }
        return true;
    }
    prepare(cx, place, false)
}

/// The same, for a stage's command. It starts from the branch, and not from what an earlier try left.
pub(crate) fn make_ready_for_command<'a>(cx: &mut impl WritesBranches<'a>, id: TaskId) -> bool {
    let (run, will_run) = (cx.task(id).run, cx.task(id).flow.last_try.is_none());
    cx.branches.get(&run).is_none()
        || (can_have_turns(cx, run) && prepare(cx, Place::of_task(run, id), will_run))
}

fn prepare<'a>(cx: &mut impl WritesBranches<'a>, place: Place, afresh: bool) -> bool {
    if cx.operations.get(&Lane::Worktree(place)).is_some() {
        return false;
    }
    let (tip, worktree) = (cx.branches[&place.run].opened().tip.clone(), cx.worktrees.get(&place));
    let is_ready = match worktree.and_then(|worktree| worktree.ready_at.as_ref()) {
        Some(at) => place.task.is_some() || *at == tip || is_in_use(cx, place),
        None => false,
    };
    if !is_ready {
        let (from, landed) = worktree.map(|it| (it.commit.clone(), it.landed.clone())).unwrap_or_default();
        let furnishing = project_of(cx, place.run).furnishing.clone();
        let step = GitStep::Prepare {
            worktree: place.name(),
            tip,
            from: from.filter(|_| !afresh),
            landed,
            afresh,
            furnishing,
        };
        ask_git(cx, Lane::Worktree(place), place.task, step);
    }
    is_ready
}

/// False until a run has its branch, and while git cannot make its worktrees. Its members are free for other
/// runs meanwhile.
pub(crate) fn can_have_turns(world: &World<'_>, run: RunId) -> bool {
    let mut blocked = world.operations.by().blocked.iter(&run).map(|lane| world.operations[lane].step());
    world.branches.get(&run).is_none_or(|branch| branch.head.is_some())
        && !blocked.any(|step| matches!(step, Some(GitStep::Prepare { .. })))
}
