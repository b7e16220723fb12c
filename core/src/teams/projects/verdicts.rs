//! What a conflict or a failed check means: more work for the author, or news for the owner.

use super::project_of;
use crate::base::ids::TaskId;
use crate::base::text::{Text, list, one_line, tail};
use crate::protocol::CheckOutcome;
use crate::protocol::view::GateKind;
use crate::teams::branches::{Checked, Place, Stage, Tested, Trial};
use crate::teams::context::{Event, World, WritesBranches, WritesRuns, WritesTasks};
use crate::teams::tasks::Edit;
use crate::teams::workflow::{self, OUTPUT_TAIL_CHARS};

const QUOTED_CHARS: usize = 400;

pub(super) trait Judges<'a>: WritesBranches<'a> + WritesTasks<'a> + WritesRuns<'a> {}
impl<'a, T: WritesBranches<'a> + WritesTasks<'a> + WritesRuns<'a>> Judges<'a> for T {}

fn place_of(world: &World<'_>, id: TaskId) -> Place {
    Place::of_task(world.task(id).run, id)
}

fn trial_of(world: &World<'_>, id: TaskId) -> Trial {
    world.worktrees[&place_of(world, id)].trial.clone().expect("a check is part of a trial")
}

pub(super) fn judge_conflict<'a>(cx: &mut impl Judges<'a>, id: TaskId, files: &[String]) {
    let (files, reached) = (list(files), "work that has reached the run's branch");
    let feedback = match cx.task(id).is_for_member() {
        true => {
            format!("Your work conflicts with {reached}, in: {files}. Combine the two, and hand in again.")
        }
        false => format!("what its command changed conflicts with {reached}, in: {files}"),
    };
    workflow::note_verdict(cx, id, GateKind::Merge, false, &format!("It conflicts in: {files}"));
    workflow::send_back(cx, id, &feedback);
}

pub(super) fn judge_checkout<'a>(cx: &mut impl Judges<'a>, id: TaskId, folder: Text) {
    let place = place_of(cx, id);
    match (trial_of(cx, id).stage, &project_of(cx, place.run).verify) {
        (Stage::CheckoutOnto { failure }, None) => workflow::send_back(cx, id, &failure),
        (Stage::CheckoutOnto { failure }, Some(_)) => {
            cx.worktrees_mut().set_stage(place, Stage::VerifyOnto { failure, folder });
        }
        _ => cx.worktrees_mut().set_stage(place, Stage::ProjectVerify { folder }),
    }
}

pub(super) fn judge_failed_setup<'a>(cx: &mut impl Judges<'a>, id: TaskId, output: &str) {
    match trial_of(cx, id).stage {
        Stage::CheckoutOnto { failure } => blame_branch(cx, id, &failure, "setup", output),
        _ => {
            workflow::note_verdict(cx, id, GateKind::Verify, false, output);
            find_whose_fault(cx, id, "The project's setup command", output);
        }
    }
}

