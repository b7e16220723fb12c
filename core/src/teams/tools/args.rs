//! The tools as models read them. Doc comments here become schema descriptions, and every word of
//! them is paid for in every turn.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::teams::state::{DeliverableKind, LearningCategory};
use crate::teams::status::Status;

pub(super) const RUN_FOR_REQUESTERS: &str = "Have a team of agents work on a goal. After start, tell the user and end \
     your turn: the team works on its own and its result is posted to this conversation. Do not poll.";
pub(super) const RUN_FOR_MEMBERS: &str =
    "See your run's status. The orchestrator ends the run with complete, whose result goes to the requester.";
pub(super) const TASK_FOR_MEMBERS: &str = "Report on your task (update), add tasks (create) or look them up (query). \
     Ready tasks start by themselves: never poll or wait.";
pub(super) const TASK_FOR_REQUESTERS: &str = "Look up (query), add (create), or reassign, retry, cancel and answer (update) the tasks of a team's run.";
pub(super) const MEMORY: &str = "The team's shared memory: small values (kv) and long documents (docs).";
pub(super) const SEND: &str =
    "Message a teammate, or publish an event on a topic. Not for reporting on your task.";
pub(super) const MEMBER: &str = "Add members to this run, or remove, interrupt or list them.";
pub(super) const INBOX: &str = "Read your messages, topic events, or the team's activity log.";

#[derive(Deserialize, JsonSchema)]
pub(super) struct RunArgs {
    pub action: RunAction,
    /// Needed only to choose among several teams.
    pub team: Option<String>,
    /// start: all that the team needs to know. It cannot see this conversation.
    pub goal: Option<String>,
    /// start: an optional ready-made plan.
    #[serde(default)]
    pub tasks: Vec<TaskSpec>,
    pub run_id: Option<String>,
    /// complete: the final answer for the requester.
    pub result: Option<String>,
    /// cancel: why.
    pub reason: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum RunAction {
    Start,
    Status,
    Complete,
    Cancel,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-shorthand" = "description"))]
pub(crate) struct TaskSpec {
    /// A label for depends_on in this call.
    pub name: Option<String>,
    pub description: String,
    /// A member. Leave out to route by skills.
    pub assign_to: Option<String>,
    #[serde(default)]
    pub required_skills: Vec<String>,
    /// Task ids, or names from this call.
    #[serde(default)]
    pub depends_on: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct TaskArgs {
    pub action: TaskAction,
    pub team: Option<String>,
    pub run_id: Option<String>,
    /// create: several tasks at once.
    #[serde(default)]
    pub tasks: Vec<TaskSpec>,
    /// create: one task.
    pub description: Option<String>,
    /// create, update: a member.
    pub assign_to: Option<String>,
    #[serde(default)]
    pub required_skills: Vec<String>,
    #[serde(default)]
    pub depends_on: Vec<String>,
    /// update: the task. query: one task in full.
    pub task_id: Option<String>,
    pub status: Option<Status>,
    /// The outcome of your work, which later tasks receive.
    pub result: Option<String>,
    /// The cause of a failure, a question, an answer, or feedback.
    pub message: Option<String>,
    #[serde(default)]
    pub deliverables: Vec<DeliverableArgs>,
    /// A lesson for later runs.
    pub learning: Option<LearningArgs>,
    #[serde(default)]
    pub filter_status: Vec<Status>,
    pub filter: Option<TaskFilter>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum TaskAction {
    Create,
    Update,
    Query,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum TaskFilter {
    Mine,
    Unassigned,
    Available,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct DeliverableArgs {
    #[serde(rename = "type")]
    pub kind: DeliverableKind,
    pub path: Option<String>,
    pub url: Option<String>,
    pub doc_key: Option<String>,
    pub description: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-shorthand" = "content"))]
pub(super) struct LearningArgs {
    pub content: Option<String>,
    /// 0 to 1.
    pub confidence: Option<f64>,
    pub category: Option<LearningCategory>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryArgs {
    pub action: MemoryAction,
    pub team: Option<String>,
    /// Default: kv.
    pub store: Option<Store>,
    pub key: Option<String>,
    #[schemars(extend("x-keep-empty" = true))]
    pub value: Option<String>,
    /// kv: seconds until it expires.
    pub ttl: Option<f64>,
    /// docs: default text/plain.
    pub content_type: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum MemoryAction {
    Set,
    Get,
    Delete,
    List,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Store {
    Kv,
    Docs,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SendArgs {
    pub message: String,
    /// A member, or "all".
    pub to: Option<String>,
    /// Park your task until they answer.
    #[serde(default)]
    pub expect_reply: bool,
    pub topic: Option<String>,
    /// JSON for the event.
    pub data: Option<String>,
    pub team: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct InboxArgs {
    pub action: Option<InboxAction>,
    /// Default: inbox.
    pub source: Option<Source>,
    /// events: default "*", all.
    pub topic: Option<String>,
    /// Default 10. 0 is all.
    pub limit: Option<usize>,
    /// inbox: false leaves them unread.
    pub ack: Option<bool>,
    /// events, activity: after this ISO time.
    pub since: Option<String>,
    /// activity: an entry type.
    pub filter_type: Option<String>,
    /// activity: a member.
    pub filter_agent: Option<String>,
    pub cursor: Option<String>,
    pub team: Option<String>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum InboxAction {
    Read,
    ListTopics,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Source {
    Inbox,
    Events,
    Activity,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct MemberArgs {
    pub action: MemberAction,
    pub name: Option<String>,
    /// spawn: a skill to route tasks by.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// spawn: its role.
    pub system_prompt: Option<String>,
    /// spawn: those of yours that it gets. Default: only team tools.
    #[serde(default)]
    pub tools: Vec<String>,
    /// spawn: default yours.
    pub model_id: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum MemberAction {
    SpawnAgent,
    DestroyAgent,
    InterruptAgent,
    ListTeam,
}
