//! A workflow as the operator writes it. The doc comments become the manifest's descriptions.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::NotifyLevel;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct WorkflowSpec {
    /// How much rework one run may have. It costs a round when work is sent back, is retried by a decision, is
    /// reassigned once it has started, is interrupted by the orchestrator, or is added by the orchestrator in a
    /// turn after its plan. 0 is no limit. Default: 10.
    pub max_rounds: Option<u32>,
    /// How often a task is tried before it fails. A wait for a provider's outage or rate limit uses up no
    /// attempt. Default: 3.
    #[schemars(range(min = 1))]
    pub max_attempts: Option<u32>,
    /// The seconds that a whole run may take before it is canceled. Its waits for a person, a busy member, a
    /// provider or a declared time do not count, and nor does the gateway's downtime. 0 is no limit.
    /// Default: only 600 seconds with nothing under way end a run.
    pub timeout: Option<u64>,
    /// The seconds that one attempt at a task may take, time in the host's queue included. 0 is no limit.
    /// Default: 1800.
    pub task_timeout: Option<u64>,
    /// The seconds that a task waits for a teammate's answer, before it goes on without one. Default: 600.
    #[schemars(range(min = 1))]
    pub reply_timeout: Option<u64>,
    /// Whether each new progress note from the member starts `task_timeout` afresh. A note that repeats an
    /// earlier one does not. Budgets are checked only between turns, so they do not stop a turn that keeps
    /// posting notes. Default: false.
    pub extend_on_progress: bool,
    /// What one run may spend, and what the team may spend in a day or a month. Turns that are under way finish
    /// first, so they can take a run past a limit.
    pub budget: BudgetSpec,
    /// What a task must pass to get a status, by that status. The usual one is `COMPLETED`. `BLOCKED` and
    /// `IN_REVIEW` can have no gate. A gate on a status that Troupe also sets by itself, such as `WORKING`,
    /// binds only members and gets a warning.
    pub gates: IndexMap<String, GateSpec>,
    /// What a person must approve. With `plan`, no other member has a turn and no command runs until the plan
    /// is approved. With `result`, the run is not complete until its result is. Default: nothing.
    #[schemars(extend("x-commas" = true))]
    pub approve: Vec<Approval>,
    /// The values that a run is started with, by name. A start that lacks one, or gives an unknown one, is
    /// refused. A stage that has `instructions` sees only the inputs that those use, and all other work is
    /// shown them all.
    pub inputs: IndexMap<String, InputSpec>,
    /// Fixed stages that every run goes through. An orchestrator then plans nothing, but still decides on
    /// failures and sums up.
    pub template: Option<TemplateSpec>,
    /// Another place to write the team's `notify`.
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
    /// The turns that one run may take, over all members, before it is canceled. 0 is no limit. Default: the
    /// run pauses and asks a person at every 200.
    pub max_turns: Option<u64>,
    /// The tokens that one run may use before it is canceled: input, output and cache. Where an endpoint
    /// reports none, four characters count as one. 0 is no limit. Default: the run pauses and asks a person at
    /// every 20 million.
    pub max_tokens: Option<u64>,
    /// The US dollars that one run may cost, above 0. The chat is warned at 80%, and at 100% the run pauses and
    /// asks. `/team resume` lets it spend as much again. Only turns whose model has a price are counted.
    /// Default: no limit.
    pub max_usd: Option<f64>,
    /// The US dollars that all of the team's runs may cost in a day. They then pause until the next day, or
    /// until you raise it. The owner's `/team resume` lets one run go on for that day. Default: no limit.
    pub per_day: Option<f64>,
    /// The same for a calendar month. Default: no limit.
    pub per_month: Option<f64>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("x-shorthand" = "description"))]
