//! A task, and the look-ups that keep a call's cost apart from the size of its run.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Job, Said};
use crate::base::name::Name;
use crate::base::text::Text;
use crate::base::time::{Timestamp, Uptime};
use crate::protocol::DeliverableKind;
use crate::store::table::{Groups, Row};
use crate::teams::ids::{AttemptId, RunId, TaskId};
use crate::teams::status::Status;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Task {
    pub id: TaskId,
    pub run: RunId,
    /// What its creator called it, for `depends_on`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<Name>,
    pub description: Text,
    pub status: Status,
    pub assignee: Name,
    pub creator: Author,
    /// The duty that its creator was busy with, whose next attempt must not create it again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub created_for: Option<Job>,
    pub placement: Placement,
    pub skills: Vec<Name>,
    pub depends_on: Vec<TaskId>,
    pub stage: Option<Name>,
    pub result: Option<Text>,
    /// What its assignee said and did not hand in.
    #[serde(default, skip_serializing_if = "Said::is_empty")]
    pub said: Said,
    /// The attempt that handed it in with no result, until that turn ends. Its last words may be the result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub awaits_words: Option<AttemptId>,
    /// What its approver added.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval: Option<Note>,
    /// What the orchestrator or the approver said when it left the decision to a person.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<Text>,
    /// What its managers have told its assignee.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    /// The latest note: a question, the cause of a failure, or a word on progress.
    pub message: Option<Text>,
    /// What to do differently. It is kept until the work is handed in again.
    pub feedback: Option<Text>,
    /// Questions and their answers, for any later attempt.
    pub answers: Vec<(Text, Text)>,
    pub deliverables: Vec<Deliverable>,
    pub revisions: u32,
    pub waiting: Option<Waiting>,
    /// Who last handed it in, which a change of assignee does not alter.
    pub submitted_by: Option<Name>,
    /// The folder that a command-line member handed it in from, which the host does not know.
    pub submitted_in: Option<Text>,
    /// The host's session that it was handed in from, whose sandbox has its files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submitted_from: Option<Text>,
    /// Why it last failed. Only completing it clears this.
    pub failure: Option<Text>,
    /// It was canceled because someone decided that it is not needed.
    pub dropped: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Note {
    pub from: Author,
    pub text: Text,
    /// Whether the assignee has been shown it.
    pub is_seen: bool,
}

/// Who did something.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Author {
    Member(Name),
    Requester,
    /// Someone who wrote `/team`.
    Person,
    Engine,
}

impl Author {
    pub fn in_words(&self) -> &str {
        match self {
            Self::Member(name) => name.as_str(),
            Self::Requester | Self::Person => "the requester",
            Self::Engine => "Troupe",
        }
    }
}

impl fmt::Display for Author {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Member(name) => name.as_str(),
            Self::Requester => "__leader__",
            Self::Person => "__command__",
            Self::Engine => "__system__",
        })
    }
}

/// Why a task has its assignee.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Placement {
    /// The `routing_reason`.
    pub reason: Text,
    /// The same in words.
    pub explanation: Text,
}

