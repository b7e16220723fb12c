//! Creating, changing and looking up tasks. The doc comments of the fields of a `JsonSchema` type go into
//! the tools' schemas.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::ids::{RunId, TaskId};
use crate::base::name::Name;
use crate::base::reading::is_nothing;
use crate::protocol::{Attachment, DeliverableKind, TaskStatus};

topic! {
    Task;
    TaskCommand: CreateTask, CreateTasks, UpdateTask, QueryTasks, Approve, Reject, Answer;
    TaskReply: CreatedOne, CreatedSeveral, TaskUpdate, TasksFound, Approved, Rejected, Answered
}

/// A task to create. With neither an assignee nor skills, it goes to the team's fallback.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "", extend("x-shorthand" = "description"))]
#[must_use]
pub struct NewTask {
    pub(crate) name: Option<String>,
    pub(crate) description: String,
    pub(crate) assign_to: Option<String>,
    #[serde(default)]
    #[schemars(extend("x-commas" = true))]
    pub(crate) required_skills: Vec<String>,
    /// Task ids or names.
    #[serde(default)]
    pub(crate) depends_on: Vec<String>,
}

impl NewTask {
    pub(crate) fn label(&self) -> Option<&str> {
        self.name.as_deref().filter(|name| !is_nothing(name))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CreateTask {
    pub task: NewTask,
    /// The orchestrator has no more to do in this turn.
    pub is_final: bool,
}

/// Adds all of the tasks, or none.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CreateTasks {
    pub tasks: Vec<NewTask>,
    pub is_final: bool,
}

/// A reply to a call that the orchestrator may have marked as its last.
#[derive(Serialize)]
pub(crate) struct Closing<R> {
    #[serde(flatten)]
    pub reply: R,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends_turn: Option<bool>,
}

pub(crate) type CreatedOne = Closing<TaskState>;
pub(crate) type CreatedSeveral = Closing<Created>;

/// Where a task stands after a call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TaskState {
    /// Its id.
    #[serde(rename = "task_id")]
    pub id: String,
    /// The member who does it.
    #[serde(rename = "assigned_to")]
    pub assignee: String,
    /// Its status, which a gate may have made [`TaskStatus::InReview`].
    pub status: TaskStatus,
    #[serde(skip_deserializing)]
    pub(crate) routing_reason: String,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub(crate) workflow_stage: Option<String>,
}

/// The reply of [`create_tasks`](crate::calls::create_tasks).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Created {
    /// How many were made.
    pub count: usize,
    /// The first 25. [`tasks`](crate::calls::tasks) has them all.
    pub tasks: Vec<TaskState>,
    #[serde(flatten, skip_deserializing)]
    pub(crate) rest: Option<Rest>,
}

/// The way to the new tasks that a reply has no room for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct Rest {
    pub more: &'static str,
    pub cursor: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct UpdateTask {
    pub status: Option<TaskStatus>,
    pub result: Option<String>,
    /// The JSON that a stage's schema asks for.
    pub output: Option<String>,
    /// The cause of a failure, a question, an answer, feedback or a note.
    pub message: Option<String>,
    /// The answers that a question offers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    pub assign_to: Option<String>,
    pub deliverables: Vec<NewDeliverable>,
    pub learning: Option<StatedLesson>,
    /// How long the task is to rest, before its assignee is woken for it again.
    pub wait_seconds: Option<u64>,
    pub restated: Box<Restated>,
    pub is_final: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
}

impl UpdateTask {
    pub fn lesson(&self) -> Option<&str> {
        self.learning.as_ref()?.content.as_deref()
    }
}

