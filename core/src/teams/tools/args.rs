//! The tools as models read them. Doc comments here become schema descriptions, and every word of
//! them is paid for in every turn.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::reading::is_nothing;
use crate::teams::state::{DeliverableKind, LearningCategory};
use crate::teams::status::Status;

pub(super) const RUN_FOR_REQUESTERS: &str = "Have a team of agents work on a goal. After start, tell the user and end \
     your turn: the result is posted to this conversation. Do not poll. Pass on a later change of mind with tell.";
pub(super) const RUN_FOR_LEADS: &str = "End the run with its result (complete), or see its status.";
pub(super) const RUN_FOR_MEMBERS: &str = "Looks up the run. It hands nothing in.";
pub(super) const TASK_FOR_LEADS: &str =
    "Plan tasks (create), decide on one (update) or look them up (query).";
pub(super) const TASK_FOR_MEMBERS: &str =
    "Hand in your task (update), add one (create) or look them up (query). Never poll or wait.";
pub(super) const TASK_FOR_REQUESTERS: &str = "Look up (query), add (create), or reassign, retry, cancel and answer (update) the tasks of a team's run.";
pub(super) const MEMORY: &str = "Shared values (kv) and long documents (docs).";
pub(super) const SEND: &str = "Message a teammate, or publish on a topic.";
pub(super) const MEMBER: &str = "Add members to this run, or remove, interrupt or list them.";
pub(super) const INBOX: &str = "Read your messages, events or the activity log.";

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
    pub result: Option<String>,
    /// cancel: why.
    pub reason: Option<String>,
    /// tell: what the team must now also know.
    pub message: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum RunAction {
    Start,
    Status,
    Complete,
    Cancel,
    Tell,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-shorthand" = "description"))]
pub(crate) struct TaskSpec {
    pub name: Option<String>,
    pub description: String,
    pub assign_to: Option<String>,
    #[serde(default)]
    #[schemars(extend("x-commas" = true))]
    pub required_skills: Vec<String>,
    /// Task ids or names.
    #[serde(default)]
    pub depends_on: Vec<String>,
}

impl TaskSpec {
    pub fn label(&self) -> Option<&str> {
        self.name.as_deref().filter(|name| !is_nothing(name))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct TaskArgs {
    pub action: TaskAction,
    pub team: Option<String>,
    pub run_id: Option<String>,
    #[serde(default)]
    pub tasks: Vec<TaskSpec>,
    /// Ends your turn.
    #[serde(default, rename = "final")]
    pub is_final: bool,
    pub name: Option<String>,
    pub description: Option<String>,
    pub assign_to: Option<String>,
    #[serde(default)]
    #[schemars(extend("x-commas" = true))]
    pub required_skills: Vec<String>,
    #[serde(default)]
    pub depends_on: Vec<String>,
    pub task_id: Option<String>,
    pub status: Option<Status>,
    pub result: Option<String>,
    pub message: Option<String>,
    #[serde(default)]
    pub deliverables: Vec<DeliverableArgs>,
    /// A lesson for later runs.
    pub learning: Option<LearningArgs>,
    #[serde(default)]
    #[schemars(extend("x-commas" = true))]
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
    pub confidence: Option<f64>,
    pub category: Option<LearningCategory>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryArgs {
    pub action: MemoryAction,
    pub team: Option<String>,
    pub run_id: Option<String>,
    pub store: Option<Store>,
    pub key: Option<String>,
    #[schemars(extend("x-keep-empty" = true))]
    pub value: Option<String>,
    /// Seconds.
    pub ttl: Option<f64>,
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
    /// Wait for the answer.
    #[serde(default)]
    pub expect_reply: bool,
    pub topic: Option<String>,
    pub data: Option<String>,
    pub team: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct InboxArgs {
    pub action: Option<InboxAction>,
    pub source: Option<Source>,
    pub topic: Option<String>,
    pub limit: Option<usize>,
    pub ack: Option<bool>,
    /// An ISO time.
    pub since: Option<String>,
    pub filter_type: Option<String>,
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
    #[schemars(extend("x-commas" = true))]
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
