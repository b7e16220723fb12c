//! What a run leaves in its repository, for its requester.

use super::changes::{file_lines, totals};
use super::sections::fenced;
use crate::base::text::{count, list, one_line};
use crate::protocol::git::{Closed, SHARED_WORKTREE};
use crate::teams::branches::Branch;
use crate::teams::runs::Run;

/// None until the run's worktrees are gone.
pub(crate) fn hand_over(run: &Run, branch: &Branch) -> Option<String> {
    let (id, closed) = (run.id, branch.closed.as_ref()?);
    let mut lines = Vec::new();
    if let Some(head) = &branch.head {
        let (name, project) = (branch.name(), &branch.project);
        lines.push(format!("Branch {name} in {project}, from {}: {}.", head.base, totals(&branch.changes)));
        lines.extend(file_lines(&branch.changes).into_iter().map(|line| format!("- {line}")));
        // After a blank line, or Markdown would make it part of the list.
        lines.extend(verdict(branch).map(|verdict| format!("\n{verdict}")));
    }
    lines.extend(unfinished_work(branch));
    lines.extend(leftovers(closed));
    lines.extend((!branch.lost_from_stash.is_empty()).then(|| stash_loss(&branch.lost_from_stash)));
    let used = run.total_usage();
    lines.push(format!("Used {} tokens in {}.", used.tokens, count(used.turns as usize, "turn")));
    if branch.changes.files_changed > 0 {
        lines.push(format!("/team diff {id} shows the changes, and /team ship {id} opens a pull request."));
    }
    Some(lines.join("\n"))
}

/// What is known of the branch's last commit.
pub(super) fn verdict(branch: &Branch) -> Option<String> {
    let (tip, found) = (&branch.head.as_ref()?.tip, branch.closed.as_ref()?.tip.as_ref());
    match &branch.tested {
        _ if found.is_none() => Some("Someone has deleted the branch. Its last commit was ".to_owned() + tip),
        _ if found != Some(tip) => {
            Some(format!("Someone else has moved the branch since {tip}, and that was not verified."))
        }
        _ if branch.changes.files_changed == 0 => None,
        Some(tested) if tested.checked.commit == *tip => {
            Some(format!("verify ({}) passed:\n{}", tested.command, fenced("", &tested.output)))
        }
        _ => Some(format!(
            "No verify command of the project has tested it. Set projects.{}.verify.",
            branch.project
        )),
    }
}

pub(super) fn unfinished_work(branch: &Branch) -> Option<String> {
    let tasks = list(&branch.unfinished);
    (!branch.unfinished.is_empty())
        .then(|| format!("The branch has work of tasks that were not completed in the end: {tasks}."))
}

fn leftovers(Closed { kept, saved_in, left, .. }: &Closed) -> Vec<String> {
    let branches = list(kept.iter().map(|kept| &kept.branch));
    let lines = [
        (!kept.is_empty()).then(|| format!("Work that was not merged is kept on {branches}.")),
        kept.iter().any(|kept| kept.worktree == SHARED_WORKTREE).then(|| {
            "Files were changed outside any task. Those changes were neither tested nor merged.".to_owned()
        }),
        saved_in.as_ref().map(|folder| format!("Deliverables that git ignores are saved in {folder}.")),
    ];
    let left = left.iter().take(5).map(|cause| format!("Not cleaned up: {}", one_line(cause, 400)));
    lines.into_iter().flatten().chain(left).collect()
}

pub(crate) fn stash_loss(commits: &[String]) -> String {
    format!(
        "The repository's stash has lost {}. If you did not remove that yourself, a member did, and git stash \
         store followed by the id puts it back.",
        list(commits)
    )
}

pub(crate) fn obstacle(cause: &str) -> String {
    format!("It waits, because {}. It goes on by itself once that has changed.", cause.trim_end_matches('.'))
}
