//! Who may be in a worktree and when, the one hand-over of each run, and who may ship it.

use std::collections::{BTreeMap, BTreeSet};

use troupe_core::git::{GitJob, GitStep};
use troupe_core::storage::{Activity, Change};
use troupe_core::{Effect, Request};

use super::Step;
use super::branches::Branches;
use super::posts::Posts;
use super::tasks::Tasks;
use crate::coverage::Coverage;
use crate::repository::folder_of;

#[derive(Default)]
pub(super) struct Worktrees {
    /// The run and the folder of each turn that is under way.
    turns: BTreeMap<String, (String, Option<String>)>,
    /// The same for each job that writes in a worktree.
    jobs: BTreeMap<String, (String, Option<String>)>,
    /// The stored jobs that a turn may have to wait for.
    awaited: BTreeSet<String>,
    /// What had reached its run's branch when each task was last sent back.
    due_in_revision: BTreeMap<String, Vec<String>>,
    opened: BTreeSet<String>,
    closing: BTreeSet<String>,
    handed_over: BTreeSet<String>,
    /// The runs that a person has asked to ship, and has not yet heard of.
    shipping: BTreeSet<String>,
}

impl Worktrees {
    pub fn may_keep_turns_waiting(&self) -> bool {
        !self.awaited.is_empty()
    }

    pub fn watch(&mut self, step: &Step<'_>, tasks: &Tasks, branches: &Branches, coverage: &mut Coverage) {
        if let Some(Request::TurnEnded { id, .. } | Request::GitEnded { id, .. }) = step.request() {
            self.turns.remove(id);
            self.jobs.remove(id);
        }
        self.jobs.retain(|_, _| !step.is_restart());
        for entry in step.log().filter(|entry| entry.kind == "run_shipped") {
            let is_asked = self.shipping.remove(entry.run.as_ref().expect("it is in a run"));
            require!(is_asked, "only a person ships", "{entry:?}");
        }
        for entry in step.log().filter(|entry| entry.kind == "task_revision_requested") {
            let task = &tasks.by_id[entry.target_id.as_ref().expect("it is a task's")];
            let landed = tasks.of(&task.run).filter_map(|other| branches.landed.get(&other.id));
            self.due_in_revision.insert(task.id.clone(), landed.cloned().collect());
        }
        for effect in &step.outcome.effects {
            match effect {
                Effect::Wake { id, run, launch, .. } => {
                    let folder = launch.as_ref().and_then(|launch| launch.folder.clone());
                    let is_bare = launch.as_ref().is_some_and(|launch| launch.bare == Some(true));
                    let needs_one = self.opened.contains(run) && !is_bare;
                    require!(folder.is_some() == needs_one, "a project's turns run in worktrees", "{id}");
                    folder.iter().for_each(|folder| self.judge_turn(folder, step, tasks, branches, coverage));
                    self.turns.insert(id.clone(), (run.clone(), folder));
                }
                Effect::Abort { id, .. } => drop(self.turns.remove(id)),
                Effect::Git { id, run, job, .. } => self.judge_job(id, run, job, step, coverage),
                Effect::CancelGit { id, .. } => {
                    coverage.note("job canceled");
                    // One that is merely not wanted is waited for. One that is overdue is not.
                    self.jobs.retain(|other, _| other != id || !step.was_due);
                }
                _ => {}
            }
        }
        for change in &step.outcome.changes {
            match change {
                Change::Put(row) if row.kind == "operation" => {
                    let is_awaited = row.key.contains('/') || row.body.contains(r#""step":"open""#);
                    _ = if is_awaited {
                        self.awaited.insert(row.key.clone())
                    } else {
                        self.awaited.remove(&row.key)
                    };
                }
                Change::Delete { kind, key } if kind == "operation" => drop(self.awaited.remove(key)),
                _ => {}
            }
        }
    }

    fn judge_turn(
        &self,
        folder: &str,
        step: &Step<'_>,
        tasks: &Tasks,
        branches: &Branches,
        coverage: &mut Coverage,
    ) {
        let is_busy = self.jobs.values().any(|(_, other)| other.as_deref() == Some(folder));
        require!(!is_busy, "no turn runs while git writes in its worktree", "{folder}");
        let id = folder.rsplit('/').next().expect("it has a name");
        let begins = |entry: &Activity| {
            entry.target_id.as_deref() == Some(id) && entry.description.contains("its assignee was woken")
        };
        if step.log().any(begins) {
            let needed = tasks.dependencies[id].iter().filter_map(|earlier| branches.landed.get(earlier));
            for commit in needed.chain(self.due_in_revision.get(id).into_iter().flatten()) {
                let has_it =
                    step.repository.history(&step.repository.worktrees[folder].base).any(|it| it == commit);
                require!(has_it, "a task starts from the work that has landed", "{id} lacks {commit}");
                coverage.note("dependency in the worktree");
            }
        }
    }

    fn judge_job(&mut self, id: &str, run: &String, job: &GitJob, step: &Step<'_>, coverage: &mut Coverage) {
        let is_shipping = matches!(job.step, GitStep::Ship { .. });
        let mut folder = None;
        match &job.step {
            GitStep::Open { .. } => drop(self.opened.insert(run.clone())),
            GitStep::Prepare { worktree, from, .. } => {
                let own = folder.insert(folder_of(job, worktree));
                let is_new = !step.repository.worktrees.contains_key(own);
                coverage.note_if(is_new && from.is_some(), "kept work taken up");
            }
            GitStep::Commit { worktree, .. } => {
                folder = Some(folder_of(job, worktree));
                let turn = self.turns.values().find(|(_, other)| *other == folder);
                require!(turn.is_none(), "no turn runs while git writes in its worktree", "{turn:?}");
            }
            GitStep::Close { .. } => {
                let user = self.turns.values().chain(self.jobs.values()).find(|(other, _)| other == run);
                require!(user.is_none(), "worktrees go only when nothing uses them", "{user:?}");
                self.closing.insert(run.clone());
            }
            GitStep::Ship { .. } if step.is_restart() && self.shipping.contains(run) => {
                coverage.note("ship repeated")
            }
            GitStep::Ship { .. } => {
                let line = format!("ship {run}");
                let is_asked = matches!(step.request(), Some(Request::Command { args, authorized: true, .. }) if *args == line);
                require!(is_asked && self.shipping.insert(run.clone()), "only a person ships", "{run}");
            }
            _ => {}
        }
        require!(
            self.handed_over.contains(run) == is_shipping,
            "only shipping follows the hand-over",
            "{job:?}"
        );
        self.jobs.insert(id.to_owned(), (run.clone(), folder));
    }

    pub fn read_posts(&mut self, posts: &Posts) {
        for post in posts.fresh().filter(|post| post.is_runs_result() && self.opened.contains(&post.queue)) {
            let is_whole = self.closing.contains(&post.queue) && post.text.contains(" tokens in ");
            require!(
                is_whole && self.handed_over.insert(post.queue.clone()),
                "a run hands over once",
                "{post:?}"
            );
        }
    }

    pub fn require_all_ended(&self) {
        require!(self.opened == self.handed_over, "a run hands over once", "{:?}", self.opened);
        require!(self.shipping.is_empty(), "whoever ships is told how it went", "{:?}", self.shipping);
    }
}
