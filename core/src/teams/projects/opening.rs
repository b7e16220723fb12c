//! Gives a new run its branch.

use std::collections::BTreeMap;

use crate::base::ids::{RunId, TaskId};
use crate::base::refusal::{Result, refuse};
use crate::store::storage::{Change, Record};
use crate::teams::branches::{Branch, DIFF_KIND, Place};
use crate::teams::config::{Project, Team};
use crate::teams::context::{World, WritesBranches};

pub(crate) fn add_branch<'a>(cx: &mut impl WritesBranches<'a>, run: RunId, project: &Project) {
    let branch = Branch::new(run, project, &cx.ledger().instance);
    cx.branches_mut().add(branch);
}

/// A resumed run's branch is cut from the old run's, and each task goes on from the work that was kept.
pub(crate) fn carry_over_branch<'a>(
    cx: &mut impl WritesBranches<'a>,
    team: &Team,
    (old, new): (RunId, RunId),
    new_ids: &BTreeMap<TaskId, TaskId>,
) -> Result<()> {
    let Some(branch) = cx.load_branch(old)? else { return Ok(()) };
    if branch.closed.is_none() {
        refuse!(Conflict, "Run {old} is still putting its work on branches. Try again once it has reported.");
    }
    let Some(project) = team.project(&branch.project) else {
        refuse!(
            Config,
            "Run {old} worked in project {}, which teams.{}.projects no longer lists.",
            branch.project,
            team.name
        );
    };
    // The others are taken up again.
    let unfinished = branch.unfinished.iter().copied().filter(|id| !new_ids.contains_key(id)).collect();
    let branch =
        Branch { unfinished, ..Branch::new(new, project, &cx.ledger().instance).going_on_from(&branch) };
    cx.branches_mut().add(branch);
    for (before, after) in new_ids {
        if let Some(worktree) = cx.load_worktree(Place::of_task(old, *before))? {
            cx.worktrees_mut().carry_over(&worktree, Place::of_task(new, *after));
        }
        // Copied, since the old run may be pruned first.
        if let Some(body) = cx.read_archive(DIFF_KIND, &before.to_string())? {
            let copy = Record { kind: DIFF_KIND.to_owned(), key: after.to_string(), body };
            cx.journal_mut().store([Change::Archive(copy)]);
        }
    }
    Ok(())
}

/// False if the run works in a project that its team no longer lists.
pub(crate) fn has_its_project(world: &World<'_>, team: &Team, run: RunId) -> bool {
    world.branches.get(&run).is_none_or(|branch| team.project(&branch.project).is_some())
}
