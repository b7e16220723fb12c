//! What may reach a run's branch: only work that was handed in, checked as it was merged, and approved.

use std::collections::{BTreeMap, BTreeSet};

use troupe_core::git::{GitJob, GitOutcome, GitStep};
use troupe_core::storage::Activity;
use troupe_core::view::TaskStatus::InReview;
use troupe_core::{CheckOutcome, Effect, Request};

use super::Step;
use super::tasks::{Task, Tasks};
use crate::configs::PROJECT;
use crate::coverage::Coverage;

#[derive(Default)]
struct HandIn {
    /// Its task has a worktree, so there are files to commit.
    has_files: bool,
    /// Every config since has given the project a `verify`.
    owes_verify: bool,
    commit: Option<String>,
    /// What it was last merged to.
    merged: Option<String>,
    has_passed_alone: bool,
    has_landed: bool,
}

#[derive(Default)]
pub(super) struct Branches {
    /// The jobs that have not been reported on, and their runs.
    jobs: BTreeMap<String, (String, GitJob)>,
    /// Each check, and its program and the commit in its folder.
    checks: BTreeMap<String, (String, String)>,
    passed: BTreeSet<(String, String)>,
    hand_ins: BTreeMap<String, HandIn>,
    with_worktree: BTreeSet<String>,
    /// The move that each run last asked for, and the task that it is for.
    moves: BTreeMap<String, (GitStep, String)>,
    /// The commit that each task was last completed with.
    pub landed: BTreeMap<String, String>,
}

fn has_verify(step: &Step<'_>) -> bool {
    step.settings["projects"][PROJECT]["verify"].is_array()
}

impl Branches {
    pub fn hear(&mut self, step: &Step<'_>, tasks: &Tasks, coverage: &mut Coverage) {
        match step.request() {
            Some(Request::GitEnded { id, report, .. }) => {
                if let Some((run, job)) = self.jobs.remove(id) {
                    let outcome = serde_json::json!(report)["outcome"].take();
                    coverage.note(&format!("git: {}", outcome.as_str().expect("it is a word")));
                    self.take_outcome(&run, &job.step, &report.outcome, tasks, coverage);
                }
            }
            Some(Request::CheckEnded { id, outcome, .. }) => {
                self.passed.extend(self.checks.remove(id).filter(|_| *outcome == CheckOutcome::Passed));
            }
            Some(_) => {}
            None => self.hand_ins.values_mut().for_each(|it| it.owes_verify &= has_verify(step)),
        }
        if step.is_restart() {
            self.jobs.clear();
            self.checks.clear();
        }
    }

    fn take_outcome(
        &mut self,
        run: &str,
        job: &GitStep,
        outcome: &GitOutcome,
        tasks: &Tasks,
        coverage: &mut Coverage,
    ) {
        match (job, outcome) {
            (GitStep::Commit { worktree, .. }, GitOutcome::Committed { commit, .. }) => {
                self.hand_ins.get_mut(worktree).expect("it was handed in").commit = Some(commit.clone());
            }
            (GitStep::Merge { commit: work, .. }, GitOutcome::Merged { commit, .. }) => {
                for (id, hand_in) in
                    self.hand_ins.iter_mut().filter(|(_, it)| it.commit.as_ref() == Some(work))
                {
                    let before = hand_in.merged.replace(commit.clone()).filter(|before| before != commit);
                    hand_in.has_passed_alone |=
                        before.is_some_and(|it| self.passed.contains(&("test".into(), it)));
                    let is_again = hand_in.has_passed_alone && tasks.by_id[id].review.is_approved;
                    coverage.note_if(is_again, "verified again after approval");
                }
            }
            (GitStep::Advance { .. }, GitOutcome::Advanced { .. }) => {
                let task = &self.moves[run].1;
                self.hand_ins.get_mut(task).expect("it was handed in").has_landed = true;
                coverage
                    .note_if(tasks.of(run).all(|task| task.status.has_ended()), "landed after its run ended");
            }
            (GitStep::Close { .. }, GitOutcome::Closed(closed)) => {
                coverage.note_if(!closed.kept.is_empty(), "work kept");
            }
            _ => {}
        }
    }

