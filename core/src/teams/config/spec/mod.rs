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
    /// What the team is for. Agents read this to choose a team. Required.
    pub description: Option<String>,
    /// With `orchestrator`, one member plans, decides and sums up. With `peer`, the goal is the first task, and
    /// members add more. Required.
    pub coordination: Option<Coordination>,
    /// The member who plans. It is required if `coordination` is `orchestrator`.
    pub orchestrator: Option<String>,
    /// One or more members, by name. Their order breaks ties in routing, and none may be named `all`. After you
    /// add a member, or change its `model`, `tools` or `host_skills`, run `openclaw troupe setup`. Until then
    /// the team refuses to start. Required.
    pub members: IndexMap<String, MemberSpec>,
    /// Lets the orchestrator add members to a run with the tool `team_member`. `true` takes the defaults. The
    /// orchestrator cannot be a command-line member. Run `openclaw troupe setup` after you add this or change
    /// its `models`. Default: off.
    pub dynamic: Option<DynamicSpec>,
    /// The names of the projects that the team may work in. With one, every run works in it. With several, each
    /// start must name one. Run `openclaw troupe setup` after you give a team its first project.
    #[schemars(extend("x-commas" = true))]
    pub projects: Vec<String>,
    /// Who may start and steer runs, as agent ids and as senders such as `telegram:42`. A bare id is a sender
    /// only if it is a number. Listing a sender lends them the members' tools, `"*"` lends them to anyone, and
    /// listing an agent lends nothing. If only agents are listed, a tool call must come from one of them, and
    /// `/team` from a chat with one or from the owner. If senders are listed, the person must be one of them or
    /// the owner, and a tool call must also come from a listed agent if there are any. A cron job has no
    /// sender, so with both kinds listed it passes on its agent alone. Members never start runs. Default: the
    /// owner, and anyone whose own bot has all the members' tools.
    #[schemars(extend("x-commas" = true))]
    pub requesters: Option<Vec<String>>,
    /// How many runs may work at once. Later ones are queued, and begin in order. A run that waits for
    /// something keeps its place. Default: no limit.
    #[schemars(range(min = 1))]
    pub max_runs: Option<usize>,
    /// How many runs may be under way or queued. A start past that is refused. Default: 5000.
    #[schemars(range(min = 1))]
    pub max_live_runs: Option<usize>,
    /// Another place to write `workflow.budget`.
    pub budget: BudgetSpec,
    /// What the chat is told besides questions and the result. `result` adds nothing. `milestones` adds the
    /// plan, finished stages and work that is sent back. `all` also adds each task's start and end. In a chat
    /// that can edit messages, the last two give one progress message instead. Default: `milestones`.
    pub notify: Option<NotifyLevel>,
    /// Where a task goes if it names no member and no skill matches.
    pub routing: RoutingSpec,
    /// The team's key-value store, documents and events. Each chat has its own, and the limits hold for each
    /// chat.
    pub shared_memory: MemorySpec,
    /// The team's stages, gates, deadlines and budgets.
    pub workflow: WorkflowSpec,
    /// What the team keeps of the lessons from its runs.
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
    /// How many members a run may have at once, the configured ones included. It must leave room for at least
    /// one more. Lowering it removes nobody. Default: the configured members and 4 more.
    #[schemars(range(min = 2, max = 64))]
    pub max_members: Option<usize>,
    /// The models, as `provider/model`, that the orchestrator may give to a new member besides its own. With
    /// this set, the team refuses to start if the host has `tools.byProvider`, under which another model could
    /// have more tools than the orchestrator. Default: none.
    #[schemars(extend("x-commas" = true))]
    pub models: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct MemberSpec {
    /// What the member does. It goes into the system prompt, and is required unless `role_file` or `agent` is
    /// set. It may start with YAML front matter, which stays out of the prompt. The `description` there is what
    /// teammates are told of the member, while `tools` and `model` there are not applied and get a warning.
    pub role: Option<String>,
    /// A `.md` or `.txt` file that holds the role, relative to the host's state folder. It wins over `role`,
    /// and is read when the config is loaded.
    pub role_file: Option<String>,
    /// The id of one of your agents, which then plays the member with its own model, workspace and tools. Its
    /// ordinary chats stay outside the team. It cannot go with `model`, `tools`, `host_skills` or `cli`.
    /// Default: an agent that setup makes.
    pub agent: Option<String>,
    /// The member's model. A text such as `"provider/model"` sets only `primary`. Default: the host's default
    /// model.
    pub model: Option<ModelSpec>,
    /// Tags that tasks are routed by. They have nothing to do with the host's skills.
    #[schemars(extend("x-commas" = true))]
    pub skills: Vec<String>,
    /// Whether the member may assign tasks to others. The orchestrator always may. Default: false.
    pub can_delegate: bool,
    /// How many turns the member may have at once, over all runs. Outside a project those turns share one
    /// workspace. Default: 1, or the `max_parallel` of one of its stages.
    #[schemars(range(min = 1, max = 64))]
    pub max_parallel: Option<u32>,
    /// Limits the host's tools that the member has. With `"none"` it has no tools at all: each turn is one
    /// small request, and the reply is the result. Such a member cannot plan, delegate, approve or hand in
    /// files. It cannot go with `agent` or `cli`.
    #[schemars(with = "ToolsSpec", extend("x-or-word" = "none"))]
    pub tools: ToolChoice,
    /// How the member hands in work. With `tool` it calls `team_task`. With `reply`, the last words of its turn
    /// are the result. Default: `tool`.
    pub hand_in: Option<HandIn>,
    /// The host's skills that the member may use. `[]` is none, which makes each request smaller. It cannot go
    /// with `agent` or `cli`. Default: the host's default skills.
    #[schemars(extend("x-commas" = true))]
    pub host_skills: Option<Vec<String>>,
    /// Has Claude Code, Codex or Gemini CLI play the member. Install the program and log in as the user that
    /// runs the gateway; it needs no setup. It runs outside the host's sandbox. Codex and Gemini report no
    /// cost, so only `max_turns` and `max_tokens` can limit them. Windows is not supported.
    pub cli: Option<CliKind>,
    /// Options for the program that `cli` names.
    pub cli_options: Option<CliOptionsSpec>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("x-shorthand" = "primary"))]