pub(crate) struct InputSpec {
    /// What the input is for. Whoever starts a run is shown this.
    pub description: Option<String>,
    /// Its value if none is given. A given value gets the same type, so with a default of `false`,
    /// `--input publish=true` is true and not text. An input without a default is required. It is a list if a
    /// `for_each` goes through it. Otherwise it is text, unless it is written exactly as JSON writes a number,
    /// `true`, `false`, a list or an object: `42` is a number, while `007` stays text.
    pub default: Option<Value>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct GateSpec {
    /// Whether the task must have a result. Work that is redone needs a new one. Default: false.
    pub require_result: Option<bool>,
    /// Whether the task must have a deliverable, and each file or document that it names must exist. The
    /// workspace itself and an empty folder do not count. Work that is redone must name one again.
    /// Default: false.
    pub require_deliverables: Option<bool>,
    /// On `COMPLETED`, who must approve the work: a member's name, `orchestrator`, or `human` for a person in
    /// the chat. A member's own work needs no approval from that member. On another status, this is the only
    /// member who may set it.
    pub approver: Option<String>,
    /// On `COMPLETED` or `REVISION_REQUESTED`, the only member who may reopen a completed task: a name, or
    /// `orchestrator`. If the gate has no `approver`, this member is the approver too.
    pub reviewer: Option<String>,
    /// On `COMPLETED`, a program and its arguments, which must exit with 0. Otherwise the end of its output
    /// goes back to the member as feedback, and if it cannot start, the run fails. No shell reads its words. It
    /// runs in the member's sandbox if there is one, and otherwise as the gateway's user with only `PATH`,
    /// `HOME`, the locale and the like. To add a variable, start the list with `"env", "NAME=value"`. If it
    /// runs tests, it runs code that a model wrote.
    pub verify: Option<Vec<String>>,
    /// The seconds that `verify` may take. Default: 300.
    #[schemars(range(min = 1, max = 86400))]
    pub verify_timeout: Option<u64>,
    /// The folder that `verify` runs in. A relative path starts at the assignee's workspace. In a project it
    /// must be inside the repository. Default: the assignee's workspace.
    pub verify_cwd: Option<String>,
    /// Whether `verify` runs on the gateway's machine even for a member that is in a sandbox. Default: false.
    pub verify_on_host: Option<bool>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct TemplateSpec {
    /// The stages. Each follows the one before it, unless it has `depends_on`, and those that are ready run
    /// side by side. A run keeps the stages and the order that it started with. All else is read from the
    /// config as each stage begins, so you can fix a condition and resume.
    pub stages: Vec<StageSpec>,
    /// Maps a stage to the stage that is redone when it fails: itself, or one that it depends on. The failure
    /// is the feedback, all that was built on the redone stage is redone too, and each loop costs one of
    /// `max_rounds`. A handler runs when a member fails the stage, `fail_if` is true, a command fails, or too
    /// many items fail. It does not run after a model's silence, error or timeout, for an expression that
    /// cannot be worked out, for a command that cannot start, or if the stage to redo was skipped.
    pub fail_handlers: IndexMap<String, String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct StageSpec {
    /// The stage's name. Required.
    pub name: Option<String>,
    /// Who does the stage: the first member with this name or role, else the first whose name starts with it,
    /// else the first whose role does. With `run`, it says in whose workspace the command runs. Default: by
    /// `skills`, and then by `routing.fallback`.
    pub role: Option<String>,
    /// The skills to route the stage by, if no member fits its `role`.
    #[schemars(extend("x-commas" = true))]
    pub skills: Vec<String>,
    /// What to do, as a template that may use `goal`, `inputs`, `item` and `stages`. Default: this stage of the
    /// goal.
    pub instructions: Option<String>,
    /// A `.md` or `.txt` file that holds the instructions, relative to the host's state folder. For a team in a
    /// folder, it must be inside that folder.
    pub instructions_file: Option<String>,
    /// The stages that must be completed first. `[]` is none. The member is shown the results of these, and of
    /// all that they depend on. Default: the stage before it.
    #[schemars(extend("x-commas" = true))]
    pub depends_on: Option<Vec<String>>,
    /// A JSON Schema that the stage's output must fit. Output that does not fit is refused with the place and
    /// the cause, and the member tries again. `format` is checked too, and a `$ref` must point inside the
    /// schema. Default: any text.
    pub output: Option<Value>,
    /// An expression that gives a list. The stage is done once for each item, and its output is the list of
    /// their outputs, in order. An empty list completes it at once. `instructions`, `output`, `fail_if`, `run`
    /// and the gate apply to each item, and `when` to the stage as a whole.
    #[schemars(extend("x-or-json" = true))]
    pub for_each: Option<String>,
    /// With `for_each`, how many items are worked on at once. A member that has no `max_parallel` of its own
    /// gets this one, for all of its work. Default: the member's `max_parallel`, or 1 with `run`.
    #[schemars(range(min = 1, max = 64))]
    pub max_parallel: Option<usize>,
    /// With `for_each`, how many items may fail without failing the stage. Once more have failed, no further
    /// item starts, and the stage fails when those under way have finished. A retry or a resume keeps the
    /// completed items. Default: 0.
    pub max_failures: Option<usize>,
    /// An expression. If it is false, the stage is skipped, and what follows it goes on. The task of a skipped
    /// stage is `COMPLETED`, and marked as skipped.
    #[schemars(extend("x-or-json" = true))]
    pub when: Option<String>,
    /// An expression about the stage's own `output`, which is worked out before the gate. If it is true, the
    /// stage fails, and its whole output is the feedback for its fail handler. This lets a reviewer with no
    /// tools send work back.
    pub fail_if: Option<String>,
    /// A program and its arguments, which does the stage in place of a model. It runs as a gate's `verify`
    /// does, with no shell. What it prints on stdout is the output, less the line breaks at its end. An exit
    /// code other than 0, a timeout, or output that is not UTF-8 fails the stage. Without a `role`, it runs in
    /// the workspace of the latest earlier stage that had tools or ran a command, or else in the first
    /// member's. In a project it has a worktree of its own, and the files that it changes are merged.
    pub run: Option<Vec<String>>,
    /// The seconds that `run` may take. Default: 300.
    #[schemars(range(min = 1, max = 86400))]
    pub run_timeout: Option<u64>,
    /// The folder that `run` starts in. A relative path starts at the member's workspace. Default: that
    /// workspace.
    pub run_cwd: Option<String>,
    /// Whether `run` runs on the gateway's machine even for a member that is in a sandbox. Default: false.
    pub run_on_host: Option<bool>,
    /// Whether `run` may start again by itself after a timeout, a crash or a stop has cut it off. Otherwise a
    /// person is asked, since it may have done its work, and answers `again`, `done` or `fail` with
    /// `/team answer`. Default: false.
    pub repeatable: Option<bool>,
    /// The gate for `COMPLETED`, for this stage alone. Each key takes the place of the team's, and the others
    /// stay as the team has them. A command whose work is rejected, or fails `verify`, is not run again: its
    /// stage fails. The team's `require_result` and `require_deliverables` do not apply to commands.
    pub gate: Option<GateSpec>,
}
