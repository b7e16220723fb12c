//! A team as the operator writes it. The doc comments become the manifest's descriptions.
//! Every field is optional here, so that validation can go on and report all that is missing.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::protocol::CliKind;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct TeamSpec {
    /// What the team is for. Agents read it to choose a team. Required.
    pub description: Option<String>,
    /// "orchestrator" (one member plans and sums up) or "peer". Required.
    pub coordination: Option<Coordination>,
    /// The member who plans. Required with orchestrator coordination.
    pub orchestrator: Option<String>,
    /// The members, by name. Their order breaks routing ties. Required.
    pub members: IndexMap<String, MemberSpec>,
    /// Lets the orchestrator add members to a run. Default: it cannot.
    pub dynamic: Option<DynamicSpec>,
    /// The names of the projects that it may work in. With only one, every run works in that.
    #[schemars(extend("x-commas" = true))]
    pub projects: Vec<String>,
    /// Agent ids, and senders as "channel:id", who may start or steer a run. Default: anyone.
    #[schemars(extend("x-commas" = true))]
    pub requesters: Option<Vec<String>>,
    /// What the requester's chat is told: "all", "milestones" (default) or "result".
    pub notify: Option<NotifyLevel>,
    /// Where a task goes when no skill matches.
    pub routing: RoutingSpec,
    /// The team's key-value store, documents and events.
    pub shared_memory: MemorySpec,
    /// Stages, gates, deadlines and budgets.
    pub workflow: WorkflowSpec,
    /// What the team learns from its runs.
    pub knowledge: KnowledgeSpec,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Coordination {
    Orchestrator,
    Peer,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum NotifyLevel {
    Result,
    #[default]
    Milestones,
    All,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("x-switch" = true))]
pub(crate) struct DynamicSpec {
    /// How many members a run may have at once, the configured ones included. Default: those and 4 more.
    #[schemars(range(min = 2, max = 64))]
    pub max_members: Option<usize>,
    /// Models, as "provider/model", that the orchestrator may grant besides its own.
    #[schemars(extend("x-commas" = true))]
    pub models: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct MemberSpec {
    /// What the member does. Required, unless role_file or agent is set.
    pub role: Option<String>,
    /// A .md or .txt file that holds the role, relative to the host's state folder.
    pub role_file: Option<String>,
    /// The id of an existing agent that plays this member, with its own model and tools.
    pub agent: Option<String>,
    /// The member's model. Default: the host's.
    pub model: Option<ModelSpec>,
    /// Tags that tasks are routed by.
    #[schemars(extend("x-commas" = true))]
    pub skills: Vec<String>,
    /// Whether the member may assign tasks to others. Default: false.
    pub can_delegate: bool,
    /// How many turns the member may have at once. Default: 1.
    #[schemars(range(min = 1, max = 64))]
    pub max_parallel: Option<u32>,
    /// Limits on the member's host tools. With "none" it has no tools at all, and a turn is one bare completion.
    #[schemars(with = "ToolsSpec", extend("x-or-word" = "none"))]
    pub tools: ToolChoice,
    /// How it hands in work: "tool" (default) calls team_task, and with "reply" its last words are the result.
    pub hand_in: Option<HandIn>,
    /// The host's skills that the member may use. Default: the host's.
    #[schemars(extend("x-commas" = true))]
    pub host_skills: Option<Vec<String>>,
    /// A command-line agent that plays this member: "claude", "codex" or "gemini".
    pub cli: Option<CliKind>,
    /// Options for a command-line agent.
    pub cli_options: Option<CliOptionsSpec>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("x-shorthand" = "primary"))]
