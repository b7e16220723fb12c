//! What a member is told of the repository that it works in.

use super::changes::{diff_of_task, diff_text};
use super::sections::{Sections, bounded};
use crate::base::text::list;
use crate::teams::branches::{Place, Worktree};
use crate::teams::config::{Member, Team};
use crate::teams::context::World;
use crate::teams::tasks::Task;
use crate::teams::terms::Job;
use crate::teams::workflow;

const GUIDE_CHARS: usize = 24_000;
const REVIEWED_CHARS: usize = 100_000;
const BUILT_ON_CHARS: usize = 40_000;

fn worktree_for<'w>(world: &'w World<'_>, job: &Job) -> Option<&'w Worktree> {
    world.worktrees.get(&world.place_of(world.duties[job].run, job)?)
}

/// The host does not read this from a turn's folder.
pub(super) fn add_guide(world: &World<'_>, system: &mut Sections, job: &Job) {
    if let Some(guide) = worktree_for(world, job).and_then(|worktree| worktree.guide.as_ref()) {
        system.quote(
            &format!("The repository's {}", guide.file),
            &bounded(&guide.text, GUIDE_CHARS, &guide.file),
        );
    }
}

pub(super) fn add_folder(world: &World<'_>, system: &mut Sections, team: &Team, job: &Job) {
    let Some(Worktree { place, folder: Some(folder), .. }) = worktree_for(world, job) else { return };
    let project = &world.branches[&place.run].project;
    let verify = team.project(project).and_then(|project| project.verify.as_ref());
    let must_pass = verify.map(|verify| format!(" It must then pass: {}", verify.command.join(" ")));
    let rules = match job {
        Job::Work(_) => format!(
            "Work only here. Do not commit, stash, push or switch branches: when you hand in, Troupe commits your \
             files and merges them with your teammates' work.{}",
            must_pass.unwrap_or_default()
        ),
        Job::Review(_) if place.task.is_some() => "It has the work to review. Change nothing in it.".to_owned(),
        _ => "It has the work that is merged so far, and is only for reading. Each task gets a folder of its own, so \
              name files by their relative paths."
            .to_owned(),
    };
    system.add("Your folder", &format!("{folder}\nThis is a git worktree of project {project}. {rules}"));
}

pub(super) fn add_listing(world: &World<'_>, message: &mut Sections, job: &Job) {
    if let Some(worktree) = worktree_for(world, job) {
        message.quote("In your folder", &worktree.listing.join("\n"));
    }
}

pub(super) fn add_conflicts(world: &World<'_>, message: &mut Sections, task: &Task) {
    let Some(worktree) = world.worktrees.get(&Place::of_task(task.run, task.id)) else { return };
    if !worktree.conflicts.is_empty() {
        message.quote("Files with conflicts", &list(&worktree.conflicts));
        message.say(
            "The run's branch has been merged into your folder. Edit each of these so that it keeps both sides' \
             work and has no conflict markers. A binary or deleted file has no markers, and counts as you leave it.",
        );
    }
}

pub(super) fn add_diff_to_review(world: &World<'_>, message: &mut Sections, task: &Task) {
    message.quote("The changes", &diff_of_task(world, task, REVIEWED_CHARS).unwrap_or_default());
    if let Some(worktree) = world.worktrees.get(&Place::of_task(task.run, task.id)) {
        message.add_lines("In the folder, and not committed", worktree.left_out.iter().cloned());
        let tested = worktree.trial.as_ref().and_then(|trial| trial.tested.as_ref());
        message.add(
            "Checked already",
            &tested.map(|it| format!("{} passed on the merged work.", it.command)).unwrap_or_default(),
        );
    }
}

/// A later stage and a reviewer judge what came before, and a member with no tools cannot look for itself.
pub(super) fn add_diff_so_far(world: &World<'_>, message: &mut Sections, member: &Member, task: &Task) {
    if world.branches.get(&task.run).is_none_or(|branch| branch.changes.files_changed == 0) {
        return;
    }
    let reviews = world.team_of(task.run).workflow.is_judged_by(&member.name);
    if (task.stage.is_some() || reviews || member.is_bare())
        && !workflow::inputs_of(&world.tasks, task).is_empty()
    {
        let diff = world.load_diff(task.run, None).ok().flatten();
        message.quote(
            "The run's changes so far",
            &diff.map(|diff| diff_text(&diff, BUILT_ON_CHARS)).unwrap_or_default(),
        );
    }
}
