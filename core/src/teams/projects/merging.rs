//! Asks for the next step of each piece of work on its way to the branch.

use std::path::Path;

use super::operations::{ask_git, begin_try};
use super::{is_in_use, project_of};
use crate::base::ids::{RunId, TaskId};
use crate::base::refusal::{Result, refuse};
use crate::base::text::one_line;
use crate::protocol::git::GitStep;
use crate::teams::branches::{Lane, Operation, Place, Stage, Trial, Work};
use crate::teams::config::Verify;
use crate::teams::context::{World, WritesBranches, WritesTasks};
use crate::teams::tasks::{Transition, Waiting};
use crate::teams::workflow;

const SUBJECT_CHARS: usize = 72;

/// For a run that can move.
pub(crate) fn drive<'a>(cx: &mut (impl WritesBranches<'a> + WritesTasks<'a>), run: RunId) {
    let Some(branch) = cx.branches.get(&run) else { return };
    let lane = Lane::Branch(run);
    if branch.head.is_none() {
        let open = GitStep::Open { base: project_of(cx, run).base.clone(), resumes: branch.resumes.clone() };
        if cx.operations.get(&lane).is_none() {
            ask_git(cx, lane, None, open);
        }
        return;
    }
    for id in cx.worktrees.by().to_commit.all(&run) {
        commit_if_due(cx, Place::of_task(run, id), id);
    }
    while cx.operations.get(&lane).is_none()
        && let Some(id) = cx.branches[&run].merging.or_else(|| admit_next(cx, run))
    {
        take_step(cx, Place::of_task(run, id), id);
    }
}

/// A member may go on writing after it has handed in, and so may an approver who sent the work back.
fn commit_if_due<'a>(cx: &mut impl WritesBranches<'a>, place: Place, id: TaskId) {
    if cx.operations.get(&Lane::Worktree(place)).is_none() && !is_in_use(cx, place) {
        let step = GitStep::Commit {
            worktree: place.name(),
            tip: cx.branches[&place.run].opened().tip.clone(),
            from: cx.worktrees[&place].commit.clone(),
            message: commit_message(cx, id),
            furnishing: project_of(cx, place.run).furnishing.clone(),
        };
        ask_git(cx, Lane::Worktree(place), Some(id), step);
    }
}

fn commit_message(world: &World<'_>, id: TaskId) -> String {
    let task = world.task(id);
    let first_line = task.description.trim().lines().next().unwrap_or_default();
    let subject = one_line(&first_line.replace(char::is_control, " "), SUBJECT_CHARS);
    format!("{subject}\n\nBy {} in run {}, as task {id}.", task.doer(), task.run)
}

/// Gives the branch to the next task. Approved work goes first, while its trial still holds.
fn admit_next<'a>(cx: &mut impl WritesBranches<'a>, run: RunId) -> Option<TaskId> {
    let is_ready = |id: &TaskId| !cx.worktrees[&Place::of_task(run, *id)].awaits_commit;
    let id =
        cx.tasks.by().cleared.iter(&run).chain(cx.tasks.by().merging.iter(&run)).copied().find(is_ready)?;
    let (place, tip) = (Place::of_task(run, id), &cx.branches[&run].opened().tip);
    let holds = |trial: &Trial| trial.stage == Stage::Passed && (trial.tip == *tip || !trial.moves_branch());
    if !cx.worktrees[&place].trial.as_ref().is_some_and(holds) {
        cx.worktrees_mut().drop_trial(place);
    }
    cx.branches_mut().set_merging(run, Some(id));
    Some(id)
}

fn is_cleared(world: &World<'_>, id: TaskId) -> bool {
    world.task(id).waiting == Some(Waiting::Merge { is_cleared: true })
}

