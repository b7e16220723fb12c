//! Carries out the engine's git jobs with the real `git`: no shell, no prompt and no hook.
//!
//! The owner's checkout is only read. All that is written is objects, Troupe's own branches, and worktrees
//! under the state folder:
//!
//! ```text
//! worktrees/r0001-3f9a1c/
//!   run.json     the repository and the branch
//!   t0001/       a task's worktree, with its record in t0001.json
//!   shared/      for planning and reading
//!   verify/      where work is merged and checked
//! ```
//!
//! A job may be cut off at any point and is then run again, so each first looks at what is already done.

mod branch;
mod closing;
mod command;
mod diff;
mod examining;
mod fault;
mod guessing;
mod looking;
mod merging;
mod preparing;
mod repository;
mod shipping;
mod site;
mod worktree;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use troupe_core::git::{FileQuery, GitJob, GitOutcome, GitReport, GitStep, ProjectSettings};

pub use self::closing::Leftover;
use self::command::Runner;
pub use self::examining::Finding;
use self::fault::Result;
pub use self::guessing::Guess;
use self::site::Site;
use crate::exec::Cancel;
use crate::files::real_path;

/// Git, for one state folder.
#[derive(Debug, Clone)]
pub struct Git {
    state: PathBuf,
    env: Vec<(OsString, OsString)>,
}

impl Git {
    /// With this process's variables, of which each program gets only those that it needs.
    pub fn new(state: &Path) -> Self {
        Self::with_environment(state, std::env::vars_os())
    }

    /// With these variables instead.
    pub fn with_environment(
        state: &Path,
        env: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        let env = env.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        Self { state: real_path(state), env }
    }

    fn runner(&self, cancel: &Cancel) -> Runner {
        Runner::new(self.env.clone(), cancel.clone())
    }

    /// Does a job, and waits for its end.
    pub fn carry_out(&self, job: &GitJob, cancel: &Cancel) -> GitReport {
        let site =
            match Site::new(&self.state, (&job.repository, &job.folder, &job.branch), self.runner(cancel)) {
                Ok(site) => site,
                Err(fault) => return GitReport { outcome: fault.into(), stash: None },
            };
        let outcome = take_step(&site, &job.step).unwrap_or_else(GitOutcome::from);
        // These come before and after members' turns.
        let is_near_turn =
            matches!(job.step, GitStep::Prepare { .. } | GitStep::Commit { .. } | GitStep::Close { .. });
        GitReport { outcome, stash: is_near_turn.then(|| site.repository.stash().ok()).flatten() }
    }

    /// Answers a member's `team_files` call.
    pub fn look(&self, query: &FileQuery) -> serde_json::Value {
        looking::look(&self.runner(&Cancel::default()), query)
    }

    /// What would keep a run in this project from working, or from being checked truly.
    pub fn examine(&self, project: &ProjectSettings) -> Vec<Finding> {
        examining::examine(self.runner(&Cancel::default()), project)
    }

    /// Settings for the repository that a folder is in, if it is in one.
    pub fn guess(&self, folder: &Path) -> Option<Guess> {
        guessing::guess(&self.runner(&Cancel::default()), folder)
    }

    /// The names of the runs' folders of worktrees.
    pub(crate) fn run_folders(&self) -> Vec<String> {
        site::names_in(&self.state.join(site::WORKTREES))
    }

    /// Removes the worktrees of a run that no longer works. Their unmerged work is kept on branches.
    pub(crate) fn clear_leftover(&self, folder: &str, dry_run: bool) -> Leftover {
        closing::clear_leftover(&self.state, folder, self.runner(&Cancel::default()), dry_run)
    }
}

fn take_step(site: &Site, step: &GitStep) -> Result<GitOutcome> {
    match step {
        GitStep::Open { base, resumes } => branch::open(site, base.as_deref(), resumes.as_ref()),
        GitStep::Prepare { worktree, tip, from, landed, afresh, furnishing } => {
            // The branch has landed work as another commit.
            let from = from.as_deref().filter(|_| from != landed);
            let start = worktree::Start { tip: &site.tip(tip)?, from, furnishing };
            preparing::prepare(site, worktree, &start, landed.as_deref(), *afresh)
        }
        GitStep::Commit { worktree, tip, from, message, furnishing } => merging::commit(
            site,
            worktree,
            &worktree::Start { tip, from: from.as_deref(), furnishing },
            message,
        ),
        GitStep::Merge { commit, tip, message } => {
            merging::merge(site, commit, &branch::reclaim(site, tip)?.0, message)
        }
        GitStep::Stage { commit, furnishing } => merging::stage(site, commit, furnishing),
        GitStep::Advance { onto, commit, base_commit } => branch::advance(site, onto, commit, base_commit),
        GitStep::Close { tip, worktrees } => {
            closing::close(site, tip.as_deref(), worktrees).map(GitOutcome::Closed)
        }
        GitStep::Ship { base, base_commit, described, title, body, may_publish_base } => {
            let request = shipping::Request { base, base_commit, described, title, body };
            shipping::ship(site, &request, *may_publish_base)
        }
    }
}
