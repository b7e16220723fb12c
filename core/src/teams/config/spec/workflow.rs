//! A workflow as the operator writes it. The doc comments become the manifest's descriptions.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::NotifyLevel;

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
    /// Whether each new progress note starts task_timeout afresh. Default: false.
    pub extend_on_progress: bool,
    /// What one run, and the team in a day or a month, may spend.
    pub budget: BudgetSpec,
    /// Conditions for giving a task a status, by that status.
    pub gates: IndexMap<String, GateSpec>,
    /// What a person approves: the "plan" before any work is paid for, and the final "result".
    #[schemars(extend("x-commas" = true))]
    pub approve: Vec<Approval>,
    /// The values that a run is started with, by name.
    pub inputs: IndexMap<String, InputSpec>,
    /// Fixed stages that every run goes through.
    pub template: Option<TemplateSpec>,
    /// The same as the team's notify.
    pub notify: Option<NotifyLevel>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Approval {
    Plan,
    Result,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct BudgetSpec {
    /// Turns, over all members. 0 is no limit. Default: ask the requester at every 200.
    pub max_turns: Option<u64>,
    /// Tokens, over all members. 0 is no limit. Default: ask the requester at every 20 million.
    pub max_tokens: Option<u64>,
    /// US dollars for one run. It then pauses and asks.
    pub max_usd: Option<f64>,
    /// US dollars for all of the team's runs in a day. They then pause and ask.
    pub per_day: Option<f64>,
    /// The same for a calendar month.
    pub per_month: Option<f64>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("x-shorthand" = "description"))]
pub(crate) struct InputSpec {
    /// What it is for. Whoever starts a run is shown this.
    pub description: Option<String>,
    /// Its value if none is given, which also sets its type. Without one, the input is required.
    pub default: Option<Value>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct GateSpec {
    /// The task must have a result.
    pub require_result: Option<bool>,
    /// The task must have a deliverable, and each file or document named must exist.
    pub require_deliverables: Option<bool>,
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
    /// The stages. Each follows the one before it, unless it has depends_on.
    pub stages: Vec<StageSpec>,
    /// For a stage that fails, the stage to redo.
    pub fail_handlers: IndexMap<String, String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct StageSpec {
    /// The stage's name. Required.
    pub name: Option<String>,
    /// Who does it: a member's name or role, or the start of one. With run: in whose workspace.
    pub role: Option<String>,
    /// Skills to route it by, if it has no role.
    #[schemars(extend("x-commas" = true))]
    pub skills: Vec<String>,
    /// What to do. A template, which may use goal, inputs, item and stages.
    pub instructions: Option<String>,
    /// A .md or .txt file that holds the instructions, relative to the host's state folder.
    pub instructions_file: Option<String>,
    /// The stages that must be completed first. Default: the one before it. [] is none.
    #[schemars(extend("x-commas" = true))]
    pub depends_on: Option<Vec<String>>,
    /// A JSON Schema that its output must fit.
    pub output: Option<Value>,
    /// An expression that gives a list. The stage is done once for each item.
    #[schemars(extend("x-or-json" = true))]
    pub for_each: Option<String>,
    /// With for_each: how many items are worked on at once. Default: the member's max_parallel, and 1 with run.
    #[schemars(range(min = 1, max = 64))]
    pub max_parallel: Option<usize>,
    /// With for_each: how many items may fail without failing the stage. Default: 0.
    pub max_failures: Option<usize>,
    /// An expression. If it is false, the stage is skipped, and what follows goes on.
    #[schemars(extend("x-or-json" = true))]
    pub when: Option<String>,
    /// An expression about the stage's own output. If it is true, the stage fails.
    pub fail_if: Option<String>,
    /// A program and its arguments, run with no shell and no model. What it prints is the output.
    pub run: Option<Vec<String>>,
    /// Seconds that run may take. Default: 300.
    #[schemars(range(min = 1, max = 86400))]
    pub run_timeout: Option<u64>,
    /// The folder that run starts in. Default: the member's workspace.
    pub run_cwd: Option<String>,
    /// Run it on the gateway's machine even for a sandboxed member. Default: false, in its sandbox.
    pub run_on_host: Option<bool>,
    /// Whether run may start again by itself after it was cut off. Default: false, a person is asked.
    pub repeatable: Option<bool>,
    /// The keys of the COMPLETED gate, for this stage alone. Each takes the place of the team's.
    pub gate: Option<GateSpec>,
}