fn take_step<'a>(cx: &mut (impl WritesBranches<'a> + WritesTasks<'a>), place: Place, id: TaskId) {
    let Some(trial) = cx.worktrees[&place].trial.clone() else { return merge(cx, place, id) };
    let (lane, project) = (Lane::Branch(place.run), project_of(cx, place.run));
    let of_project = project.verify.as_ref().filter(|_| trial.moves_branch());
    let of_gate = cx.gate_of(cx.task(id)).and_then(|gate| gate.verify.as_ref());
    let check_out = |commit| GitStep::Stage { commit, furnishing: project.furnishing.clone() };
    // Work that breaks `setup` would leave every later task without a worktree.
    let needs_setup = trial.moves_branch() && !project.furnishing.setup.is_empty();
    let needs_checkout = needs_setup || of_project.is_some() || of_gate.is_some();
    match (trial.stage.clone(), of_project, of_gate) {
        (Stage::Checkout, ..) if needs_checkout => ask_git(cx, lane, Some(id), check_out(trial.commit)),
        (Stage::Checkout, ..) | (Stage::GateVerify { .. }, _, None) => {
            cx.worktrees_mut().set_stage(place, Stage::Passed);
        }
        (Stage::CheckoutOnto { .. }, ..) => ask_git(cx, lane, Some(id), check_out(trial.onto)),
        (Stage::ProjectVerify { folder }, None, _) => {
            cx.worktrees_mut().set_stage(place, Stage::GateVerify { folder });
        }
        // The config has changed under it.
        (Stage::VerifyOnto { .. }, None, _) => cx.worktrees_mut().drop_trial(place),
        (Stage::ProjectVerify { folder } | Stage::VerifyOnto { folder, .. }, Some(verify), _)
        | (Stage::GateVerify { folder }, _, Some(verify)) => check(cx, lane, id, verify, &folder),
        (Stage::Passed, ..) if !is_cleared(cx, id) => workflow::pass_merge(cx, id),
        (Stage::Passed, ..) if !trial.moves_branch() => {
            cx.worktrees_mut().note_landing(place);
            cx.move_task(id, Transition::Complete { why: "it passed its gates, and changed no file" });
        }
        (Stage::Passed, ..) => {
            let base_commit = cx.branches[&place.run].opened().base_commit.clone();
            ask_git(
                cx,
                lane,
                Some(id),
                GitStep::Advance { onto: trial.onto, commit: trial.commit, base_commit },
            );
        }
    }
}

fn merge<'a>(cx: &mut impl WritesBranches<'a>, place: Place, id: TaskId) {
    let (tip, worktree) = (cx.branches[&place.run].opened().tip.clone(), &cx.worktrees[&place]);
    match worktree.commit.clone().filter(|_| worktree.has_handed_in_files) {
        Some(commit) => {
            let step = GitStep::Merge { commit, tip, message: commit_message(cx, id) };
            ask_git(cx, Lane::Branch(place.run), Some(id), step);
        }
        // Its author has no tools, and so changed no file.
        None => {
            let trial =
                Trial { onto: tip.clone(), commit: tip.clone(), tip, stage: Stage::Checkout, tested: None };
            cx.worktrees_mut().begin_trial(place, trial, None);
        }
    }
}

fn check<'a>(cx: &mut impl WritesBranches<'a>, lane: Lane, id: TaskId, verify: &Verify, folder: &str) {
    let within = |cwd: &String| Path::new(folder).join(cwd).to_string_lossy().into_owned();
    let cwd = verify.cwd.as_ref().map_or_else(|| folder.to_owned(), within);
    let work = Work::Check { command: verify.command.clone(), cwd, timeout_ms: verify.timeout_ms };
    begin_try(cx, Operation::new(lane, Some(id), work));
}

/// A task cannot be taken back in the moment when the branch moves to it.
pub(crate) fn require_not_landing(world: &World<'_>, id: TaskId) -> Result<()> {
    let operation = world.operations.get(&Lane::Branch(world.task(id).run));
    if operation.is_some_and(|operation| operation.task == Some(id) && operation.is_moving_branch()) {
        refuse!(
            Conflict,
            "{id} has passed, and is being put on the run's branch. Look at it again in a moment."
        );
    }
    Ok(())
}
