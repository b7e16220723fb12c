//! A worktree, and how far the work in it has come on its way to the run's branch.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::branch::Tested;
use crate::base::ids::{RunId, TaskId};
use crate::base::text::Text;
use crate::protocol::git::{Guide, Kept, SHARED_WORKTREE};
use crate::protocol::view::Diff;
use crate::store::storage::Change;
use crate::store::table::{Groups, Row, Table, read_only};

/// Which worktree: a task's, or with none, the one that a run's other turns share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place {
    pub run: RunId,
    pub task: Option<TaskId>,
}

impl Place {
    pub fn of_task(run: RunId, task: TaskId) -> Self {
        Self { run, task: Some(task) }
    }

    /// The name of its folder.
    pub fn name(self) -> String {
        self.task.map_or_else(|| SHARED_WORKTREE.to_owned(), String::from)
    }
}

/// Its key in the store.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.run, self.name())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Worktree {
    pub place: Place,
    /// None until it has been made.
    pub folder: Option<Text>,
    /// The branch's tip when it was last made ready for a turn. None if that has to be done again.
    pub ready_at: Option<String>,
    pub guide: Option<Guide>,
    pub listing: Vec<String>,
    pub conflicts: Vec<String>,
    /// Its last commit, or the one that it is to go on from.
    pub commit: Option<String>,
    /// Whether its latest hand-in came from a turn in this folder.
    pub has_handed_in_files: bool,
    /// Its work has been handed in, and is not yet in that commit.
    pub awaits_commit: bool,
    /// The files in it that were kept out of that commit.
    pub left_out: Vec<String>,
    pub trial: Option<Trial>,
    /// Its last commit that reached the branch.
    pub landed: Option<String>,
    /// Whether the branch has any of its task's work.
    pub has_moved_branch: bool,
    /// What its latest hand-in changes, in short.
    pub changes: Option<Diff>,
    pub kept: Option<Kept>,
}

/// Handed-in work, merged with the branch.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Trial {
    /// Where Troupe had left the branch. It differs from `onto` if someone else has committed there.
    pub tip: String,
    pub onto: String,
    /// What the branch would move to.
    pub commit: String,
    pub stage: Stage,
    pub tested: Option<Tested>,
}

/// What is next for a [`Trial`]. A `folder` has the commit checked out.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    Checkout,
    ProjectVerify {
        folder: Text,
    },
    GateVerify {
        folder: Text,
    },
    Passed,
    /// It failed with this feedback. Whether that is the author's fault depends on what it was merged onto.
    CheckoutOnto {
        failure: Text,
    },
    VerifyOnto {
        failure: Text,
        folder: Text,
    },
}

impl Trial {
    pub fn moves_branch(&self) -> bool {
        self.commit != self.tip
    }
}

impl Worktree {
    fn new(place: Place) -> Self {
        Self {
            place,
            folder: None,
            ready_at: None,
            guide: None,
            listing: Vec::new(),
            conflicts: Vec::new(),
            commit: None,
            has_handed_in_files: false,
            awaits_commit: false,
            left_out: Vec::new(),
            trial: None,
            landed: None,
            has_moved_branch: false,
            changes: None,
            kept: None,
        }
    }

    /// What outlasts its folder.
    fn remains(&self, place: Place) -> Self {
        Self {
            has_moved_branch: self.has_moved_branch,
            changes: self.changes.clone(),
            kept: self.kept.clone(),
            ..Self::new(place)
        }
    }
}

#[derive(Default)]
pub(crate) struct WorktreeIndex {
    pub run: Groups<RunId, Place>,
    pub to_commit: Groups<RunId, TaskId>,
}

impl Row for Worktree {
    const KIND: &'static str = "worktree";
    type Key = Place;
    type Index = WorktreeIndex;

    fn key(&self) -> Place {
        self.place
    }

    fn storage_key(&self) -> String {
        self.place.to_string()
    }

    fn index(&self, index: &mut WorktreeIndex, present: bool) {
        index.run.set(self.place.run, self.place, present);
        if let Some(task) = self.place.task.filter(|_| self.awaits_commit) {
            index.to_commit.set(self.place.run, task, present);
        }
    }
}

#[derive(Default)]
pub(crate) struct Worktrees(Table<Worktree>);

read_only!(Worktrees, Worktree);