pub(super) fn judge_check<'a>(
    cx: &mut impl Judges<'a>,
    id: TaskId,
    command: &[String],
    (outcome, output): (CheckOutcome, &str),
) {
    let (place, Trial { stage, onto, commit, .. }) = (place_of(cx, id), trial_of(cx, id));
    let project = project_of(cx, place.run);
    let pass = |commit: String| Tested {
        checked: Checked::new(&commit, project),
        command: one_line(&command.join(" "), 200).into(),
        output: tail(output.trim(), QUOTED_CHARS).into(),
    };
    // That one judges the branch without the work.
    if !matches!(stage, Stage::VerifyOnto { .. }) {
        workflow::note_verdict(cx, id, GateKind::Verify, outcome == CheckOutcome::Passed, output);
    }
    match (outcome, stage) {
        // The work may have removed or broken a script of the repository's.
        (CheckOutcome::NotStarted, Stage::ProjectVerify { .. }) if is_in_repository(&command[0]) => {
            find_whose_fault(
                cx,
                id,
                "The project's verify command",
                &format!("It could not start: {output}"),
            );
        }
        (CheckOutcome::NotStarted, _) => {
            cx.announce(Event::CheckUnusable { run: place.run, cause: one_line(output, 300) });
        }
        (CheckOutcome::Passed, Stage::ProjectVerify { folder }) => {
            cx.log_task(id, "task_updated", "The project's verify command passed on the merged work");
            cx.worktrees_mut().note_pass(place, pass(commit));
            cx.worktrees_mut().set_stage(place, Stage::GateVerify { folder });
        }
        (CheckOutcome::Passed, Stage::VerifyOnto { failure, .. }) => {
            cx.branches_mut().note_pass(place.run, pass(onto));
            workflow::send_back(cx, id, &failure);
        }
        (CheckOutcome::Passed, _) => cx.worktrees_mut().set_stage(place, Stage::Passed),
        (CheckOutcome::Failed | CheckOutcome::Unclear, Stage::ProjectVerify { .. }) => {
            find_whose_fault(cx, id, "The project's verify command", output);
        }
        (CheckOutcome::Failed | CheckOutcome::Unclear, Stage::VerifyOnto { failure, .. }) => {
            blame_branch(cx, id, &failure, "verify", output)
        }
        (CheckOutcome::Failed | CheckOutcome::Unclear, _) => {
            let feedback = feedback(cx, id, "The team's verify command", output);
            workflow::send_back(cx, id, &feedback);
        }
    }
}

fn is_in_repository(program: &str) -> bool {
    program.contains('/') && !program.starts_with('/')
}

/// The work goes back only once it is known how the branch does without it.
fn find_whose_fault<'a>(cx: &mut impl Judges<'a>, id: TaskId, command: &str, output: &str) {
    let place = place_of(cx, id);
    let onto = Checked::new(&trial_of(cx, id).onto, project_of(cx, place.run));
    let (branch, failure) = (&cx.branches[&place.run], feedback(cx, id, command, output));
    if branch.has_passed(&onto) {
        workflow::send_back(cx, id, &failure);
    } else if branch.known_failure.as_ref() == Some(&onto) {
        let feedback = format!("The branch failed before your change too, and must pass with it. {failure}");
        workflow::send_back(cx, id, &feedback);
    } else {
        cx.worktrees_mut().set_stage(place, Stage::CheckoutOnto { failure: failure.into() });
    }
}

fn feedback(world: &World<'_>, id: TaskId, command: &str, output: &str) -> String {
    let left_out = match &world.worktrees[&place_of(world, id)].left_out[..] {
        [] => String::new(),
        files => format!(" It also lacked these, which Troupe never commits: {}.", list(files)),
    };
    format!(
        "{command} failed on your work, merged with the run's branch. It ran in a clean checkout, without your \
         ignored files.{left_out} Its output ended with:\n{}",
        tail(output.trim_end(), OUTPUT_TAIL_CHARS)
    )
}

/// Ends the run. If its owner resumes it as it is, making the command pass is the authors' job.
fn blame_branch<'a>(cx: &mut impl Judges<'a>, id: TaskId, failure: &str, key: &str, output: &str) {
    let (run, onto) = (cx.task(id).run, trial_of(cx, id).onto);
    let checked = Checked::new(&onto, project_of(cx, run));
    cx.branches_mut().note_failure(run, checked);
    cx.edit_task(id, Edit::Feedback(failure));
    let branch = &cx.branches[&run];
    let failing =
        if onto == branch.opened().base_commit { branch.opened().base.clone() } else { branch.name() };
    let cause = format!(
        "projects.{}.{key} already fails in a clean checkout of {failing}, without the work of {id}. Fix that \
         branch or the command, and resume. If making it pass is the job, resume at once. Its output ended with: {}",
        branch.project,
        one_line(tail(output.trim(), QUOTED_CHARS), QUOTED_CHARS)
    );
    cx.announce(Event::ProjectUnusable { run, cause });
}