    /// Before `tasks` has read the entry.
    pub fn read(&mut self, entry: &Activity, step: &Step<'_>, tasks: &Tasks, coverage: &mut Coverage) {
        coverage.note_if(entry.description.contains("already fails"), "branch fails by itself");
        let task = entry.target_id.as_ref().and_then(|id| tasks.by_id.get(id));
        let Some(task) = task.filter(|task| task.is_in_project) else { return };
        match (task.status == InReview, entry.metadata.get("status").and_then(|it| it.as_str())) {
            (false, Some("IN_REVIEW")) => {
                let (has_files, owes_verify) = (self.with_worktree.contains(&task.id), has_verify(step));
                self.hand_ins.insert(task.id.clone(), HandIn { has_files, owes_verify, ..HandIn::default() });
            }
            (true, Some("COMPLETED")) => self.require_on_branch(task, step),
            (true, Some("REVISION_REQUESTED")) if entry.description.contains("project's verify") => {
                let HandIn { commit, merged, .. } = &self.hand_ins[&task.id];
                let clashes = |commit: &Option<String>| {
                    let files = commit.iter().flat_map(|commit| step.repository.files(commit).values());
                    files.filter(|text| text.contains("clash")).count()
                };
                coverage
                    .note_if(clashes(commit) < 2 && clashes(merged) >= 2, "passes alone and fails together");
            }
            _ => {}
        }
    }

    fn require_on_branch(&mut self, task: &Task, step: &Step<'_>) {
        let (id, hand_in) = (&task.id, &self.hand_ins[&task.id]);
        if hand_in.has_files {
            let mut history =
                step.repository.history(&step.repository.branches[&format!("troupe/{}", task.run)]);
            let commit = hand_in.merged.clone().filter(|commit| history.any(|it| it == commit));
            require!(commit.is_some(), "a completed task's work is on the branch", "{id}");
            self.require_checked(task, "lint", task.review.owes_check);
            self.landed.extend(commit.map(|commit| (id.clone(), commit)));
        }
    }

    fn require_checked(&self, task: &Task, program: &str, is_owed: bool) {
        let commit = self.hand_ins[&task.id].merged.clone().expect("it was merged");
        let has_passed = self.passed.contains(&(program.to_owned(), commit));
        require!(has_passed || !is_owed, "only checked work lands", "{} did not pass {program}", task.id);
    }

    pub fn watch(&mut self, step: &Step<'_>, tasks: &Tasks, coverage: &mut Coverage) {
        for effect in &step.outcome.effects {
            match effect {
                Effect::Git { id, run, job, .. } => {
                    self.judge_job(run, &job.step, step, tasks, coverage);
                    self.jobs.insert(id.clone(), (run.clone(), GitJob::clone(job)));
                }
                Effect::Check { id, task, command, cwd, given: None, .. }
                    if tasks.by_id[task].is_in_project =>
                {
                    let commit = &step.repository.worktrees[cwd.as_ref().expect("it has a folder")].base;
                    self.checks.insert(id.clone(), (command[0].clone(), commit.clone()));
                }
                Effect::CancelCheck { id, .. } => drop(self.checks.remove(id)),
                Effect::Wake { task: Some(task), launch: Some(launch), .. } => {
                    let is_own = launch.folder.as_ref().is_some_and(|folder| folder.ends_with(task));
                    self.with_worktree.extend(is_own.then(|| task.clone()));
                    self.with_worktree.retain(|other| other != task || launch.bare != Some(true));
                }
                _ => {}
            }
        }
    }

    fn judge_job(
        &mut self,
        run: &str,
        job: &GitStep,
        step: &Step<'_>,
        tasks: &Tasks,
        coverage: &mut Coverage,
    ) {
        let GitStep::Advance { commit, .. } = job else { return };
        let has_it = |task: &&Task| {
            self.hand_ins.get(&task.id).is_some_and(|it| it.merged.as_ref() == Some(commit) && !it.has_landed)
        };
        // A deadline may repeat a move just before the request ends its task.
        let is_repeat = self.moves.get(run).is_some_and(|(last, _)| last == job);
        if is_repeat && (step.is_restart() || step.was_due) {
            return coverage.note_if(step.is_restart(), "move repeated after a restart");
        }
        let waiting = Vec::from_iter(tasks.of(run).filter(|task| task.status == InReview).filter(has_it));
        require!(!waiting.is_empty(), "only a hand-in lands, and only once", "{commit}");
        let task = waiting.iter().find(|task| task.review.is_cleared());
        require!(task.is_some(), "only approved work lands", "{commit}");
        let task = task.expect("it was found");
        let (owes_verify, review) = (self.hand_ins[&task.id].owes_verify, &task.review);
        self.require_checked(task, "test", owes_verify);
        self.require_checked(task, "lint", review.owes_check);
        coverage.note_if(owes_verify, "landed: verified");
        coverage.note_if(review.owes_check, "landed: with the team's verify");
        coverage.note_if(review.is_approved, "landed: approved");
        self.moves.insert(run.to_owned(), (job.clone(), task.id.clone()));
    }
}
