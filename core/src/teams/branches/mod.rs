//! What a run has in its project's repository: its branch, its worktrees, and the operations on them that
//! are under way. Only this folder writes them. What is done when is for `projects` to say.

mod branch;
mod diffs;
mod operation;
mod worktree;

pub(crate) use branch::{Branch, Branches, Checked, Tested};
pub(crate) use diffs::{DIFF_KIND, diff_record, summary_of};
pub(crate) use operation::{Lane, Operation, Operations, Work};
pub(crate) use worktree::{Place, Stage, Trial, Worktree, Worktrees};
