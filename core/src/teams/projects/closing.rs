//! What becomes of an ended run's worktrees, and later of their records.

use super::operations::ask_git;
use crate::base::ids::{RunId, TaskId};
use crate::base::refusal::Result;
use crate::protocol::DeliverableKind;
use crate::protocol::git::{Closed, GitStep, Leaving};
use crate::store::storage::Change;
use crate::store::table::Row;
use crate::teams::branches::{Branch, DIFF_KIND, Lane, Place, Worktree};
use crate::teams::context::{Event, World, WritesBranches};
use crate::teams::runs::Run;
use crate::teams::tasks::Status;

/// The worktrees go once nothing can be writing in them.
pub(crate) fn close_ended_runs<'a>(cx: &mut impl WritesBranches<'a>) {
    for run in cx.touched_runs() {
        let is_due = !cx.runs.is_working(run) && cx.has_worktrees(run);
        if is_due && !cx.sessions.by().running_in_run.any(&run) && !cx.operations.by().run.any(&run) {
            let worktrees = cx.worktrees.of_run(run).map(|worktree| leaving(cx, worktree)).collect();
            let tip = cx.branches[&run].head.as_ref().map(|head| head.tip.clone());
            ask_git(cx, Lane::Branch(run), None, GitStep::Close { tip, worktrees });
        }
    }
}

fn leaving(world: &World<'_>, Worktree { place, landed, .. }: &Worktree) -> Leaving {
    let handed_in = place.task.into_iter().flat_map(|id| &world.task(id).deliverables);
    let files = handed_in.filter(|item| item.kind == DeliverableKind::File);
    let deliverables = files.map(|item| item.location.to_string()).collect();
    Leaving { worktree: place.name(), landed: landed.clone(), deliverables }
}

pub(super) fn hand_over<'a>(cx: &mut impl WritesBranches<'a>, run: RunId, closed: Closed) {
    cx.worktrees_mut().note_kept(run, &closed.kept);
    let merged = cx.worktrees.of_run(run).filter(|it| it.has_moved_branch).filter_map(|it| it.place.task);
    let unfinished = merged.filter(|id| cx.task(*id).status != Status::Completed).collect();
    cx.branches_mut().close(run, closed, unfinished);
    cx.announce(Event::HandedOver(run));
}

/// The changes that delete what an ended run has stored of its repository.
pub(crate) fn discard_records(world: &World<'_>, run: &Run) -> Result<Vec<Change>> {
    if world.load_branch(run.id)?.is_none() {
        return Ok(Vec::new());
    }
    let of_task =
        |id: TaskId| [(Worktree::KIND, Place::of_task(run.id, id).to_string()), (DIFF_KIND, id.into())];
    let of_tasks = world.task_ids(run, &Status::ALL, TaskId(0)).flat_map(of_task);
    let records = of_tasks.chain([Branch::KIND, DIFF_KIND].map(|kind| (kind, run.id.to_string())));
    Ok(records.map(|(kind, key)| Change::Discard { kind: kind.to_owned(), key }).collect())
}
