//! Asks for jobs as the engine would for one run, and remembers what the engine would.

use std::collections::BTreeMap;
use std::path::PathBuf;

use troupe_core::git::{
    Closed, EarlierBranch, Furnishing, GitJob, GitOutcome, GitReport, GitStep, Head, Leaving,
};
use troupe_core::view::Diff;
use troupe_runtime::exec::Cancel;

use crate::project::Project;

/// Gives fields of an outcome, which must be of this kind.
macro_rules! fields {
    ($outcome:expr, $kind:ident { $($field:ident),+ }) => {
        match $outcome {
            troupe_core::git::GitOutcome::$kind { $($field),+, .. } => ($($field),+),
            other => panic!("expected {}, but got {other:?}", stringify!($kind)),
        }
    };
}

/// Asserts an outcome's kind, and words of its cause.
macro_rules! assert_cause {
    ($outcome:expr, $kind:ident, $words:expr) => {{
        let cause = $crate::run::fields!($outcome, $kind { cause });
        assert!(cause.contains($words), "{cause}");
    }};
}

pub(crate) use {assert_cause, fields};

type Carrier<'p> = Box<dyn Fn(&GitJob) -> GitReport + Send + 'p>;

pub struct Run<'p> {
    pub project: &'p Project,
    pub id: String,
    pub head: Head,
    pub furnishing: Furnishing,
    pub commits: BTreeMap<String, String>,
    pub landed: BTreeMap<String, String>,
    pub carry_out: Carrier<'p>,
}

impl<'p> Run<'p> {
    pub fn unopened(project: &'p Project, id: &str) -> Self {
        Self {
            project,
            id: id.to_owned(),
            head: Head { base: String::new(), base_commit: String::new(), tip: String::new() },
            furnishing: Furnishing { timeout_ms: 600_000, ..Furnishing::default() },
            commits: BTreeMap::new(),
            landed: BTreeMap::new(),
            carry_out: Box::new(|job| project.git().carry_out(job, &Cancel::default())),
        }
    }

    pub fn start(project: &'p Project) -> Self {
        Self::unopened(project, "r0001").opened()
    }

    pub fn opened(mut self) -> Self {
        self.head = fields!(self.open(None), Opened { head });
        self
    }

    /// `setup` is a shell script, or empty.
    pub fn furnished(mut self, copy: &[&str], setup: &str) -> Self {
        self.furnishing.copy = copy.iter().map(|path| (*path).to_owned()).collect();
        let script = format!("ROOT='{}'\n{setup}", self.project.root.display());
        self.furnishing.setup =
            if setup.is_empty() { vec![] } else { vec!["sh".into(), "-ec".into(), script] };
        self
    }

    /// The next run, whose tasks go on from the work that was kept.
    pub fn resumed(&self, closed: &Closed) -> Self {
        let mut next = Self::unopened(self.project, "r0002");
        let resumes = Some(EarlierBranch { branch: self.branch(), head: self.head.clone() });
        next.head = fields!(next.step(GitStep::Open { base: None, resumes }), Opened { head });
        next.commits = closed.kept.iter().map(|kept| (kept.worktree.clone(), kept.commit.clone())).collect();
        next
    }

    pub fn branch(&self) -> String {
        format!("troupe/{}", self.id)
    }

    pub fn root(&self) -> PathBuf {
        self.project.state.join("worktrees").join(&self.id)
    }

    pub fn folder(&self, worktree: &str) -> PathBuf {
        self.root().join(worktree)
    }

    pub fn report(&self, step: GitStep) -> GitReport {
        let repository = self.project.path.display().to_string();
        (self.carry_out)(&GitJob { repository, folder: self.id.clone(), branch: self.branch(), step })
    }

    pub fn step(&self, step: GitStep) -> GitOutcome {
        self.report(step).outcome
    }

    pub fn open(&self, base: Option<&str>) -> GitOutcome {
        self.step(GitStep::Open { base: base.map(str::to_owned), resumes: None })
    }

    pub fn preparing(&self, task: &str) -> GitStep {
        GitStep::Prepare {
            afresh: false,
            worktree: task.to_owned(),
            tip: self.head.tip.clone(),
            from: self.commits.get(task).cloned(),
            landed: self.landed.get(task).cloned(),
            furnishing: self.furnishing.clone(),
        }
    }