/// What no update can change. A model may repeat it, if it is as the task has it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Restated {
    pub description: Option<String>,
    pub depends_on: Vec<String>,
    pub has_other_tasks: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct NewDeliverable {
    #[serde(rename = "type")]
    pub kind: DeliverableKind,
    pub path: Option<String>,
    pub url: Option<String>,
    pub doc_key: Option<String>,
    pub description: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-shorthand" = "content"))]
pub(crate) struct StatedLesson {
    pub content: Option<String>,
    pub confidence: Option<f64>,
    pub category: Option<LearningCategory>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LearningCategory {
    Failure,
    Pattern,
    Fix,
    Insight,
}

impl LearningCategory {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Failure => "failure",
            Self::Pattern => "pattern",
            Self::Fix => "fix",
            Self::Insight => "insight",
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum TaskUpdate {
    Made(Box<Closing<Updated>>),
    /// The caller has news to read before it hands in.
    PutOff {
        task_id: TaskId,
        status: TaskStatus,
        assigned_to: Name,
        unread: Value,
        note: &'static str,
    },
}

#[derive(Serialize)]
pub(crate) struct Updated {
    pub task_id: TaskId,
    pub learning_captured: Option<bool>,
    #[serde(flatten)]
    pub aftermath: Option<Aftermath>,
    pub unblocked_tasks: Option<Vec<TaskId>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends_turn: Option<bool>,
    pub status: TaskStatus,
    pub assigned_to: Name,
    pub result: Option<String>,
    pub message: Option<String>,
    pub deliverables_count: Option<usize>,
    pub attached: Option<Vec<String>>,
    pub note: Option<String>,
}

/// What a change of status did besides.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Aftermath {
    SentBack { revision_count: u32, feedback: String },
    Canceled { tasks_canceled: usize },
    LoopedBack { fail_loopback: Rework },
}

#[derive(Serialize)]
pub(crate) struct Rework {
    pub rework_task_id: TaskId,
    pub rework_stage: Name,
    pub reblocked_tasks: Vec<TaskId>,
}

/// Lists a run's tasks, or gives in full the one that is named.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct QueryTasks {
    pub filter: Option<TaskFilter>,
    /// With none, all.
    pub statuses: Vec<TaskStatus>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TaskFilter {
    Mine,
    Unassigned,
    Available,
}

#[derive(Serialize)]
pub(crate) struct TasksFound {
    pub team: Name,
    pub run_id: RunId,
    pub count: usize,
    /// A page of [`ListedTask`]s, or of one [`WholeTask`].
    pub tasks: Vec<Value>,
    pub cursor: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct ListedTask<'a> {
    pub task_id: TaskId,
    pub description: Cow<'a, str>,
    pub status: TaskStatus,
    pub assigned_to: &'a str,
    pub routing_reason: &'a str,
    pub depends_on: &'a [TaskId],
    pub result: Option<Cow<'a, str>>,
    pub message: Option<Cow<'a, str>>,
    pub revision_feedback: Option<Cow<'a, str>>,
    pub revision_count: Option<u32>,
    pub deliverables_count: usize,
    pub workflow_stage: Option<&'a Name>,
    pub skipped: Option<bool>,
    pub created_at: String,
    pub updated_at: String,
    pub shortened: Option<&'static str>,
}

#[derive(Serialize)]
pub(crate) struct WholeTask<'a> {
    #[serde(flatten)]
    pub listed: ListedTask<'a>,
    pub instructions: Option<&'a str>,
    pub item: Option<&'a Value>,
    pub deliverables: Vec<Delivered<'a>>,
    pub said: Option<String>,
    pub approval: Option<Remark<'a>>,
    pub notes: Option<Vec<Remark<'a>>>,
    pub answers: Vec<Exchange<'a>>,
}

#[derive(Serialize)]
pub(crate) struct Delivered<'a> {
    #[serde(rename = "type")]
    pub kind: DeliverableKind,
    #[serde(flatten)]
    pub location: Location<'a>,
    pub description: Option<&'a str>,
    pub created_by: String,
    pub created_at: String,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Location<'a> {
    Path(&'a str),
    Name(&'a str),
    Url(&'a str),
    DocKey(&'a str),
}

#[derive(Serialize)]
pub(crate) struct Remark<'a> {
    pub from: &'a str,
    pub message: &'a str,
}

#[derive(Serialize)]
pub(crate) struct Exchange<'a> {
    pub question: &'a str,
    pub answer: &'a str,
}

/// A person passes a task that waits at a gate.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Approve {
    pub note: String,
}

#[derive(Serialize)]
pub(crate) struct Approved {
    pub task_id: TaskId,
}

/// A person sends back a task that waits at a gate.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Reject {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    pub feedback: String,
}

#[derive(Serialize)]
pub(crate) struct Rejected {
    pub attached: Vec<String>,
    pub task_id: TaskId,
    /// None if the run had no rounds left and has ended, or if it was a command's work, whose stage has failed.
    pub sent_back_to: Option<Name>,
    #[serde(skip)]
    pub is_command: bool,
}

/// A person answers a task's question.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Answer {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    pub answer: String,
}

#[derive(Serialize)]
pub(crate) struct Answered {
    pub attached: Vec<String>,
    pub task_id: TaskId,
    pub assigned_to: String,
    /// What becomes of a command, if the question was about one.
    #[serde(skip)]
    pub decision: Option<&'static str>,
}
