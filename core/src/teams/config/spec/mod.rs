//! A team as the operator writes it. The doc comments become the manifest's descriptions.
//! Every field is optional here, so that validation can go on and report all that is missing.

mod workflow;

pub(super) use workflow::{Approval, BudgetSpec, GateSpec, InputSpec, StageSpec, TemplateSpec, WorkflowSpec};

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
    /// How many runs work at once. Later ones are queued. Default: no limit.
    #[schemars(range(min = 1))]
    pub max_runs: Option<usize>,
    /// How many runs may be under way or queued. A start past that is refused. Default: 5000.
    #[schemars(range(min = 1))]
    pub max_live_runs: Option<usize>,
    /// The same as workflow.budget.
    pub budget: BudgetSpec,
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
    /// How many turns the member may have at once. Default: 1, or the max_parallel of a stage of its own.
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
    /// Models to try in turn when that one fails. Default: the host's default fallbacks. [] is none.
    #[schemars(extend("x-commas" = true))]
    pub fallbacks: Option<Vec<String>>,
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
