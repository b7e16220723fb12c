//! A repository and all who touch it: the host with its git jobs, members with their files, and people.

use serde_json::json;
use troupe_core::git::{GitJob, GitStep};
use troupe_core::{CheckOutcome, Request, calls};

use crate::dice::Dice;
use crate::host::Turn;
use crate::people::requester;
use crate::repository::{Files, MARKER, Repository, report};
use crate::world::World;

pub const REQUIRED: &str = "run_completed, run_failed, run_canceled, run_timeout, run_budget_exceeded, \
    run_max_rounds_exceeded, config_awaited, config_restored, workflow_fail_loopback, member_spawned, \
    task_merged, git_blocked, stash_entry_lost, run_shipped, run resumed, \
    git: conflicted, git: returned, git: moved, git: failed, git: setup_failed, git: blocked, \
    passes alone and fails together, branch fails by itself, verified again after approval, \
    landed: verified, landed: with the team's verify, landed: approved, landed after its run ended, \
    move repeated after a restart, job done and not reported, git report lost, job canceled, \
    dependency in the worktree, work kept, kept work taken up, diff shown, ship refused, ship repeated, \
    repeated report, crash, failed commit, step beside a reopened twin";

#[derive(Default)]
pub struct Git {
    pub repository: Repository,
    jobs: Vec<(String, Box<GitJob>)>,
    /// Of the jobs and checks that are done.
    reports: Vec<Request>,
    texts_written: usize,
}

impl Git {
    pub fn take_on(&mut self, id: String, job: Box<GitJob>) {
        // The runtime never has one job under way twice.
        if self.jobs.iter().all(|(other, _)| *other != id) {
            self.jobs.push((id, job));
        }
    }

    pub fn check(&mut self, id: &str, command: &[String], folder: &str, dice: &mut Dice) {
        let outcome = match self.repository.passes(command, folder) {
            _ if dice.one_in(60) => CheckOutcome::NotStarted,
            true => CheckOutcome::Passed,
            false => CheckOutcome::Failed,
        };
        self.reports.push(calls::check_ended(id, outcome, "output").into());
    }

    /// The job may have been done by now.
    pub fn cancel(&mut self, id: &str, dice: &mut Dice) {
        for (id, job) in Vec::from_iter(self.jobs.extract_if(.., |(other, _)| other == id)) {
            let canceled = report(json!({ "outcome": "failed", "cause": "it was canceled" }));
            let report = if dice.one_in(2) { self.repository.carry_out(&job) } else { canceled };
            self.reports.push(calls::git_ended(&id, report).into());
        }
    }

    /// After a mere reload, what was done may still be reported.
    pub fn lose_work(&mut self, is_crash: bool) {
        self.jobs.clear();
        self.reports.retain(|_| !is_crash);
    }

    pub fn is_busy(&self) -> bool {
        !self.jobs.is_empty() || !self.reports.is_empty()
    }

    /// The next report of a host on which nothing fails any more.
    pub fn next_good_report(&mut self) -> Option<Request> {
        match self.reports.pop() {
            Some(Request::CheckEnded { id, .. }) => {
                Some(calls::check_ended(&id, CheckOutcome::Passed, "").into())
            }
            Some(report) => Some(report),
            None => {
                self.jobs.pop().map(|(id, job)| calls::git_ended(&id, self.repository.carry_out(&job)).into())
            }
        }
    }

    /// A turn that was started twice may outlast its worktree.
    fn files_of(&mut self, turn: &Turn) -> Option<&mut Files> {
        Some(&mut self.repository.worktrees.get_mut(turn.folder.as_ref()?)?.files)
    }

    pub fn resolve_conflicts(&mut self, turn: &Turn) {
        for text in self.files_of(turn).into_iter().flat_map(Files::values_mut).filter(|text| *text == MARKER)
        {
            "both".clone_into(text);
        }
    }

    /// Each is new, so that no two changes are the same.
    fn new_text(&mut self, word: &str) -> String {
        self.texts_written += 1;
        format!("{word} {}", self.texts_written)
    }
}

