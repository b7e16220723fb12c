//! Creating, changing and looking up tasks. The doc comments of the fields of a `JsonSchema` type go into
//! the tools' schemas, unless the field has a `description` of its own.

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
    /// A name by which this run's other tasks and commands can refer to the task.
    #[schemars(description = "")]
    pub(crate) name: Option<String>,
    /// What is to be done.
    #[schemars(description = "")]
    pub(crate) description: String,
    pub(crate) assign_to: Option<String>,
    /// Without `assign_to`, the task goes to a member with all of these skills, or else with the most of them.
    /// If nobody has any, `routing.fallback` decides. Ties go to a member that is not stopped, then to the one
    /// with the fewest unfinished tasks in the run, and then to the first in the config.
    #[serde(default)]
    #[schemars(description = "", extend("x-commas" = true))]
    pub(crate) required_skills: Vec<String>,
    /// The tasks that must be completed first, by their exact ids or by their names.
    #[serde(default)]
    #[schemars(description = "Task ids or names.")]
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

/// Adds one task, from `description` and optionally `name`, `assign_to`, `required_skills` and `depends_on`. Or
/// it adds all of `tasks`, or none of them if one is refused. For each task, the reply has `task_id`,
/// `assigned_to`, `status` and `routing_reason`.
///
/// The reason is `direct_assign`, `skill_exact_match`, `skill_best_fit`, `fallback_to_orchestrator`,
/// `fallback_to_member`, `fallback_least_loaded` or `peer_auto_assign`. For a stage it may also be
/// `workflow_role:ROLE` or `workflow_command`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CreateTasks {
    /// Several tasks, which may depend on each other by name.
    pub tasks: Vec<NewTask>,
    /// The orchestrator sets this on its last `create` or `update`, which ends its turn.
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

/// Changes a task: hands it in, fails it, asks or answers a question, gives a verdict, or reassigns it. The
/// reply has the task's state, and `unblocked_tasks`, `tasks_canceled`, `revision_count` or `fail_loopback`
/// where they apply. If it has `unread`, an instruction or a message has come meanwhile: the hand-in has not
/// counted, and must be made again.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct UpdateTask {
    /// The task's new status. Who may set which is in `docs/reference/task-states.md`.
    pub status: Option<TaskStatus>,
    /// What the task produced. If `COMPLETED` is set without one, the turn goes on and its last words become
    /// the result.
    pub result: Option<String>,
    /// The JSON that a stage's schema asks for, as text.
    pub output: Option<String>,
    /// The cause for `FAILED`, the question for `INPUT_REQUIRED`, the answer for `WORKING`, the feedback for
    /// `REVISION_REQUESTED`, or advice for a retry with `PENDING`. By itself it is a note on the task.
    pub message: Option<String>,
    /// The answers that a question offers. A chat shows them as buttons.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    /// Who is to do the task: a member's name, or a role that only one member has. Naming another member takes
    /// `can_delegate`.
    pub assign_to: Option<String>,
    /// What the task hands in besides its result. A `file` has a `path`, a `url` has a `url`, a `doc` has a
    /// `doc_key`, and an `artifact` has only its description. A relative path starts at the member's workspace,
    /// and teammates are given the full one. Files and documents are sent to the run's chat.
    pub deliverables: Vec<NewDeliverable>,
    /// A lesson for later runs. If they are left out, `confidence` is 0.7 out of 1, and `category` is
    /// `insight`, or `failure` for a task that fails. Troupe also learns from the cause of a failure and from
    /// the start of a result, with a confidence of 0.5.
    pub learning: Option<StatedLesson>,
    /// Ends the turn, and has the member woken in the same session after this long. Give no status with it. The
    /// task stays `WORKING`, no attempt is used up, and the member is free for other work. The gateway's
    /// downtime counts toward the wait, and a manager's note on the task ends it early.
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

/// Lists a run's tasks, or gives in full the one that `task_id` names.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct QueryTasks {
    /// `mine` gives the caller's tasks, and `available` those of them that are `PENDING`. `unassigned` is
    /// always empty, since routing assigns every task.
    pub filter: Option<TaskFilter>,
    /// Only tasks with one of these statuses. With none, all.
    pub statuses: Vec<TaskStatus>,
    /// How many tasks to list at most.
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

/// Approves the work of a task that waits for a person. A note goes to the tasks that follow, and to the
/// summing-up.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Approve {
    pub note: String,
}

#[derive(Serialize)]
pub(crate) struct Approved {
    pub task_id: TaskId,
}

/// Sends back the work of a task that waits for a person, with what to change.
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

/// Answers a task's question. For a stage's command that was cut off, the answer is `again` to run it again,
/// `done` to go on without its output, or `fail` to fail the stage.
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