impl Worktrees {
    pub fn folder_of(&self, place: Place) -> Option<&str> {
        self.get(&place)?.folder.as_deref()
    }

    pub fn of_run(&self, run: RunId) -> impl Iterator<Item = &Worktree> {
        self.by().run.iter(&run).map(|place| &self[place])
    }

    /// For a resumed run's copy of a task.
    pub fn carry_over(&mut self, old: &Worktree, place: Place) {
        let commit = old.kept.as_ref().map(|kept| kept.commit.clone());
        self.0.put(Worktree { commit, ..old.remains(place) });
    }

    pub fn mark_ready(
        &mut self,
        place: Place,
        (folder, tip): (&str, &str),
        (guide, listing): (Option<Guide>, Vec<String>),
        conflicts: Vec<String>,
    ) {
        let (folder, ready_at) = (Some(folder.into()), Some(tip.to_owned()));
        self.edit(place, |it| *it = Worktree { folder, ready_at, guide, listing, conflicts, ..it.clone() });
    }

    /// Any hand-in is over, and its next turn is to see the branch as it stands by then.
    pub fn mark_stale(&mut self, place: Place) {
        if self.get(&place).is_some_and(|it| it.ready_at.is_some() || it.awaits_commit) {
            self.edit(place, |it| (it.ready_at, it.awaits_commit) = (None, false));
        }
    }

    /// An author with no tools has not been in it. What an earlier one left there stays, and is not merged.
    pub fn begin_hand_in(&mut self, place: Place) {
        self.edit(place, |it| {
            it.has_handed_in_files = it.ready_at.is_some();
            (it.awaits_commit, it.trial, it.conflicts) = (it.has_handed_in_files, None, Vec::new());
        });
    }

    pub fn note_commit(&mut self, place: Place, commit: String, left_out: Vec<String>) {
        self.edit(place, |it| (it.commit, it.awaits_commit, it.left_out) = (Some(commit), false, left_out));
    }

    pub fn begin_trial(&mut self, place: Place, trial: Trial, changes: Option<Diff>) {
        self.edit(place, |worktree| (worktree.trial, worktree.changes) = (Some(trial), changes));
    }

    pub fn set_stage(&mut self, place: Place, stage: Stage) {
        self.edit(place, |worktree| worktree.trial.iter_mut().for_each(|trial| trial.stage = stage.clone()));
    }

    pub fn note_pass(&mut self, place: Place, tested: Tested) {
        self.edit(place, |it| it.trial.iter_mut().for_each(|trial| trial.tested = Some(tested.clone())));
    }

    pub fn drop_trial(&mut self, place: Place) {
        self.edit(place, |worktree| worktree.trial = None);
    }

    /// Its work is on the branch. A revision would be briefed afresh, so the briefing's texts can go.
    pub fn note_landing(&mut self, place: Place) {
        if self[&place].has_handed_in_files {
            self.edit(place, |it| (it.landed, it.guide, it.listing) = (it.commit.clone(), None, Vec::new()));
        }
    }

    pub fn note_move_of_branch(&mut self, place: Place) {
        self.edit(place, |worktree| worktree.has_moved_branch = true);
    }

    /// What an earlier run kept is still all there is of a worktree that was never made.
    pub fn note_kept(&mut self, run: RunId, kept: &[Kept]) {
        let by_name = std::collections::BTreeMap::from_iter(kept.iter().map(|kept| (&kept.worktree, kept)));
        for place in self.by().run.all(&run) {
            let own = by_name.get(&place.name()).map(|kept| (*kept).clone());
            self.edit(place, |it| it.kept = own.or(it.kept.take().filter(|_| it.folder.is_none())));
        }
    }

    /// Moves an ended run's worktrees out of memory.
    #[must_use]
    pub fn archive(&mut self, run: RunId) -> Vec<Change> {
        let places = self.by().run.all(&run);
        let of_tasks = places.iter().filter(|place| place.task.is_some());
        let records = of_tasks.map(|place| Change::Archive(self[place].remains(*place).record())).collect();
        places.iter().for_each(|place| self.0.remove(place));
        records
    }

    fn edit(&mut self, place: Place, edit: impl FnOnce(&mut Worktree)) {
        let mut worktree = self.get(&place).cloned().unwrap_or_else(|| Worktree::new(place));
        edit(&mut worktree);
        self.0.put(worktree);
    }
}
