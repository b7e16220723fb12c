//! What a run or a task changed in its repository, in words.

use super::sections::fenced;
use crate::base::text::{clip, count, is_longer_than, one_line};
use crate::protocol::view::{Diff, FileChange};
use crate::teams::branches::Place;
use crate::teams::context::World;
use crate::teams::tasks::Task;

/// "3 files changed (+40 -2)".
pub(super) fn totals(diff: &Diff) -> String {
    match diff.files_changed {
        0 => "no file changed".to_owned(),
        files => format!("{} changed (+{} -{})", count(files, "file"), diff.added, diff.removed),
    }
}

/// A chat would show `__init__.py` in bold, and without its underscores.
fn as_written(path: String) -> String {
    if path.contains(['_', '*', '~', '[', '<', '@', '|', '`']) {
        format!("`{}`", path.replace('`', "'"))
    } else {
        path
    }
}

pub(super) fn file_lines(diff: &Diff) -> Vec<String> {
    let line = |FileChange { path, lines }: &FileChange| {
        let size =
            lines.map_or_else(|| "binary".to_owned(), |(added, removed)| format!("+{added} -{removed}"));
        format!("{} ({size})", as_written(one_line(path, 200)))
    };
    let more = diff.files_changed.saturating_sub(diff.files.len());
    diff.files.iter().map(line).chain((more > 0).then(|| format!("and {more} more"))).collect()
}

/// A line for a task's result, if its work changed files.
pub(super) fn files_of(world: &World<'_>, task: &Task) -> String {
    let worktree = world.worktrees.get(&Place::of_task(task.run, task.id));
    let changes =
        worktree.and_then(|worktree| worktree.changes.as_ref()).filter(|diff| diff.files_changed > 0);
    changes.map(|diff| format!("\nFiles changed: {}", file_lines(diff).join(", "))).unwrap_or_default()
}

/// A diff with its totals, in at most about `most` characters.
pub(crate) fn diff_text(diff: &Diff, most: usize) -> String {
    if diff.files_changed == 0 {
        return "No file changed.".to_owned();
    }
    let patch = fenced("diff", &clip(&diff.patch, most));
    if !diff.is_cut && !is_longer_than(&diff.patch, most) {
        return format!("{}:\n{patch}", totals(diff));
    }
    let (files, Diff { from, to, .. }) = (file_lines(diff).join(", "), diff);
    format!(
        "{}: {}\n{patch}\n(Cut short. git diff {from} {to} has it all.)",
        totals(diff),
        clip(&files, 3000)
    )
}

/// None if the task has handed in nothing from a worktree.
pub(super) fn diff_of_task(world: &World<'_>, task: &Task, most: usize) -> Option<String> {
    let id = task.id;
    match world.load_diff(task.run, Some(id)) {
        Ok(diff) => diff.map(|diff| diff_text(&diff, most)),
        Err(why) => Some(format!("The diff of {id} cannot be shown: {why}")),
    }
}
