//! Everything that a rule may read. Rules only ever borrow it shared, so nothing can be changed through it.

use std::collections::BTreeSet;
use std::ops::Deref;

use super::journal::Journal;
use super::state::State;
use crate::base::ids::{RunId, TaskId};
use crate::base::name::Name;
use crate::base::refusal::{Result, refusal};
use crate::base::text::{Text, quoted};
use crate::base::time::{Timestamp, Uptime};
use crate::store::ledger::Ledger;
use crate::store::storage::Archive;
use crate::teams::config::{Gate, Settings, Stage, Team};
use crate::teams::memory::{Document, Entry, Inbox, Message, Shelf, Tray, document_key};
use crate::teams::runs::Run;
use crate::teams::tasks::Task;

pub(crate) struct World<'a> {
    pub config: Settings<'a>,
    pub state: &'a mut State,
    pub archive: &'a dyn Archive,
    pub journal: Journal<'a>,
}

impl Deref for World<'_> {
    type Target = State;

    fn deref(&self) -> &State {
        self.state
    }
}

impl<'a> World<'a> {
    pub fn ledger(&self) -> &Ledger {
        self.journal.ledger()
    }

    pub fn now(&self) -> Timestamp {
        self.ledger().now
    }

    pub fn uptime(&self) -> Uptime {
        self.ledger().uptime
    }

    pub fn task(&self, id: TaskId) -> &Task {
        &self.tasks[&id]
    }

    /// The team of a live run, if its config can be used.
    pub fn configured_team_of(&self, run: RunId) -> Option<&'a Team> {
        self.config.teams.get(&self.runs[&run].team)
    }

    /// The team of a run that [can move](Self::can_move).
    pub fn team_of(&self, run: RunId) -> &'a Team {
        self.configured_team_of(run).expect("a working run's team is configured")
    }

    /// The stage of a live run's task, if the config has it.
    pub fn stage_of(&self, task: &Task) -> Option<&'a Stage> {
        self.configured_team_of(task.run)?.workflow.stage(task.stage.as_ref()?)
    }

    pub fn has_schema(&self, task: &Task) -> bool {
        self.stage_of(task).is_some_and(|stage| stage.output.is_some())
    }

    /// The COMPLETED gate of a live run's task.
    pub fn gate_of(&self, task: &Task) -> Option<&'a Gate> {
        self.configured_team_of(task.run)?.workflow.completion_of(task.stage.as_ref())
    }

    /// Whether it has not ended, and its team's config can be used.
    pub fn can_move(&self, run: RunId) -> bool {
        self.runs.is_working(run) && !self.runs[&run].awaits_config && self.configured_team_of(run).is_some()
    }

    pub fn can_afford_turn(&self, run: RunId) -> bool {
        self.runs[&run].can_afford_turn(self.team_of(run))
    }

    /// Whether the files that a run's tasks hand in are copied, for its chat or for the operator.
    pub fn keeps_files_of(&self, run: RunId) -> bool {
        let origin = &self.runs[&run].origin;
        (origin.is_operator() || self.config.platforms.of(origin).file_bytes.is_some())
            && self.archive.state_folder().is_some()
    }

    /// The live runs in which this request has changed something.
    pub fn touched_runs(&self) -> BTreeSet<RunId> {
        let runs = self.runs.touched().map(|run| run.id).chain(self.tasks.touched().map(|task| task.run));
        let runs = runs.chain(self.duties.touched().map(|duty| duty.run));
        let runs = runs.chain(self.sessions.touched().map(|session| session.run));
        let runs = runs.chain(self.operations.touched().map(|operation| operation.lane.run()));
        runs.filter(|run| self.runs.get(run).is_some()).collect()
    }

    /// A member's mail in a run. That of a resumed run goes on, unless it was for a spawned member.
    pub fn inbox(&self, run: RunId, member: &Name) -> Inbox<'_> {
        match self.members.is_spawned(run, member) {
            true => self.mail.inbox_in(run, member),
            false => self.mail.inbox(&self.runs[&run], member),
        }
    }

    /// The messages in its [inbox](Self::inbox), oldest first.
    pub fn unread(&self, run: RunId, member: &Name) -> impl Iterator<Item = &Message> + use<'_> {
        self.inbox(run, member).read(Tray::All, 0)
    }

    /// The instructions that no member has been shown.
    pub fn unread_instructions(&self, run: RunId) -> &[Text] {
        let sessions = self.sessions.by().run.iter(&run).map(|id| &self.sessions[id]);
        let seen = sessions
            .map(|session| session.instructions_seen)
            .fold(self.runs[&run].inherited_instructions, Ord::max);
        self.runs[&run].instructions.get(seen..).unwrap_or_default()
    }

    pub fn entry(&self, shelf: &Shelf, key: &str) -> Option<&Entry> {
        shelf.find(&self.values, key, self.now())
    }

    pub fn document(&self, shelf: &Shelf, key: &str) -> Option<&Document> {
        shelf.find(&self.documents, &document_key(key), self.now())
    }

    pub fn document_part(&self, document: &Document, part: usize) -> Result<String> {
        let (kind, key) = document.place_of(part);
        self.read_archive(kind, &key)?.ok_or_else(|| {
            let key = quoted(&document.slot.key);
            refusal!(Storage, "The text of {key} is missing from the database. Store it again.")
        })
    }

    pub fn document_body(&self, document: &Document) -> Result<String> {
        (0..document.part_count()).map(|part| self.document_part(document, part)).collect()
    }

    /// A document as a run's members have it, unless it is the work of another run that is under way.
    pub fn document_of(&self, run: &Run, key: &str) -> Option<&Document> {
        let shelf = Shelf::of_members(run);
        self.document(&shelf, key).filter(|found| shelf.other_live_run(&found.slot, &self.runs).is_none())
    }
}