pub(crate) struct ModelSpec {
    /// The model, as `provider/model`. For a command-line member, write it as that program names it.
    pub primary: Option<String>,
    /// The models to try, in order, when that one fails. `[]` is none. Of the command-line members, only Claude
    /// Code takes this key, and it gets only the models that are listed here. Default: the host's default
    /// fallbacks.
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
    /// The only tools that the member has. The team tools are always added, so `[]` gives just those.
    #[schemars(extend("x-words" = true))]
    pub allow: Option<Vec<String>>,
    /// Tools that the member never has. Denying a team tool is an error.
    #[schemars(extend("x-words" = true))]
    pub deny: Vec<String>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct CliOptionsSpec {
    /// The path of the program. A relative path starts at the host's state folder, and `~` is the home folder.
    /// Default: the name in `cli`, on the gateway's `PATH`.
    pub command: Option<String>,
    /// The folder to work in, written as for `command`. Deliverables and a gate's `verify` start there too. In
    /// a project the member works in its task's worktree instead.
    /// Default: `plugins/troupe/workspaces/TEAM/MEMBER` in the host's state folder.
    pub cwd: Option<String>,
    /// Whether it may change files in that folder. Claude Code then runs in the mode `acceptEdits` instead of
    /// `dontAsk`, and Codex in the sandbox `workspace-write` instead of `read-only`. Gemini's edits in the
    /// folder are approved, except to `.gemini`, `.git` and `.env`. Whatever else would need a prompt is
    /// refused. Default: false.
    pub edit: bool,
    /// Whether that folder's own settings for the program take effect, hooks and MCP servers included. Gemini
    /// needs this, unless you have trusted the folder in Gemini itself. Default: false.
    pub trust_folder: bool,
    /// Whether to ask for high reasoning effort. Gemini has no such option, and ignores it. Default: false.
    pub thinking: bool,
    /// Whether the member's log also gets the prompt, the tools' replies and every event. The log is
    /// `plugins/troupe/logs/TEAM/MEMBER.log` in the host's state folder. Default: false.
    pub verbose: bool,
    /// Arguments that go after Troupe's own. To allow a command, give Claude Code
    /// `["--allowedTools", "Bash(npm test)"]`, or Gemini `["--allowed-tools", "run_shell_command(npm test)"]`.
    /// An argument that bypasses all permissions gets a warning.
    pub extra_args: Vec<String>,
    /// The names of further variables to pass on from the gateway. Without this the program gets only `PATH`,
    /// `HOME`, the locale, proxies, certificates and the like, and its own settings such as
    /// `ANTHROPIC_BASE_URL`. An API key, or a proxy or URL with a login or a query in it, is passed on only if
    /// it is named here.
    #[schemars(extend("x-commas" = true))]
    pub env: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct RoutingSpec {
    /// One of `orchestrator`, `least-loaded` and `reject`, or a member's name. In a peer team, `orchestrator`
    /// means the least loaded member. A task that no model could correct, such as a stage, goes to the least
    /// loaded member even under `reject`. Default: `orchestrator`.
    pub fallback: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct MemorySpec {
    /// Whether the team has the tool `team_memory`. Default: true.
    pub enabled: Option<bool>,
    /// The limits of each store.
    pub stores: StoresSpec,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct StoresSpec {
    /// The key-value store, for small values.
    pub kv: KvSpec,
    /// The events that members publish on topics.
    pub events: EventsSpec,
    /// The pool of documents, for long texts.
    pub docs: DocsSpec,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct KvSpec {
    /// How many keys the store holds. A full store refuses new keys, and evicts nothing. Default: 1000.
    #[schemars(range(min = 1))]
    pub max_entries: Option<usize>,
    /// The seconds until an entry expires. 0 is never. Default: 0.
    pub ttl: u64,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct EventsSpec {
    /// How many events are kept. A reader who has missed some is told so. Default: 500.
    #[schemars(range(min = 1))]
    pub max_backlog: Option<usize>,
    /// With `current-task`, the events are cleared when an idle team starts a run. Default: `persistent`.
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
    /// The content types that are allowed. Either half of a type will do, such as `text` or `json`.
    /// Default: plain text, Markdown, CSV and JSON.
    #[schemars(extend("x-commas" = true))]
    pub allowed_types: Option<Vec<String>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct KnowledgeSpec {
    /// Whether a learning that repeats an older one is merged into it when a run ends. No model is called for
    /// that. Default: true.
    pub consolidation: Option<bool>,
    /// Bounds the merging, in seconds, at 20,000 comparisons for each. A full store needs fewer than that in
    /// all. Default: 30.
    #[schemars(range(min = 1))]
    pub consolidation_timeout: Option<u64>,
    /// Whether the orchestrator's next briefing lists the lessons that members have newly stated.
    /// Default: true.
    pub notify_leader: Option<bool>,
    /// With `current-run`, each start forgets the learnings of the runs that have ended.
    /// Default: `across-runs`.
    pub retention: Option<LearningRetention>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum LearningRetention {
    AcrossRuns,
    CurrentRun,
}
