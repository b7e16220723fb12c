//! Starting, steering and ending runs.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::tasks::{LearningCategory, NewTask, Rest, TaskState};
use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::base::text::Text;
use crate::protocol::{Attachment, RunStatus, TaskStatus};

topic! {
    Run;
    RunCommand: StartRun, QueryRun, CompleteRun, TellRun, CancelRun, ResumeRun;
    RunReply: Started, RunFound, RunCompletion, Told, Canceled
}

/// Starts a run, whose result is posted to the requester's chat. The reply has `run_id`, `status`,
/// `orchestrator`, `team_agents`, and `tasks` or `workflow_tasks`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct StartRun {
    /// What the run is to achieve. The team cannot see the conversation, so this must have all that it needs to
    /// know.
    pub goal: String,
    /// A ready-made plan, written as for `team_task`. A team that has a workflow's template refuses it.
    pub tasks: Vec<NewTask>,
    /// The name of one of the team's projects. It is needed only if the team has several.
    pub project: Option<String>,
    /// Values for the team's inputs, by name, as a person would type them.
    pub inputs: BTreeMap<String, String>,
    /// A start that is repeated with the same key gives the same run, even after that has ended. With another
    /// goal, other inputs or another project it is refused. A key belongs to one team and one chat, and lasts
    /// until its run is deleted.
    pub key: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
}

/// The reply of [`start_run`](crate::calls::start_run).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Started {
    /// The run's id.
    #[serde(rename = "run_id")]
    pub run: String,
    /// Its status.
    pub status: RunStatus,
    /// The names that its members know its attachments by.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attached: Vec<String>,
    #[serde(skip_deserializing)]
    pub(crate) orchestrator: Option<Name>,
    #[serde(skip_deserializing)]
    pub(crate) team_agents: Vec<String>,
    #[serde(skip_deserializing)]
    pub(crate) note: Option<String>,
    /// The first 25 of the tasks that it starts with. [`tasks`](crate::calls::tasks) has them all.
    #[serde(default, alias = "workflow_tasks", skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<TaskState>,
    /// What a team with stages has in place of `tasks`.
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub(crate) workflow_tasks: Vec<TaskState>,
    #[serde(flatten, skip_deserializing)]
    pub(crate) rest: Option<Rest>,
}

/// Gives a run's `status`, `goal`, `tasks` (a count for each state), `usage` and `waiting_for_user`, and its
/// `result` or `reason` once it has ended. In a project it also gives `branch` and `hand_over`. With several
/// runs to choose from it gives `active_runs`, and with none, the status `no_active_run` or `not_found`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct QueryRun {
    pub cursor: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub(crate) enum RunFound {
    NotFound {
        message: String,
    },
    NoActiveRun {
        message: String,
        last_run_id: Option<RunId>,
    },
    /// A [`RunSummary`] or [`ActiveRuns`], or as much of it as a reply holds.
    #[serde(untagged)]
    Page(Value),
}

#[derive(Serialize)]
pub(crate) struct RunSummary<'a> {
    pub run_id: RunId,
    pub status: RunStatus,
    pub goal: &'a str,
    pub inputs: Option<&'a Map<String, Value>>,
    pub instructions: Option<&'a [Text]>,
    pub attachments: Option<Vec<String>>,
    pub orchestrator: Option<&'a Name>,
    pub started_at: String,
    pub tasks: BTreeMap<TaskStatus, usize>,
    pub round_count: u32,
    pub usage: Spent,
    pub cost: Option<String>,
    pub schedule: Option<Scheduled<'a>>,
    pub delay: Option<String>,
    pub waiting_for_user: Option<Vec<String>>,
    pub completed_at: Option<String>,
    pub reason: Option<&'a str>,
    pub result: Option<&'a str>,
    pub branch: Option<String>,
    pub hand_over: Option<String>,
}

/// What a schedule has given its run.
#[derive(Serialize)]
pub(crate) struct Scheduled<'a> {
    pub name: &'a Name,
    pub due: &'a str,
    pub last_result: Option<&'a str>,
    pub only_if_output: Option<&'a str>,
}

#[derive(Serialize)]
pub(crate) struct Spent {
    pub turns: u64,
    pub tokens: u64,
}

#[derive(Serialize)]
pub(crate) struct ActiveRuns {
    pub active_runs: Vec<ActiveRun>,
}

#[derive(Serialize)]
pub(crate) struct ActiveRun {
    pub run_id: RunId,
    pub status: RunStatus,
    pub goal: String,
}

/// Ends the run with its result. Only the orchestrator or the requester may. It is refused while a task can
/// still move, or a task's result is still to come. The reply has `status`, `learnings` and `consolidation`, or
/// the status `already_completed`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CompleteRun {
    /// The run's result.
    pub result: Option<String>,
    /// With `complete`, it stands in for a missing result, but is never taken for a pointer to earlier words.
    pub message: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum RunCompletion {
    Already {
        run_id: RunId,
        status: &'static str,
    },
    /// The orchestrator has news to read first.
    PutOff {
        run_id: RunId,
        status: RunStatus,
        unread: Value,
        note: &'static str,
    },
    Ended {
        run_id: RunId,
        status: RunStatus,
        reason: Option<String>,
        ends_turn: Option<bool>,
        learnings: Vec<KeptLesson>,
        consolidation: Option<Consolidation>,
    },
}

#[derive(Serialize)]
pub(crate) struct KeptLesson {
    pub key: String,
    pub value: String,
    pub confidence: f64,
    pub category: LearningCategory,
}

#[derive(Serialize)]
pub(crate) struct Consolidation {
    pub count: usize,
    pub categories: BTreeSet<&'static str>,
}

/// Adds an instruction to a run that is under way. Every later briefing has it, and a member at work sees it
/// before it can hand in. Work that is already completed is not redone. If nobody would read the instruction,
/// it is refused.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TellRun {
    /// With `tell`, what the team must now also know.
    pub message: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
}

#[derive(Serialize)]
pub(crate) struct Told {
    pub run_id: RunId,
    pub status: RunStatus,
    pub told: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attached: Vec<String>,
    pub note: &'static str,
    #[serde(skip)]
    pub team: Name,
    /// Why the run does not move now, if it does not.
    #[serde(skip)]
    pub halt: Option<String>,
}

/// Cancels the run and stops its turns.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CancelRun {
    /// Why the run is canceled.
    pub reason: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Canceled {
    pub run_id: RunId,
    pub status: RunStatus,
    pub tasks_canceled: usize,
}

/// Lets a paused run go on, or has a run that waits for a provider try now. From a failed or canceled run it
/// starts a new one, which keeps the completed tasks, has a fresh budget and reports to this chat. A run can be
/// resumed in that way once. Advice becomes an instruction for every later briefing.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ResumeRun {
    pub advice: String,
    pub attachments: Vec<Attachment>,
}