    pub fn prepare(&self, task: &str) -> GitOutcome {
        self.step(self.preparing(task))
    }

    /// A member's turn. Gives the conflicts that it was told of.
    #[track_caller]
    pub fn turn(&self, task: &str, script: &str) -> Vec<String> {
        let conflicts = fields!(self.prepare(task), Prepared { conflicts });
        self.sh(task, script);
        conflicts
    }

    #[track_caller]
    pub fn sh(&self, worktree: &str, script: &str) -> String {
        self.project.sh_in(&self.folder(worktree), script)
    }

    pub fn commit(&mut self, task: &str) -> GitOutcome {
        let outcome = self.step(GitStep::Commit {
            worktree: task.to_owned(),
            tip: self.head.tip.clone(),
            from: self.commits.get(task).cloned(),
            message: format!("Do {task}"),
            furnishing: self.furnishing.clone(),
        });
        if let GitOutcome::Committed { commit, .. } = &outcome {
            self.commits.insert(task.to_owned(), commit.clone());
        }
        outcome
    }

    /// Commits, and merges.
    #[track_caller]
    pub fn hand_in(&mut self, task: &str) -> GitOutcome {
        let commit = fields!(self.commit(task), Committed { commit });
        self.step(GitStep::Merge { commit, tip: self.head.tip.clone(), message: format!("Do {task}") })
    }

    pub fn stage(&self, commit: &str) -> GitOutcome {
        self.step(GitStep::Stage { commit: commit.to_owned(), furnishing: self.furnishing.clone() })
    }

    pub fn advance(&mut self, onto: &str, commit: &str) -> GitOutcome {
        let base_commit = self.head.base_commit.clone();
        let outcome = self.step(GitStep::Advance { onto: onto.into(), commit: commit.into(), base_commit });
        if matches!(outcome, GitOutcome::Advanced { .. }) {
            self.head.tip = commit.to_owned();
        }
        outcome
    }

    /// From hand-in to the move of the branch. Gives the task's diff.
    #[track_caller]
    pub fn land(&mut self, task: &str) -> Diff {
        let (onto, commit, diff) = fields!(self.hand_in(task), Merged { onto, commit, diff });
        fields!(self.stage(&commit), Staged { folder });
        fields!(self.advance(&onto, &commit), Advanced { diff });
        self.landed.insert(task.to_owned(), self.commits[task].clone());
        diff
    }

    #[track_caller]
    pub fn complete(&mut self, task: &str, script: &str) -> Diff {
        self.turn(task, script);
        self.land(task)
    }

    /// `deliverables` are those of `t1`.
    pub fn closing(&self, deliverables: &[&str]) -> GitStep {
        let leaving = |task: &str| Leaving {
            worktree: task.to_owned(),
            landed: self.landed.get(task).cloned(),
            deliverables: deliverables.iter().filter(|_| task == "t1").map(|it| (*it).to_owned()).collect(),
        };
        GitStep::Close { tip: Some(self.head.tip.clone()), worktrees: ["t1", "t2", "t3"].map(leaving).into() }
    }

    #[track_caller]
    pub fn close_with(&self, deliverables: &[&str]) -> Closed {
        match self.step(self.closing(deliverables)) {
            GitOutcome::Closed(closed) => closed,
            other => panic!("expected Closed, but got {other:?}"),
        }
    }

    #[track_caller]
    pub fn close(&self) -> Closed {
        self.close_with(&[])
    }

    pub fn shipping(&self, may_publish_base: bool) -> GitStep {
        let Head { base, base_commit, tip: described } = self.head.clone();
        let (title, body) = ("--A title".to_owned(), "The body.\n".to_owned());
        GitStep::Ship { base, base_commit, described, title, body, may_publish_base }
    }

    /// The names of the files on its branch.
    pub fn files(&self) -> String {
        self.project.files_in(&self.branch())
    }

    pub fn show(&self, path: &str) -> String {
        self.project.show(&self.branch(), path)
    }

    /// The subjects of the commits that it has added, oldest first.
    pub fn history(&self) -> String {
        let range = format!("{}..{}", self.head.base_commit, self.branch());
        self.project.sh(&format!("git log --reverse --topo-order --format=%s {range}")).replace('\n', ", ")
    }
}