impl World<'_> {
    /// Does a few jobs. A report mostly follows at once, and otherwise later or never.
    pub fn git_works(&mut self) {
        for _ in 0..=self.dice.below(6) {
            if let Some((id, job)) = self.dice.take(&mut self.host.git.jobs) {
                self.do_git_job(&id, &job);
            }
            let is_held_back = !self.host.git.reports.is_empty() && self.dice.one_in(6);
            self.coverage.note_if(is_held_back, "job done and not reported");
            if is_held_back && self.strikes("git report lost") {
                self.host.git.reports.pop();
            } else if is_held_back {
                return self.interrupt_git();
            } else if let Some(report) = self.dice.take(&mut self.host.git.reports) {
                self.report(report);
            }
        }
    }

    /// These matter most between a job and its report.
    fn interrupt_git(&mut self) {
        match self.dice.below(12) {
            0 => self.restart(),
            1 => self.operator_acts(),
            2 => self.requester_acts(),
            3 if self.dice.one_in(2) => {
                let run = self.dice.any(self.oracle.runs.working()).cloned().unwrap_or_default();
                self.command(&format!("stop {run}"));
            }
            _ => {}
        }
    }

    fn do_git_job(&mut self, id: &str, job: &GitJob) {
        if matches!(job.step, GitStep::Advance { .. }) && self.dice.one_in(10) {
            self.commit_by_hand(&job.branch);
        }
        let report = if self.dice.one_in(25) {
            report(
                json!({ "outcome": "blocked", "cause": self.dice.pick(&["the disk is full", "it is locked"]) }),
            )
        } else if self.strikes("git job failed") {
            report(json!({ "outcome": "failed", "cause": "a filter failed" }))
        } else if matches!(job.step, GitStep::Stage { .. }) && self.dice.one_in(25) {
            report(json!({ "outcome": "setup_failed", "output": "no such package" }))
        } else {
            self.host.git.repository.carry_out(job)
        };
        self.host.git.reports.push(calls::git_ended(id, report).into());
    }

    fn commit_by_hand(&mut self, branch: &str) {
        let text = self.host.git.new_text(self.dice.pick(&["fine", "fine", "clash", "bug"]));
        self.host.git.repository.commit_on(branch, self.dice.pick(&["a", "notes"]), &text);
    }

    /// Only a turn that is under way can reach its files.
    pub fn write_files(&mut self, turn: &Turn) {
        let is_running = self.host.turns.iter().any(|other| other.id == turn.id);
        let Some(own) = turn.task.as_deref().filter(|_| is_running && turn.folder.is_some()) else { return };
        if self.dice.one_in(2) {
            self.host.git.resolve_conflicts(turn);
        }
        if turn.has_acted && !self.dice.one_in(4) {
            return;
        }
        let word = ["fine", "clash", "bug", "ugly"][self.dice.weighted(&[6, 10, 1, 1])];
        let text = if self.dice.one_in(30) { MARKER.to_owned() } else { self.host.git.new_text(word) };
        let file = self.dice.pick(&[own, own, "a"]);
        if let Some(files) = self.host.git.files_of(turn) {
            files.insert(file.into(), text);
        }
    }

    pub fn owner_acts(&mut self) {
        let Some(run) = self.dice.any(self.oracle.runs.all()).cloned() else { return };
        let task = self.dice.any(self.oracle.tasks.of(&run)).map(|task| task.id.clone()).unwrap_or_default();
        match self.dice.weighted(&[4, 4, 2, 3, 1, 2]) {
            0 => {
                let line = format!("diff {}", self.dice.pick(&[&run, &task, ""]));
                let is_shown = self.command(&line).is_some_and(|reply| reply.to_string().contains("+++"));
                self.coverage.note_if(is_shown, "diff shown");
            }
            1 => drop(self.command(&format!("ship {run}"))),
            2 => {
                let reply = match self.dice.any(self.host.turns.clone()) {
                    Some(turn) => {
                        self.call(&turn.origin, "team_run", json!({ "action": "ship", "run_id": run }))
                    }
                    None => self.send(calls::command(&requester(), "team", &format!("ship {run}"), false)),
                };
                self.coverage.note_if(reply.is_none(), "ship refused");
            }
            3 => self.resume(),
            4 => {
                let branch = self.dice.any(self.host.git.repository.branches.keys()).cloned();
                self.commit_by_hand(&branch.expect("there is a base"));
            }
            _ if self.dice.one_in(2) => drop(self.host.git.repository.stash.pop()),
            _ => {
                let entry = self.host.git.new_text("stash");
                self.host.git.repository.stash.push(entry);
            }
        }
    }
}