pub(crate) struct ModelSpec {
    /// The model, as "provider/model".
    pub primary: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum HandIn {
    Tool,
    Reply,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ToolChoice {
    None,
    #[serde(untagged)]
    Lists(ToolsSpec),
}

impl Default for ToolChoice {
    fn default() -> Self {
        Self::Lists(ToolsSpec::default())
    }
}

impl ToolChoice {
    pub fn is_set(&self) -> bool {
        !matches!(self, Self::Lists(ToolsSpec { allow: None, deny }) if deny.is_empty())
    }
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ToolsSpec {
    /// Only these tools. The team tools are always added.
    #[schemars(extend("x-words" = true))]
    pub allow: Option<Vec<String>>,
    /// Never these tools.
    #[schemars(extend("x-words" = true))]
    pub deny: Vec<String>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct CliOptionsSpec {
    /// The path of the program. Default: its usual name, on the gateway's PATH.
    pub command: Option<String>,
    /// The folder to run in. Default: a folder of the member's own.
    pub cwd: Option<String>,
    /// Whether it may change files in that folder. Default: false.
    pub edit: bool,
    /// Whether that folder's own settings and hooks for the program may take effect. Default: false.
    pub trust_folder: bool,
    /// Whether to ask for extended thinking.
    pub thinking: bool,
    /// Whether to log in detail.
    pub verbose: bool,
    /// More arguments for the command.
    pub extra_args: Vec<String>,
    /// The names of further variables that it gets from the gateway's environment.
    #[schemars(extend("x-commas" = true))]
    pub env: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct RoutingSpec {
    /// "orchestrator" (default; least loaded in a peer team), "least-loaded", "reject" or a member.
    pub fallback: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct MemorySpec {
    /// False turns team_memory off. Default: true.
    pub enabled: Option<bool>,
    /// The limits of each store.
    pub stores: StoresSpec,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct StoresSpec {
    /// The key-value store.
    pub kv: KvSpec,
    /// Topic events.
    pub events: EventsSpec,
    /// The document pool.
    pub docs: DocsSpec,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct KvSpec {
    /// How many keys it holds. Default: 1000.
    #[schemars(range(min = 1))]
    pub max_entries: Option<usize>,
    /// Seconds until an entry expires. Default: 0, never.
    pub ttl: u64,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct EventsSpec {
    /// How many events are kept. Default: 500.
    #[schemars(range(min = 1))]
    pub max_backlog: Option<usize>,
    /// "persistent" (default), or "current-task" to clear them when an idle team starts a run.
    pub retention: Option<EventRetention>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum EventRetention {
    CurrentTask,
    Persistent,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct DocsSpec {
    /// The size of the whole pool, in MiB. Default: 100.
    pub max_size_mb: Option<f64>,
    /// The content types allowed. Default: plain text, Markdown, CSV and JSON.
    #[schemars(extend("x-commas" = true))]
    pub allowed_types: Option<Vec<String>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct WorkflowSpec {
    /// How often work may be sent back or planned again in one run. Default: 10. 0 is no limit.
    pub max_rounds: Option<u32>,
    /// How often a task is tried before it fails. Default: 3.
    #[schemars(range(min = 1))]
    pub max_attempts: Option<u32>,
    /// Seconds for a whole run. Unset, only 600 idle seconds end one. 0 is no limit.
    pub timeout: Option<u64>,
    /// Seconds for one attempt at a task. Default: 1800. 0 is no limit.
    pub task_timeout: Option<u64>,
    /// Seconds that a task waits for a teammate's answer. Default: 600.
    #[schemars(range(min = 1))]
    pub reply_timeout: Option<u64>,
    /// What one run may spend.
    pub budget: Budget,
    /// Conditions for giving a task a status, by that status.
    pub gates: IndexMap<String, GateSpec>,
    /// Fixed stages that every run goes through.
    pub template: Option<TemplateSpec>,
    /// The same as the team's notify.
    pub notify: Option<NotifyLevel>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Budget {
    /// Turns, over all members. 0 is no limit. Default: ask the requester at every 200.
    pub max_turns: Option<u64>,
    /// Tokens, over all members. 0 is no limit. Default: ask the requester at every 20 million.
    pub max_tokens: Option<u64>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct GateSpec {
    /// The task must have a result.
    pub require_result: bool,
    /// The task must have a deliverable, and each file or document named must exist.
    pub require_deliverables: bool,
    /// Who decides: a member, "orchestrator", or (for COMPLETED) "human".
    pub approver: Option<String>,
    /// Who may request a revision: a member or "orchestrator".
    pub reviewer: Option<String>,
    /// For COMPLETED: a program and its arguments, run with no shell. It must exit with 0.
    pub verify: Option<Vec<String>>,
    /// Seconds that verify may take. Default: 300.
    #[schemars(range(min = 1, max = 86400))]
    pub verify_timeout: Option<u64>,
    /// The folder that verify runs in. Default: the assignee's workspace.
    pub verify_cwd: Option<String>,
    /// Run verify on the gateway's machine even for a sandboxed member. Default: false, in its sandbox.
    pub verify_on_host: Option<bool>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct TemplateSpec {
    /// The stages, in order.
    pub stages: Vec<StageSpec>,
    /// For a stage that fails, the stage to redo.
    pub fail_handlers: IndexMap<String, String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct StageSpec {
    /// The stage's name. Required.
    pub name: Option<String>,
    /// Who does it: a member's name or role, or the start of one.
    pub role: Option<String>,
    /// Skills to route it by, if it has no role.
    #[schemars(extend("x-commas" = true))]
    pub skills: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct KnowledgeSpec {
    /// Whether duplicate learnings are merged when a run ends. Default: true.
    pub consolidation: Option<bool>,
    /// Seconds of work that merging may take. Default: 30.
    #[schemars(range(min = 1))]
    pub consolidation_timeout: Option<u64>,
    /// Whether the orchestrator's next briefing lists new learnings. Default: true.
    pub notify_leader: Option<bool>,
    /// "across-runs" (default) or "current-run".
    pub retention: Option<LearningRetention>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum LearningRetention {
    AcrossRuns,
    CurrentRun,
}
