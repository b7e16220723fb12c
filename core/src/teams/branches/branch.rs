//! A run's branch.

use serde::{Deserialize, Serialize};

use crate::base::ids::{RunId, TaskId};
use crate::base::name::Name;
use crate::base::text::Text;
use crate::protocol::git::{Closed, EarlierBranch, Furnishing, GitJob, GitStep, Head, ProjectSettings};
use crate::protocol::view::{Diff, Shipment};
use crate::store::storage::Change;
use crate::store::table::{Row, Table, read_only};
use crate::teams::config::Project;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Branch {
    pub run: RunId,
    pub project: Name,
    /// As it was when the run began, so that an edit of the config cannot move a run to another repository.
    pub repository: Text,
    /// The name of the folder with its worktrees.
    pub folder: Text,
    pub resumes: Option<EarlierBranch>,
    /// None until the branch has been made.
    pub head: Option<Head>,
    pub changes: Diff,
    pub tested: Option<Tested>,
    /// A commit that fails `verify` through no author's fault. The owner has been told.
    pub known_failure: Option<Checked>,
    /// The one task whose work is being merged and checked.
    pub merging: Option<TaskId>,
    /// Every entry that the repository's stash has had during the run, oldest first.
    pub stash: Vec<String>,
    pub lost_from_stash: Vec<String>,
    /// The tasks that have work on it, and were then reopened or stopped and never completed.
    pub unfinished: Vec<TaskId>,
    /// None until its worktrees are gone.
    pub closed: Option<Closed>,
    pub shipment: Option<Shipment>,
}

/// A commit, and the settings that it was checked with. A verdict says nothing of other settings.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Checked {
    pub commit: String,
    verify: Vec<String>,
    furnishing: Furnishing,
}

impl Checked {
    pub fn new(commit: &str, project: &Project) -> Self {
        let ProjectSettings { verify, furnishing, .. } = project.settings();
        Self { commit: commit.to_owned(), verify, furnishing }
    }
}

/// A pass of the project's `verify`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tested {
    pub checked: Checked,
    pub command: Text,
    pub output: Text,
}

impl Branch {
    /// `instance` keeps its folder apart from those that an earlier database left.
    pub fn new(run: RunId, project: &Project, instance: &str) -> Self {
        Self {
            run,
            project: project.name.clone(),
            repository: project.path.as_str().into(),
            folder: format!("{run}-{}", String::from_iter(instance.chars().take(6))).into(),
            resumes: None,
            head: None,
            changes: Diff::default(),
            tested: None,
            known_failure: None,
            merging: None,
            stash: Vec::new(),
            lost_from_stash: Vec::new(),
            unfinished: Vec::new(),
            closed: None,
            shipment: None,
        }
    }

    pub fn going_on_from(self, old: &Self) -> Self {
        let own = old.head.clone().map(|head| EarlierBranch { branch: old.name(), head });
        Self {
            resumes: own.or_else(|| old.resumes.clone()),
            tested: old.tested.clone(),
            known_failure: old.known_failure.clone(),
            ..self
        }
    }

    pub fn name(&self) -> String {
        format!("troupe/{}", self.run)
    }

    pub fn opened(&self) -> &Head {
        self.head.as_ref().expect("nothing is done on a branch before it is made")
    }

    pub fn has_passed(&self, checked: &Checked) -> bool {
        self.tested.as_ref().is_some_and(|tested| tested.checked == *checked)
    }

    pub fn job(&self, step: GitStep) -> GitJob {
        let (repository, folder) = (self.repository.to_string(), self.folder.to_string());
        GitJob { repository, folder, branch: self.name(), step }
    }
}

impl Row for Branch {
    const KIND: &'static str = "branch";
    type Key = RunId;
    type Index = ();

    fn key(&self) -> RunId {
        self.run
    }

    fn storage_key(&self) -> String {
        self.run.to_string()
    }

    fn index(&self, (): &mut (), _: bool) {}
}

/// The branches of the live runs that work in a project.
#[derive(Default)]
pub(crate) struct Branches(Table<Branch>);

read_only!(Branches, Branch);

impl Branches {
    pub fn add(&mut self, branch: Branch) {
        self.0.put(branch);
    }

    pub fn open(&mut self, run: RunId, head: Head, changes: Diff) {
        self.0.update(&run, |branch| (branch.head, branch.changes) = (Some(head), changes));
    }

    pub fn set_merging(&mut self, run: RunId, task: Option<TaskId>) {
        self.0.update(&run, |branch| branch.merging = task);
    }

    pub fn advance(&mut self, run: RunId, tip: &str, changes: Diff, tested: Option<Tested>) {
        self.0.update(&run, |branch| {
            branch.head.iter_mut().for_each(|head| tip.clone_into(&mut head.tip));
            (branch.changes, branch.tested) = (changes, tested);
        });
    }

    pub fn note_pass(&mut self, run: RunId, tested: Tested) {
        self.0.update(&run, |branch| branch.tested = Some(tested));
    }

    pub fn note_failure(&mut self, run: RunId, checked: Checked) {
        self.0.update(&run, |branch| branch.known_failure = Some(checked));
    }

    /// Gives the entries that have gone. Only the first `known` count, since a later one may be newer than
    /// this look at the stash.
    pub fn note_stash(&mut self, run: RunId, now: &[String], known: usize) -> Vec<String> {
        let Branch { stash, lost_from_stash, .. } = &self[&run];
        let is_newly_lost = |entry: &&String| !now.contains(entry) && !lost_from_stash.contains(entry);
        let lost = Vec::from_iter(stash.iter().take(known).filter(is_newly_lost).cloned());
        let new = Vec::from_iter(now.iter().filter(|entry| !stash.contains(entry)).cloned());
        if !lost.is_empty() || !new.is_empty() {
            self.0.update(&run, |branch| {
                branch.stash.extend(new);
                branch.lost_from_stash.extend(lost.iter().cloned());
            });
        }
        lost
    }

    pub fn close(&mut self, run: RunId, closed: Closed, unfinished: Vec<TaskId>) {
        self.0.update(&run, |branch| {
            (branch.closed, branch.stash) = (Some(closed), Vec::new());
            branch.unfinished.extend(unfinished);
        });
    }

    /// Gives the change to make in the archive, where a closed branch is.
    #[must_use]
    pub fn note_shipment(closed: Branch, shipment: Shipment) -> Change {
        Change::Archive(Branch { shipment: Some(shipment), ..closed }.record())
    }

    /// Moves an ended run's branch out of memory.
    #[must_use]
    pub fn archive(&mut self, run: RunId) -> Option<Change> {
        let record = self.get(&run)?.record();
        self.0.remove(&run);
        Some(Change::Archive(record))
    }
}