/// Whose decision a task waits for. Any change of status ends the wait.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Waiting {
    Orchestrator {
        told: bool,
    },
    Person,
    Approver(Name),
    /// The teammate that its assignee asked.
    Member {
        name: Name,
        /// None while the run can wake nobody.
        deadline: Option<Uptime>,
    },
    /// Its check starts once nothing else uses its assignee's workspace.
    Workspace,
    Check {
        serial: u64,
        deadline: Uptime,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Deliverable {
    pub kind: DeliverableKind,
    /// The path, URL, document key or description that says where it is.
    pub location: Text,
    pub description: Option<Text>,
    pub created_by: Author,
    pub created_at: Timestamp,
}

impl Task {
    /// What its assignee wrote and never handed in: a draft of the result, and the words that ended turns.
    pub fn unreported(&self) -> Option<String> {
        let mut all = self.said.clone();
        self.result.iter().filter(|_| self.submitted_by.is_none()).for_each(|draft| all.add(draft));
        all.joined()
    }

    pub fn asked_member(&self) -> Option<&Name> {
        if let Some(Waiting::Member { name, .. }) = &self.waiting { Some(name) } else { None }
    }

    pub fn is_unrepaired_failure(&self) -> bool {
        self.failure.is_some() && self.status.has_ended()
    }
}

#[derive(Default)]
pub(crate) struct TaskIndex {
    pub run: Groups<RunId, TaskId>,
    pub status: Groups<(RunId, Status), TaskId>,
    /// A member's tasks that have not ended.
    pub load: Groups<(RunId, Name), TaskId>,
    pub assignee: Groups<(RunId, Name, Status), TaskId>,
    /// By skill: the tasks that nobody had the skills for, and that nobody has begun.
    pub unmatched: Groups<(RunId, Name), TaskId>,
    pub dependents: Groups<TaskId, TaskId>,
    pub stage: Groups<RunId, TaskId>,
    /// By its label, or its stage's name.
    pub named: Groups<(RunId, Name), TaskId>,
    pub created_for: Groups<Job, TaskId>,
    pub awaiting_words: Groups<RunId, TaskId>,
    pub for_orchestrator: Groups<RunId, TaskId>,
    pub for_person: Groups<RunId, TaskId>,
    pub for_member: Groups<RunId, TaskId>,
    pub reply_deadline: Groups<Uptime, TaskId>,
    pub checking: Groups<RunId, TaskId>,
    pub check_deadline: Groups<Uptime, TaskId>,
    pub to_check: Groups<RunId, TaskId>,
    /// These two are by the assignee's name, which members of several teams may have.
    pub checking_for: Groups<Name, TaskId>,
    pub to_check_for: Groups<Name, TaskId>,
}

impl TaskIndex {
    pub fn counts(&self, run: RunId) -> BTreeMap<Status, usize> {
        let count = |status| (status, self.status.count(&(run, status)));
        Status::ALL.map(count).into_iter().filter(|(_, count)| *count > 0).collect()
    }

    /// The tasks that can still move by themselves: neither ended nor blocked.
    pub fn active(&self, run: RunId) -> impl Iterator<Item = TaskId> {
        active_statuses().flat_map(move |status| self.status.iter(&(run, status)).copied())
    }

    pub fn active_count(&self, run: RunId) -> usize {
        active_statuses().map(|status| self.status.count(&(run, status))).sum()
    }
}

fn active_statuses() -> impl Iterator<Item = Status> {
    Status::ALL.into_iter().filter(|status| !status.has_ended() && *status != Status::Blocked)
}

impl Row for Task {
    const KIND: &'static str = "task";
    type Key = TaskId;
    type Index = TaskIndex;

    fn key(&self) -> TaskId {
        self.id
    }

    fn storage_key(&self) -> String {
        self.id.to_string()
    }

    fn index(&self, index: &mut TaskIndex, present: bool) {
        let (id, run) = (self.id, self.run);
        index.run.set(run, id, present);
        index.status.set((run, self.status), id, present);
        index.assignee.set((run, self.assignee.clone(), self.status), id, present);
        if matches!(self.status, Status::Blocked | Status::Pending)
            && self.placement.reason.starts_with("fallback_")
        {
            self.skills.iter().for_each(|skill| index.unmatched.set((run, skill.clone()), id, present));
        }
        if !self.status.has_ended() {
            index.load.set((run, self.assignee.clone()), id, present);
        }
        if self.stage.is_some() {
            index.stage.set(run, id, present);
        }
        if let Some(name) = self.label.as_ref().or(self.stage.as_ref()) {
            index.named.set((run, name.clone()), id, present);
        }
        if let Some(job) = &self.created_for {
            index.created_for.set(job.clone(), id, present);
        }
        if self.awaits_words.is_some() {
            index.awaiting_words.set(run, id, present);
        }
        for dependency in &self.depends_on {
            index.dependents.set(*dependency, id, present);
        }
        match self.waiting {
            Some(Waiting::Orchestrator { .. }) => index.for_orchestrator.set(run, id, present),
            Some(Waiting::Person) => index.for_person.set(run, id, present),
            Some(Waiting::Member { deadline, .. }) => {
                index.for_member.set(run, id, present);
                deadline.into_iter().for_each(|at| index.reply_deadline.set(at, id, present));
            }
            Some(Waiting::Check { deadline, .. }) => {
                index.checking.set(run, id, present);
                index.checking_for.set(self.assignee.clone(), id, present);
                index.check_deadline.set(deadline, id, present);
            }
            Some(Waiting::Workspace) => {
                index.to_check.set(run, id, present);
                index.to_check_for.set(self.assignee.clone(), id, present);
            }
            Some(Waiting::Approver(_)) | None => {}
        }
    }
}
