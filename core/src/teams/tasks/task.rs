//! A task, as it is stored.

use serde::{Deserialize, Serialize};

use super::flow::{Flow, Kind, is_default};
use super::kept::KeptFile;
use super::status::Status;
use super::verdict::Verdict;
use crate::base::ids::{AttemptId, RunId, TaskId};
use crate::base::name::Name;
use crate::base::text::Text;
use crate::base::time::{Timestamp, Uptime};
use crate::protocol::DeliverableKind;
use crate::teams::terms::{Author, Job, Said};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Task {
    pub id: TaskId,
    pub run: RunId,
    /// What its creator called it, for `depends_on`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Name>,
    pub description: Text,
    pub status: Status,
    pub assignee: Name,
    pub creator: Author,
    /// The duty that its creator was busy with, whose next attempt must not create it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created_for: Option<Job>,
    pub placement: Placement,
    pub skills: Vec<Name>,
    pub depends_on: Vec<TaskId>,
    pub stage: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub flow: Flow,
    pub result: Option<Text>,
    /// What its assignee said and did not hand in.
    #[serde(default, skip_serializing_if = "Said::is_empty")]
    pub said: Said,
    /// The attempt that handed it in with no result, until that turn ends. Its last words may be the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub awaits_words: Option<AttemptId>,
    /// What its approver added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<Note>,
    /// What the orchestrator or the approver said when it left the decision to a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<Text>,
    /// What its managers have told its assignee.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    /// Its assignee's latest notes on how far it has come, for any later attempt.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub progress: Vec<Text>,
    /// The latest note: a question, the cause of a failure, or a word on progress.
    pub message: Option<Text>,
    /// The answers that its latest question offers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Text>,
    /// What to do differently. It is kept until the work is handed in again.
    pub feedback: Option<Text>,
    /// Questions and their answers, for any later attempt.
    pub answers: Vec<(Text, Text)>,
    pub deliverables: Vec<Deliverable>,
    pub revisions: u32,
    /// The latest, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verdicts: Vec<Verdict>,
    /// Its ids in the runs that its own goes on from, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_ids: Vec<TaskId>,
    pub waiting: Option<Waiting>,
    /// Who last handed it in, which a change of assignee does not alter.
    pub submitted_by: Option<Name>,
    /// The folder that a command-line member handed it in from, which the host does not know.
    pub submitted_in: Option<Text>,
    /// The host's session that it was handed in from, whose sandbox has its files.
    #[serde(skip_serializing_if = "Option::is_none")]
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

/// Why a task has its assignee.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Placement {
    /// The `routing_reason`.
    pub reason: Text,
    /// The same in words.
    pub explanation: Text,
}

impl Placement {
    /// How the `routing_reason` of a stage begins, if the template chose its member.
    pub const BY_ROLE: &str = "workflow_role:";

    pub fn is_by_role(&self) -> bool {
        self.reason.starts_with(Self::BY_ROLE)
    }

    /// Whether nobody was named for it, and nobody had its skills.
    pub fn is_fallback(&self) -> bool {
        self.reason.starts_with("fallback_")
    }
}

/// An assignee, and why.
pub(crate) type Route = (Name, Placement);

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
    /// Its stage's command starts once its folder is ready, and its stage has room.
    Launch,
    Command {
        serial: u64,
        deadline: Uptime,
    },
    /// Its work is on its way to the run's branch. Once cleared, it has only to be put there.
    Merge {
        is_cleared: bool,
    },
}

impl Waiting {
    pub fn check(&self) -> Option<u64> {
        if let Self::Check { serial, .. } | Self::Command { serial, .. } = self {
            Some(*serial)
        } else {
            None
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Deliverable {
    pub kind: DeliverableKind,
    /// The path, URL, document key or description that says where it is.
    pub location: Text,
    pub description: Option<Text>,
    pub created_by: Author,
    pub created_at: Timestamp,
    /// For a file: the folder that the host says its member worked in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub named_in: Option<Text>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<KeptFile>,
}

impl Task {
    pub fn is_for_member(&self) -> bool {
        self.flow.kind == Kind::Member
    }

    /// Who does it, in words.
    pub fn doer(&self) -> &str {
        if self.is_for_member() { self.assignee.as_str() } else { "Troupe" }
    }

    /// The task of the stage that it is an item of.
    pub fn whole(&self) -> Option<TaskId> {
        Some(self.flow.item.as_ref()?.of)
    }

    /// Whether it is an item that a new list has left out.
    pub fn is_left_out(&self) -> bool {
        self.flow.item.as_ref().is_some_and(|item| item.position.is_none())
    }

    /// The task that has its place among the stages.
    pub fn node(&self) -> TaskId {
        self.whole().unwrap_or(self.id)
    }

    /// Whether it is ready, and Troupe has to do something first: open its stage, start its command, or skip it.
    pub fn awaits_opening(&self) -> bool {
        let is_unopened = self.stage.is_some() && !(self.flow.is_open && self.is_for_member());
        self.status.is_about_to_start() && (is_unopened || self.flow.is_waived)
    }

    /// Whether it has only to be started by its stage. An item has no dependencies of its own.
    pub(super) fn is_held_item(&self) -> bool {
        self.status == Status::Blocked && self.whole().is_some()
    }

    /// What its assignee wrote and never handed in: a draft of the result, and the words that ended turns.
    pub fn unreported(&self) -> Option<String> {
        let mut all = self.said.clone();
        self.result.iter().filter(|_| self.submitted_by.is_none()).for_each(|draft| all.add(draft));
        all.joined()
    }

    pub fn asked_member(&self) -> Option<&Name> {
        if let Some(Waiting::Member { name, .. }) = &self.waiting { Some(name) } else { None }
    }

    /// The serial number of the check or the command that the host runs for it.
    pub fn running_check(&self) -> Option<u64> {
        self.waiting.as_ref()?.check()
    }

    pub fn was_given_up(&self) -> bool {
        self.status == Status::Canceled && self.failure.is_some()
    }

    /// To a person, a task that was canceled because it failed has failed.
    pub fn shown_status(&self) -> Status {
        if self.was_given_up() { Status::Failed } else { self.status }
    }

    pub fn is_unrepaired_failure(&self) -> bool {
        self.failure.is_some() && self.status.has_ended()
    }
}
